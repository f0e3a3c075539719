package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.local;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.rma4j.DynamicWindow;
import io.rma4j.EpochException;
import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

class ScatteredTest {
    private static final int PLACES = 50;

    @Case
    void eachMethodActsAsItsScalarTwinInALoop(Rig rig) {
        rig.run(world -> {
            for (Numeric type : Numeric.values()) {
                try (Window window = rig.window(world, type.layout(), PLACES)) {
                    var model = new Model(type, window, next(world));
                    window.lockAll();
                    for (Op op : type.ops()) {
                        model.exercise(op, op == Op.SUM ? 1_101 : op.name().length());
                    }
                    model.exercise(Op.SUM, 0);
                    window.unlockAll();
                }
            }
        });
    }

    @Case
    void piecesThatWaitForRoomNeedNoIndicesAfterTheCall(Rig rig) {
        rig.cramped().run(PLACES, (world, window) -> {
            window.lockAll();
            new Model(Numeric.LONG, window, next(world)).exercise(Op.SUM, 3_001);
            window.unlockAll();
        });
    }

    @Case(ranks = 3)
    void accumulatesAreAtomicWithEveryOtherForm(Rig rig) {
        // The places lie under several stripes.
        long[] indices = LongStream.range(0, 600).map(i -> i * 7 % 5 * 4096).toArray();
        int rounds = rig.repeats(50);
        rig.run(5 * 4096, (world, window) -> {
            window.fence();
            for (int round = 0; round < rounds; round++) {
                window.accumulate(0, indices, filled(indices.length, 1), Op.SUM);
                window.accumulateLong(0, 4096, 1, Op.SUM);
                window.accumulate(0, 4095, longs(0, 1), Op.SUM);
            }
            window.fence();
            assertThat(local(window, 4096)).isEqualTo(world.rank() == 0 ? 3L * rounds * 122 : 0);
            assertThat(local(window, 0)).isEqualTo(world.rank() == 0 ? 3L * rounds * 120 : 0);
        });
    }

