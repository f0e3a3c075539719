package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RmaException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** The collectives that take Java arrays, and those that are given sizes and a larger buffer. */
class ArrayCollectivesTest {
    /** Empty, small and streamed parts, mixed within one call. */
    private static long[] part(int from, int to) {
        int[] lengths = {3, 0, STREAMED, 129, 1};
        long first = 1_000_000L * (100 * from + to);
        return LongStream.range(first, first + lengths[(2 * from + to) % lengths.length])
                .toArray();
    }

    @Case(
            ranks = {1, 2, 5},
            windows = false)
    void allToAllFindsOutTheSizes(Rig rig) {
        rig.run(world -> {
            long[][] parts = new long[world.size()][];
            Arrays.setAll(parts, to -> part(world.rank(), to));
            long[][] received = world.allToAll(parts);
            assertThat(received.length).isEqualTo(world.size());
            for (int from = 0; from < world.size(); from++) {
                assertThat(Arrays.mismatch(received[from], part(from, world.rank())))
                        .isEqualTo(-1);
            }
            assertThat(received[world.rank()]).isNotSameAs(parts[world.rank()]);
        });
    }

    @Case(
            ranks = {1, 3, 9},
            windows = false)
    void allGatherFindsOutTheSizes(Rig rig) {
        rig.run(world -> {
            long[][] all = world.allGather(part(world.rank(), 0));
            assertThat(all.length).isEqualTo(world.size());
            for (int from = 0; from < world.size(); from++) {
                assertThat(Arrays.mismatch(all[from], part(from, 0))).isEqualTo(-1);
            }
        });
    }

    @Case(ranks = 3, windows = false)
    void everyTypeOfArrayTravelsOnASplitCommunicator(Rig rig) {
        rig.cramped().run(world -> {
            try (Communicator reversed = world.split(0, -world.rank())) {
                int me = reversed.rank();
                assertThat(reversed.allGather(new int[] {me})).isEqualTo(new int[][] {{0}, {1}, {2}});
                assertThat(reversed.allGather(new double[] {me})).isEqualTo(new double[][] {{0}, {1}, {2}});
                assertThat(reversed.allGather(new float[] {me})).isEqualTo(new float[][] {{0}, {1}, {2}});
                assertThat(reversed.allGather(new byte[me])).isEqualTo(new byte[][] {{}, {0}, {0, 0}});
                assertThat(reversed.allToAll(new int[][] {{me, 0}, {me, 1}, {me, 2}}))
                        .isEqualTo(new int[][] {{0, me}, {1, me}, {2, me}});
                assertThat(reversed.allToAll(new double[][] {{me, 0}, {me, 1}, {me, 2}}))
                        .isEqualTo(new double[][] {{0, me}, {1, me}, {2, me}});
                assertThat(reversed.allToAll(new float[][] {{me, 0}, {me, 1}, {me, 2}}))
                        .isEqualTo(new float[][] {{0, me}, {1, me}, {2, me}});
                byte[] odd = {(byte) me, 7, 7};
                assertThat(reversed.allToAll(new byte[][] {odd, odd, odd}))
                        .isEqualTo(new byte[][] {{0, 7, 7}, {1, 7, 7}, {2, 7, 7}});

                long[] longs = {1L << (40 + me), 1};
                int[] ints = {me};
                double[] doubles = {me, 0.5, -me};
                float[] floats = {me + 1, 2};
                reversed.allReduce(longs, Op.OR);
                reversed.allReduce(ints, Op.MAX);
                reversed.allReduce(doubles, Op.SUM);
                reversed.allReduce(floats, Op.PRODUCT);
                assertThat(longs).containsExactly(7L << 40, 1);
                assertThat(ints).containsExactly(2);
                assertThat(doubles).containsExactly(3, 1.5, -3);
                assertThat(floats).containsExactly(6, 8);
            }
        });
    }

    @Case(windows = false)
    void badArraysAreRefusedAndLeaveTheCommunicatorUsable(Rig rig) {
        rig.run(world -> {
            Operations.assertAllThrow(
                    IllegalArgumentException.class,
                    List.of(
                            () -> world.allToAll(new long[3][0]),
                            () -> world.allToAll(new int[2][]),
                            () -> world.allReduce(new double[2], Op.XOR)));
            assertThat(world.allGather(new long[] {world.rank()})).isEqualTo(new long[][] {{0}, {1}});
        });
    }

    @Case(windows = false)
    void arraysOfDifferentTypesAreAnError(Rig rig) {
        rig.run(world -> {
            try (Communicator group = world.split(0, 0)) {
                assertThatThrownBy(() -> {
                            var _ = group.rank() == 0 ? group.allGather(new long[1]) : group.allGather(new double[1]);
                        })
                        .isInstanceOf(RmaException.class)
                        .hasMessageContainingAll("allGather (long)", "allGather (double)");
            }
        });
    }

    @Case(ranks = 3, windows = false)
    void collectivesGivenSizesLeaveTheTailOfALargerBufferAlone(Rig rig) {
        rig.run(world -> {
            int me = world.rank();
            long[] sizes = {8, 0, 16};
            MemorySegment mine = longs(10 * me + 1, 10 * me + 2, 10 * me + 3);

            MemorySegment all = filled(5, -1);
            world.allGather(mine, all, sizes);
            assertLongs(all, 1, 21, 22, -1, -1);

            all = filled(5, -1);
            world.gather(0, me == 0 ? mine : mine.asSlice(0, sizes[me]), all, sizes);
            assertLongs(all, me == 0 ? new long[] {1, 21, 22, -1, -1} : new long[] {-1, -1, -1, -1, -1});

            long[][] parts = {{5, -1, -1}, {-1, -1, -1}, {6, 7, -1}};
            MemorySegment part = filled(3, -1);
            world.scatter(2, me == 2 ? longs(5, 6, 7, 8) : NOTHING, me == 2 ? sizes : new long[0], part);
            assertLongs(part, parts[me]);

            part = filled(3, -1);
            world.reduceScatter(JAVA_LONG, longs(5, 6, 7, 8), sizes, part, Op.MAX);
            assertLongs(part, parts[me]);

            all = filled(4, -1);
            long[] ones = {8, 8, 8};
            world.allToAll(longs(me, me, me, 99), ones, all, ones);
            assertLongs(all, 0, 1, 2, -1);

            assertThatThrownBy(() -> world.allGather(mine, zeros(2), sizes))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("has 16 bytes, but needs 24");
        });
    }

    @Case(windows = false)
    void aScatterIntoTooSmallABufferIsAnError(Rig rig) {
        rig.run(world -> {
            try (Communicator group = world.split(0, 0)) {
                assertThatThrownBy(() -> {
                            group.scatter(0, zeros(3), new long[] {8, 16}, zeros(1));
                            group.barrier();
                        })
                        .isInstanceOf(RmaException.class)
                        .hasMessageContainingAll("expects 8 bytes", "gets 16");
            }
        });
    }
}
