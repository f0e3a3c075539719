package io.rma4j.behaviour;

import static io.rma4j.FenceHint.NO_PRECEDE;
import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.at;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.offHeap;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.FenceHint;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A random race-free program. Every rank draws the whole program from the same seed and applies it to a model of all
 * the windows, but issues only its own operations.
 *
 * <p>In each epoch, each target's window is cut into regions. A region either belongs to one origin, which does
 * anything there; or takes sums from all origins; or is only read.
 */
final class RandomProgram {
    static final int LENGTH = 4_000;

    private enum Epoch {
        FENCE,
        POST_START,
        LOCK,
        LOCK_ALL
    }

    private final Communicator world;
    private final Window window;
    private final long seed;
    private final SplittableRandom random;
    private final MemorySegment[] model;
    private final List<List<Runnable>> mine = new ArrayList<>();
    private final List<Runnable> afterEpoch = new ArrayList<>();
    private int epoch;

    RandomProgram(Communicator world, Window window, long seed) {
        this.world = world;
        this.window = window;
        this.seed = seed;
        this.random = new SplittableRandom(seed);
        this.model = Stream.generate(() -> zeros(LENGTH)).limit(world.size()).toArray(MemorySegment[]::new);
    }

    void run(int epochs) {
        Epoch last = Epoch.LOCK;
        for (epoch = 0; epoch < epochs; epoch++) {
            Epoch kind = Epoch.values()[random.nextInt(Epoch.values().length)];
            // Only a lock does not wait for its target, and only a fence has waited for everyone already.
            boolean passive = kind == Epoch.LOCK || kind == Epoch.LOCK_ALL;
            if (last != Epoch.FENCE && kind != Epoch.FENCE && (passive || last != Epoch.POST_START)) {
                world.barrier();
            }
            runEpoch(kind, last == Epoch.FENCE);
            afterEpoch.forEach(Runnable::run);
            afterEpoch.clear();
            last = kind;
            if (random.nextInt(4) == 0 || epoch == epochs - 1) {
                world.barrier();
                assertSame(where("local memory"), window.local(), model[world.rank()]);
                world.barrier();
            }
        }
    }

    private void runEpoch(Epoch kind, boolean fenced) {
        int[][] origins = plan();
        int[] targets = IntStream.range(0, world.size())
                .filter(target -> IntStream.of(origins[target]).anyMatch(origin -> origin == world.rank()))
                .toArray();
        boolean choice = random.nextBoolean();
        switch (kind) {
            case FENCE -> {
                if (!fenced) {
                    window.fence(choice ? new FenceHint[] {NO_PRECEDE} : new FenceHint[0]);
                }
                IntStream.of(targets).forEach(this::issue);
                window.fence();
            }
            case POST_START -> {
                window.post(origins[world.rank()]);
                window.start(targets);
                IntStream.of(targets).forEach(this::issue);
                window.complete();
                window.await();
            }
            case LOCK -> {
                for (int target : targets) {
                    window.lock(target, choice == (world.rank() % 2 == 0) ? EXCLUSIVE : SHARED);
                    issue(target);
                    window.unlock(target);
                }
            }
            case LOCK_ALL -> {
                window.lockAll();
                for (int target : targets) {
                    issue(target);
                    if (choice) {
                        window.flush(target);
                    }
                }
                window.unlockAll();
            }
        }
    }

    private void issue(int target) {
        mine.get(target).forEach(Runnable::run);
    }

    /** Draws an epoch's operations, and returns each target's origins. */
    private int[][] plan() {
        int[][] origins = new int[world.size()][];
        mine.clear();
        for (int target = 0; target < world.size(); target++) {
            mine.add(new ArrayList<>());
            int[] group = IntStream.range(0, world.size())
                    .filter(_ -> random.nextInt(4) > 0)
                    .toArray();
            origins[target] = group;
            for (int start = 0, end; start < LENGTH && group.length > 0; start = end) {
                end = Math.min(LENGTH, start + random.nextInt(1, LENGTH * 3 / 4));
                planRegion(group, target, start, end);
            }
        }
        return origins;
    }

