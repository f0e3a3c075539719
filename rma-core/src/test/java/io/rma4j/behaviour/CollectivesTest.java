package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.noise;
import static io.rma4j.behaviour.Data.offHeap;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Every collective against a serial result. Each rank can work out every other rank's input from a seed. */
class CollectivesTest {
    @Case(
            ranks = {1, 2, 3, 4, 5, 6, 7, 8, 9},
            windows = false)
    void reductionsMatchASerialResult(Rig rig) {
        rig.run(world -> {
            var random = new SplittableRandom(world.size());
            for (int count : new int[] {0, 1, 1, 7, 7, 300, 300, rig.repeats(9_001)}) {
                Numeric type = count > 300 ? Numeric.DOUBLE : Data.any(Numeric.values(), random);
                Op op = type.reductions().get(random.nextInt(type.reductions().size()));
                checkReductions(world, type, op, count, random);
            }
        });
    }

    @Case(ranks = 3, windows = false)
    void everyElementAndOperationReduces(Rig rig) {
        rig.cramped().run(world -> {
            var random = new SplittableRandom(3);
            for (Numeric type : Numeric.values()) {
                for (Op op : type.reductions()) {
                    checkReductions(world, type, op, 11, random);
                }
            }
        });
    }

    private static void checkReductions(Communicator world, Numeric type, Op op, int count, SplittableRandom random) {
        int rank = world.rank();
        String what = " with " + op + " of " + count + " " + type;
        MemorySegment source = NOTHING;
        var prefixes = new ArrayList<MemorySegment>();
        for (int i = 0; i < world.size(); i++) {
            MemorySegment input = type.array(count, () -> type.exact(random));
            source = i == rank ? input : source;
            prefixes.add(offHeap(i == 0 ? input : prefixes.getLast()));
            type.combine(i == 0 ? Op.NO_OP : op, prefixes.getLast(), input);
        }
        MemorySegment total = prefixes.getLast();
        ValueLayout element = type.layout();
        for (boolean inPlace : new boolean[] {false, true}) {
            MemorySegment original = source;
            MemorySegment result = offHeap(source);
            Supplier<MemorySegment> input = () -> inPlace ? result.copyFrom(original) : cleared(result, original);
            world.allReduce(element, input.get(), result, op);
            assertSame("allReduce" + what, result, total);
            int root = random.nextInt(world.size());
            world.reduce(root, element, input.get(), rank == root ? result : NOTHING, op);
            if (rank == root) {
                assertSame("reduce" + what, result, total);
            }
            world.scan(element, input.get(), result, op);
            assertSame("scan" + what, result, prefixes.get(rank));
            MemorySegment scanned = input.get();
            MemorySegment before = offHeap(result);
            world.exclusiveScan(element, scanned, result, op);
            assertSame("exclusiveScan" + what, result, rank == 0 ? before : prefixes.get(rank - 1));
        }

        long part = (long) (count / world.size()) * type.bytes();
        MemorySegment mine = offHeap(source.asSlice(0, part));
        world.reduceScatter(element, source.asSlice(0, part * world.size()), mine, op);
        assertSame("reduceScatter" + what, mine, total.asSlice(rank * part, part));
        long[] sizes = LongStream.of(cut(count, world.size(), random))
                .map(size -> size * type.bytes())
                .toArray();
        mine = offHeap(part(source, sizes, rank));
        world.reduceScatter(element, source, sizes, mine, op);
        assertSame("uneven reduceScatter" + what, mine, part(total, sizes, rank));
    }

    private static MemorySegment cleared(MemorySegment result, MemorySegment source) {
        result.fill((byte) 0x55);
        return source.asReadOnly();
    }

    @Case(
            ranks = {1, 2, 3, 4, 5, 6, 7, 8, 9},
            windows = false)
    void dataMovesAsItWouldSerially(Rig rig) {
        rig.run(world -> {
            var random = new SplittableRandom(world.size());
            for (int part : new int[] {0, 1, 100, rig.repeats(20_001)}) {
                checkEvenParts(world, part, random);
                checkUnevenParts(world, part, random);
                checkAllToAll(world, part, random);
            }
        });
    }

