package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.offHeap;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Every element type and operation, against {@link Numeric}'s model. One rank is its own target. */
class ElementsTest {
    private static final int STREAMED_BYTES = 70_000;

    @Case(ranks = {1, 2, 3})
    void scalarOperationsFollowTheModel(Rig rig) {
        rig.run(world -> {
            var random = new SplittableRandom(world.rank());
            for (Numeric type : Numeric.values()) {
                if (type == Numeric.CHAR) {
                    continue;
                }
                try (Window window = rig.window(world, type.layout(), 3)) {
                    var scalars = new Scalars(window, type, next(world));
                    window.lockAll();
                    for (Op op : type.ops()) {
                        for (int round = 0; round < 4; round++) {
                            checkScalars(scalars, op, random);
                        }
                    }
                    assertThat(new long[] {scalars.get(0), scalars.get(2)})
                            .as("the neighbours of a %s", type)
                            .containsOnly(0);
                    window.unlockAll();
                }
            }
        });
    }

    private static void checkScalars(Scalars scalars, Op op, SplittableRandom random) {
        Numeric type = scalars.type();
        long first = type.any(random);
        long second = type.any(random);
        long third = type.any(random);
        scalars.put(1, first);
        scalars.accumulate(1, second, op);
        long expected = type.combine(op, first, second);
        assertThat(scalars.getAndAccumulate(1, third, op)).as("%s %s", type, op).isEqualTo(expected);
        expected = type.combine(op, expected, third);
        assertThat(scalars.compareAndExchange(1, expected ^ 1, first)).isEqualTo(expected);
        assertThat(scalars.compareAndExchange(1, expected, second)).isEqualTo(expected);
        assertThat(scalars.get(1)).isEqualTo(second);
    }

    @Case(ranks = {1, 2, 3})
    void bulkOperationsFollowTheModel(Rig rig) {
        rig.run(world -> {
            var random = new SplittableRandom(world.rank());
            for (Numeric type : Numeric.values()) {
                int streamed = rig.repeats(STREAMED_BYTES) / type.bytes() + 1;
                try (Window window = rig.window(world, type.layout(), streamed + 100)) {
                    window.lockAll();
                    for (int count : new int[] {1, 67, streamed}) {
                        checkBulk(window, next(world), type, count, random);
                    }
                    window.unlockAll();
                }
            }
        });
    }

    private static void checkBulk(Window window, int target, Numeric type, int count, SplittableRandom random) {
        MemorySegment start = type.array(count + 2, () -> type.any(random));
        MemorySegment first = type.array(count, () -> type.any(random));
        MemorySegment second = type.array(count, () -> type.any(random));
        MemorySegment model = offHeap(start);
        MemorySegment seen = offHeap(start);
        MemorySegment middle = model.asSlice(type.bytes(), first.byteSize());
        MemorySegment fetched = offHeap(first);
        for (Op op : type.ops()) {
            String what = op + " of " + count + " " + type;
            window.put(target, 0, model.copyFrom(start));
            window.accumulate(target, 1, first, op);
            type.combine(op, middle, first);
            window.getAndAccumulate(target, 1, second, fetched, op);
            assertSame(what, fetched, middle);
            type.combine(op, middle, second);
            window.get(target, 0, seen);
            assertSame(what, seen, model);
        }
    }

    @Case(ranks = {1, 2})
    void floatingPointFollowsMathAtItsEdges(Rig rig) {
        rig.run(JAVA_DOUBLE, 4, (world, window) -> {
            int target = next(world);
            double[] seen = new double[4];
            window.lockAll();
            window.put(target, 0, new double[] {0.0, -0.0, Double.NaN, 1});
            window.accumulate(target, 0, new double[] {-0.0, 0.0, 1, Double.NaN}, Op.MIN);
            window.get(target, 0, seen);
            assertThat(Arrays.toString(seen)).isEqualTo("[-0.0, -0.0, NaN, NaN]");
            window.accumulateDouble(target, 0, 0.0, Op.MAX);
            assertThat(Double.toString(window.getDouble(target, 0))).isEqualTo("0.0");

            // Compare-and-exchange compares bits: the zeros differ, and a NaN equals itself.
            window.compareAndExchangeDouble(target, 1, 0.0, 5);
            window.putDouble(target, 2, Double.NaN);
            window.compareAndExchangeDouble(target, 2, Double.NaN, 6);
            window.get(target, 0, seen);
            assertThat(Arrays.toString(seen)).isEqualTo("[0.0, -0.0, 6.0, NaN]");
            window.unlockAll();
        });
    }

    @Case(ranks = {1, 2})
    void anotherElementTypeMayBeNamedWhereItIsAligned(Rig rig) {
        rig.run(JAVA_BYTE, 64, (world, window) -> {
            int target = next(world);
            window.fence();
            window.putLong(target, 8, 250);
            window.accumulateLong(target, 8, 10, Op.SUM);
            window.accumulateInt(target, 20, 70_000, Op.SUM);
            window.accumulate(target, 24, new double[] {0.5, 1.5}, Op.SUM);
            window.accumulate(target, 24, Datatype.of(JAVA_DOUBLE), MemorySegment.ofArray(new double[] {2}), Op.SUM);
            window.fence();
            MemorySegment memory = offHeap(window.local());
            assertThat(memory.get(JAVA_LONG, 8)).isEqualTo(260);
            assertThat(memory.get(JAVA_INT, 20)).isEqualTo(70_000);
            assertThat(memory.asSlice(24, 16).toArray(JAVA_DOUBLE)).containsExactly(2.5, 1.5);
        });
    }

    @Case(ranks = {1, 2})
    void arraysOfEveryTypeTravel(Rig rig) {
        rig.run(8, (world, window) -> {
            int target = next(world);
            long[] longs = {1, -2};
            int[] ints = {3, -4};
            double[] doubles = {0.5, -6};
            float[] floats = {0.25f, -8};
            byte[] bytes = {9, -10, 11};
            window.lockAll();
            window.put(target, 0, longs);
            window.put(target, 2, ints);
            window.put(target, 3, doubles);
            window.put(target, 5, floats);
            window.put(target, 6, bytes);
            window.accumulate(target, 0, longs, Op.SUM);
            window.accumulate(target, 2, ints, Op.SUM);
            window.accumulate(target, 3, doubles, Op.SUM);
            window.accumulate(target, 5, floats, Op.SUM);
            window.accumulate(target, 6, bytes, Op.SUM);
            window.get(target, 0, longs);
            window.get(target, 2, ints);
            window.get(target, 3, doubles);
            window.get(target, 5, floats);
            window.get(target, 6, bytes);
            window.unlockAll();
            assertThat(longs).containsExactly(2, -4);
            assertThat(ints).containsExactly(6, -8);
            assertThat(doubles).containsExactly(1, -12);
            assertThat(floats).containsExactly(0.5f, -16);
            assertThat(bytes).containsExactly(18, -20, 22);
        });
    }

    @Case(ranks = {1, 2})
    void anAtomicReadIgnoresItsSource(Rig rig) {
        rig.run(3, (world, window) -> {
            window.local().copyFrom(longs(1, 2, 3));
            MemorySegment seen = zeros(3);
            window.fence();
            window.getAndAccumulate(next(world), 0, NOTHING, seen, Op.NO_OP);
            window.fence();
            assertLongs(seen, 1, 2, 3);
            assertLongs(window.local(), 1, 2, 3);
        });
    }
}