    @Case
    void aMistakeAnywhereChangesNothing(Rig rig) {
        rig.run(4, (world, window) -> {
            int other = next(world);
            assertThatExceptionOfType(EpochException.class).isThrownBy(() -> window.put(other, new long[1], longs(1)));
            window.fence();
            for (long bad : new long[] {4, -1, Long.MIN_VALUE, Long.MAX_VALUE, 1L << 61}) {
                long[] indices = new long[3_000];
                indices[indices.length - 1] = bad;
                assertThatIndexOutOfBoundsException()
                        .isThrownBy(() -> window.put(other, indices, filled(indices.length, 1)))
                        .withMessageContaining("covers elements [" + bad + ", ");
            }
            long[] two = {0, 1};
            MemorySegment three = zeros(3);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment confined = arena.allocate(JAVA_LONG, 2);
                List<Runnable> mistakes = List.of(
                        () -> window.put(other, two, longs(1)),
                        () -> window.put(2, two, longs(1, 1)),
                        () -> window.accumulate(other, two, longs(1, 1, 1), Op.SUM),
                        () -> window.getAsync(other, two, confined),
                        () -> window.getAsync(other, two, zeros(2).asReadOnly()),
                        () -> window.getAndAccumulateAsync(other, two, longs(1), zeros(2), Op.SUM),
                        () -> window.compareAndExchangeAsync(other, two, zeros(1), longs(1, 1), zeros(2)),
                        () -> window.compareAndExchangeAsync(other, two, confined, longs(1, 1), zeros(2)),
                        () -> window.compareAndExchangeAsync(
                                other, two, slice(three, 0, 2), longs(1, 1), slice(three, 1, 2)));
                mistakes.forEach(mistake -> assertThatIllegalArgumentException().isThrownBy(mistake::run));
                window.put(other, two, confined);
            }
            window.fence();
            assertLongs(window.local(), 0, 0, 0, 0);
        });
    }

    @Case
    void aGetMayOverwriteItsOwnIndices(Rig rig) {
        rig.run(3_000, (world, window) -> {
            window.local().copyFrom(counting(3_000, 1));
            window.fence();
            long[] links = LongStream.range(0, 2_998).toArray();
            window.getAsync(next(world), links, MemorySegment.ofArray(links)).await();
            var _ = window.getAsync(next(world), links, MemorySegment.ofArray(links));
            window.fence();
            assertSame(MemorySegment.ofArray(links), counting(2_998, 2));
        });
    }

    @Case(
            ranks = {1, 2},
            windows = false)
    void aDynamicWindowServesTheElementsThatAreAttached(Rig rig) {
        rig.run(world -> {
            try (DynamicWindow window = world.dynamicWindow(JAVA_LONG)) {
                // Every rank attaches the same sizes in the same order, and so gets the same indices.
                long first = window.attach(zeros(2));
                long second = window.attach(zeros(2));
                long[] indices = {second + 1, first + 2, first};
                MemorySegment seen = zeros(3);
                world.barrier();
                window.lockAll();
                window.put(next(world), indices, longs(1, 2, 3));
                assertThatIndexOutOfBoundsException().isThrownBy(window::flushAll);
                assertThatIndexOutOfBoundsException()
                        .isThrownBy(() ->
                                window.getAsync(next(world), indices, seen).await())
                        .withMessageContaining("index " + (first + 2));
                window.getAsync(next(world), new long[] {first, second, second + 1}, seen)
                        .await();
                window.unlockAll();
                assertLongs(seen, 3, 0, 1);
            }
        });
    }

    /** Does each scattered operation at a target that no other rank uses, and one element at a time on a copy. */
    private static final class Model {
        private final Numeric type;
        private final Window window;
        private final int target;
        private final MemorySegment copy;
        private final SplittableRandom random = new SplittableRandom(1);

        Model(Numeric type, Window window, int target) {
            this.type = type;
            this.window = window;
            this.target = target;
            this.copy = type.array(PLACES, () -> 0);
        }

        void exercise(Op op, int count) {
            MemorySegment values = type.array(count, () -> type.any(random));
            long[] indices = indices(count);
            var _ = apply(indices, values, Op.REPLACE);
            window.put(target, indices, values);

            indices = indices(count);
            var _ = apply(indices, values, op);
            window.accumulate(target, indices, values, op);

            MemorySegment seen = type.array(count, () -> 0);
            indices = indices(count);
            MemorySegment old = apply(indices, values, op);
            finish(window.getAndAccumulateAsync(target, indices, values, seen, op), indices, seen, old);

            indices = indices(count);
            MemorySegment expected = type.array(count, () -> type.any(random));
            for (int i = 0; i < count; i++) {
                type.write(old, i, type.read(copy, indices[i]));
                if (random.nextBoolean()) {
                    type.write(expected, i, type.read(old, i));
                }
                if (type.read(expected, i) == type.read(old, i)) {
                    type.write(copy, indices[i], type.read(values, i));
                }
            }
            // The old values replace the expected ones.
            finish(window.compareAndExchangeAsync(target, indices, expected, values, expected), indices, expected, old);

            indices = indices(count);
            old = apply(indices, values, Op.NO_OP);
            finish(window.getAsync(target, indices, seen), indices, seen, old);
        }

        private long[] indices(int count) {
            return random.longs(count, 0, PLACES).toArray();
        }

        private MemorySegment apply(long[] indices, MemorySegment values, Op op) {
            MemorySegment old = type.array(indices.length, () -> 0);
            for (int i = 0; i < indices.length; i++) {
                type.write(old, i, type.read(copy, indices[i]));
                type.write(copy, indices[i], type.combine(op, type.read(old, i), type.read(values, i)));
            }
            return old;
        }

        private void finish(Request request, long[] indices, MemorySegment seen, MemorySegment old) {
            Arrays.fill(indices, -1);
            request.await();
            assertSame(type, seen, old);
        }
    }
}