    private static void checkEvenParts(Communicator world, int part, SplittableRandom random) {
        MemorySegment all = noise(part * world.size(), random.nextLong());
        MemorySegment mine = all.asSlice((long) part * world.rank(), part);
        int root = random.nextInt(world.size());
        boolean isRoot = world.rank() == root;
        try (Arena confined = Arena.ofConfined()) {
            MemorySegment result = confined.allocate(all.byteSize());
            world.broadcast(root, isRoot ? all.asReadOnly() : result);
            assertSame("broadcast", isRoot ? all : result, all);
            world.gather(root, mine, isRoot ? result.fill((byte) 0) : NOTHING);
            assertSame("gather", result, all);
            world.allGather(mine, result.fill((byte) 0));
            assertSame("allGather", result, all);
            MemorySegment received = confined.allocate(part);
            world.scatter(root, isRoot ? all : NOTHING, received);
            assertSame("scatter", received, mine);
        }
    }

    private static void checkUnevenParts(Communicator world, int average, SplittableRandom random) {
        MemorySegment all = noise(average * world.size(), random.nextLong());
        long[] sizes = cut(average * world.size(), world.size(), random);
        MemorySegment mine = part(all, sizes, world.rank());
        int root = random.nextInt(world.size());
        boolean isRoot = world.rank() == root;
        MemorySegment result = noise((int) all.byteSize(), 0);
        world.allGather(mine, result, sizes);
        assertSame("uneven allGather", result, all);
        world.gather(root, mine, isRoot ? result.fill((byte) 0) : NOTHING, isRoot ? sizes : new long[0]);
        assertSame("uneven gather", result, all);
        MemorySegment received = noise((int) mine.byteSize(), 0);
        world.scatter(root, isRoot ? all : NOTHING, isRoot ? sizes : new long[0], received);
        assertSame("uneven scatter", received, mine);
    }

    private static void checkAllToAll(Communicator world, int average, SplittableRandom random) {
        int size = world.size();
        int rank = world.rank();
        for (boolean even : new boolean[] {true, false}) {
            long[][] sizes = new long[size][];
            MemorySegment[] sources = new MemorySegment[size];
            for (int i = 0; i < size; i++) {
                sizes[i] = even ? filled(size, average).toArray(JAVA_LONG) : cut(average * size, size, random);
                sources[i] = noise(average * size, random.nextLong());
            }
            long[] incoming = Stream.of(sizes).mapToLong(row -> row[rank]).toArray();
            MemorySegment result = noise((int) LongStream.of(incoming).sum(), 0);
            if (even) {
                world.allToAll(sources[rank], result);
            } else {
                world.allToAll(sources[rank], sizes[rank], result, incoming);
            }
            for (int i = 0; i < size; i++) {
                assertSame("allToAll from " + i, part(result, incoming, i), part(sources[i], sizes[i], rank));
            }
        }
    }

    /** Cuts a total into random parts, some of them empty. */
    private static long[] cut(int total, int parts, SplittableRandom random) {
        long[] sizes = new long[parts];
        long left = total;
        for (int i = 0; i < parts - 1; i++) {
            sizes[i] = random.nextInt(4) == 0 ? 0 : random.nextLong(Math.min(left, 2L * total / parts) + 1);
            left -= sizes[i];
        }
        sizes[parts - 1] = left;
        return sizes;
    }

    private static MemorySegment part(MemorySegment all, long[] sizes, int index) {
        return all.asSlice(LongStream.of(sizes).limit(index).sum(), sizes[index]);
    }