    private void planRegion(int[] group, int target, int start, int end) {
        int use = random.nextInt(4);
        int owner = group[random.nextInt(group.length)];
        for (int left = random.nextInt(6); left > 0; left--) {
            int count = 1 + random.nextInt(random.nextBoolean() ? Math.min(6, end - start) : end - start);
            int index = start + random.nextInt(end - start - count + 1);
            int origin = use > 1 ? owner : group[random.nextInt(group.length)];
            MemorySegment there = slice(model[target], index, count);
            Runnable operation = switch (use) {
                case 0 -> write(target, index, there, Op.SUM);
                case 1 -> read(target, index, there);
                default -> anything(target, index, there);
            };
            if (origin == world.rank()) {
                mine.get(target).add(operation);
            }
        }
    }

    private Runnable anything(int target, int index, MemorySegment there) {
        Op op = Data.any(Op.values(), random);
        long old = at(there, 0);
        long value = random.nextLong();
        return switch (random.nextInt(6)) {
            case 0 -> {
                there.setAtIndex(JAVA_LONG, 0, Numeric.LONG.combine(op, old, value));
                yield () -> assertFetched(window.getAndAccumulateLong(target, index, value, op), old);
            }
            case 1 -> {
                long expected = random.nextBoolean() ? old : old + 1;
                there.setAtIndex(JAVA_LONG, 0, expected == old ? value : old);
                yield () -> assertFetched(window.compareAndExchangeLong(target, index, expected, value), old);
            }
            case 2 -> fetch(target, index, there, op);
            case 3 -> put(target, index, there);
            default -> write(target, index, there, op);
        };
    }

    private Runnable fetch(int target, int index, MemorySegment there, Op op) {
        boolean plain = random.nextBoolean();
        MemorySegment old = longs(there.toArray(JAVA_LONG));
        MemorySegment source = values(there);
        Numeric.LONG.combine(plain ? Op.NO_OP : op, there, source);
        return () -> {
            MemorySegment result = offHeap(source);
            if (plain) {
                window.get(target, index, result);
            } else {
                window.getAndAccumulate(target, index, source, result, op);
            }
            assertSame(where("a read of earlier writes"), result, old);
        };
    }

    private Runnable put(int target, int index, MemorySegment there) {
        MemorySegment source = values(there);
        there.copyFrom(source);
        if (source.byteSize() == Long.BYTES) {
            return () -> window.putLong(target, index, at(source, 0));
        }
        if (random.nextBoolean()) {
            return () -> window.putAsync(target, index, source);
        }
        return () -> {
            window.put(target, index, source);
            source.fill((byte) 0);
        };
    }

    private Runnable write(int target, int index, MemorySegment there, Op op) {
        MemorySegment source = values(there);
        long count = source.byteSize() / Long.BYTES;
        if (count > 2 && random.nextInt(3) == 0) {
            Datatype evens = Datatype.vector((count + 1) / 2, 1, 2, Datatype.of(JAVA_LONG));
            for (long i = 0; i < count; i += 2) {
                Numeric.LONG.combine(op, slice(there, i, 1), slice(source, i, 1));
            }
            return () -> window.accumulate(target, index, evens, source, evens, op);
        }
        Numeric.LONG.combine(op, there, source);
        if (count == 1) {
            return () -> window.accumulateLong(target, index, at(source, 0), op);
        }
        return random.nextBoolean()
                ? () -> window.accumulateAsync(target, index, source, op)
                : () -> window.accumulate(target, index, source, op);
    }

    private Runnable read(int target, int index, MemorySegment there) {
        long[] expected = there.toArray(JAVA_LONG);
        if (expected.length == 1) {
            return () -> assertFetched(window.getLong(target, index), expected[0]);
        }
        return () -> {
            MemorySegment result = filled(expected.length, -1);
            window.getAsync(target, index, result);
            afterEpoch.add(() -> assertSame(where("an asynchronous get"), result, longs(expected)));
        };
    }

    private MemorySegment values(MemorySegment like) {
        long[] values = new long[(int) (like.byteSize() / Long.BYTES)];
        Arrays.setAll(values, _ -> random.nextLong());
        return longs(values);
    }

    private void assertFetched(long actual, long expected) {
        assertThat(actual).as(where("a scalar read")).isEqualTo(expected);
    }

    private String where(String what) {
        return what + " in epoch " + epoch + " with seed " + seed;
    }
}