    @Case(
            ranks = {1, 2, 5},
            windows = false)
    void scalarsReduce(Rig rig) {
        rig.run(world -> {
            int size = world.size();
            assertThat(world.allReduceLong(1L << (40 + world.rank()), Op.OR)).isEqualTo(((1L << size) - 1) << 40);
            assertThat(world.allReduceInt(-world.rank(), Op.MIN)).isEqualTo(1 - size);
            assertThat(world.allReduceDouble(0.5, Op.SUM)).isEqualTo(size / 2.0);
            assertThat(world.allReduceFloat(-1.5f - world.rank(), Op.MAX)).isEqualTo(-1.5f);
        });
    }

    @Case(
            ranks = {3, 7},
            windows = false)
    void floatingPointSumsAreTheSameOnEveryRankHoweverLateOneIs(Rig rig) {
        rig.run(world -> {
            var random = new SplittableRandom(world.rank());
            for (int count : new int[] {5, 5_000}) {
                MemorySegment source = MemorySegment.ofArray(random.doubles(count)
                        .map(value -> Math.scalb(value - 0.5, random.nextInt(40)))
                        .toArray());
                MemorySegment agreed = zeros(count);
                world.allReduce(JAVA_DOUBLE, source, agreed, Op.SUM);
                world.broadcast(0, agreed);
                for (int late = 0; late < world.size(); late += 2) {
                    rig.pause(world, world.rank() == late ? 2 : 0);
                    MemorySegment result = zeros(count);
                    world.allReduce(JAVA_DOUBLE, source, result, Op.SUM);
                    assertSame(result, agreed);
                }
            }
        });
    }

    @Case(ranks = 5, windows = false, needs = OWN_JOB)
    void floatingPointSumsAreTheSameInEveryRun(Rig rig) {
        Set<Double> sums = ConcurrentHashMap.newKeySet();
        for (int run = 0; run < 3; run++) {
            rig.run(world -> sums.add(world.allReduceDouble(Math.pow(-1e4 / 3, world.rank() % 4) + 0.1, Op.SUM)));
        }
        assertThat(sums).hasSize(1);
    }

    @Case(
            ranks = {2, 5, 8},
            windows = false,
            needs = OWN_JOB)
    void nobodyLeavesABarrierBeforeAllHaveEntered(Rig rig) {
        var entered = new AtomicInteger();
        rig.run(world -> {
            for (int round = 1; round <= 2 * world.size(); round++) {
                rig.pause(world, round % world.size() == world.rank() ? 1 : 0);
                entered.incrementAndGet();
                world.barrier();
                assertThat(entered.get()).isGreaterThanOrEqualTo(round * world.size());
            }
        });
    }

    @Case(ranks = 3, windows = false)
    void aRootThatRunsFarAheadMixesNothingUp(Rig rig) {
        rig.run(world -> {
            rig.pause(world, world.rank() == 2 ? 20 : 0);
            for (int round = 0; round < rig.repeats(2_000); round++) {
                MemorySegment data = world.rank() == 0 ? counting(64, round) : zeros(64);
                world.broadcast(0, data);
                assertSame(data, counting(64, round));
            }
        });
    }

    /** Ranks of one host pass small messages through rings of their own, and all else through the transport. */
    @Case(
            ranks = {2, 3},
            windows = false)
    void smallAndLargeMessagesKeepTheirOrderWhenTheRootRunsAhead(Rig rig) {
        rig.run(world -> {
            for (int call = 0; call < 20; call++) {
                world.barrier();
            }
            int[] counts = {1, 0, 76, 77, 3, 3, 200};
            for (boolean async : new boolean[] {false, true}) {
                // The others begin only when the root has finished, having sent more than any ring holds.
                if (world.rank() != 0) {
                    world.receive(0, 0, NOTHING);
                }
                for (int round = 0; round < 70; round++) {
                    int count = counts[round % counts.length];
                    MemorySegment data = world.rank() == 0 ? counting(count, round) : zeros(count);
                    if (async) {
                        world.broadcastAsync(0, data).await();
                    } else {
                        world.broadcast(0, data);
                    }
                    assertSame(data, counting(count, round));
                }
                for (int other = 1; world.rank() == 0 && other < world.size(); other++) {
                    world.send(other, 0, NOTHING);
                }
                world.barrier();
            }
        });
    }
}
