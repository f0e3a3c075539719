package io.rma4j.internal.collective;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.job.Job;
import io.rma4j.sim.DeadlockException;
import io.rma4j.sim.Simulator;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A communicator's first calls go by messages and its later ones by shared memory. Nobody may tell the difference. */
class SharedPathsTest {
    private static final int CALLS = 24;

    private static void run(int ranks, RankBody body) {
        Job.inJvm(ranks).timeout(Duration.ofMinutes(1)).run(body);
    }

    private static double[] reals(int rank, int count) {
        Random random = new Random(rank);
        return random.doubles(count)
                .map(x -> Math.scalb(x - 0.5, random.nextInt(40)))
                .toArray();
    }

    private static void moveToSharedMemory(Communicator world) {
        for (int call = 0; call < CALLS; call++) {
            world.barrier();
            allReduceLongs(world, 4096);
        }
    }

    private static void allReduceLongs(Communicator world, int count) {
        MemorySegment data = MemorySegment.ofArray(new long[count]);
        world.allReduce(JAVA_LONG, data, data, Op.SUM);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7, 8, 9})
    void sumsOfRealsKeepTheirBits(int ranks) {
        run(ranks, world -> {
            double[] mine = reals(world.rank(), 50_001);
            double[] first = new double[mine.length];
            world.allReduce(JAVA_DOUBLE, MemorySegment.ofArray(mine), MemorySegment.ofArray(first), Op.SUM);
            for (int call = 0; call < 6; call++) {
                double[] later = mine.clone();
                MemorySegment result = MemorySegment.ofArray(later);
                world.allReduce(JAVA_DOUBLE, call % 2 == 0 ? result : MemorySegment.ofArray(mine), result, Op.SUM);
                assertThat(Arrays.mismatch(first, later)).isEqualTo(-1);
            }
            for (int call = 0; call < 4 * CALLS; call++) {
                assertThat(world.allReduceDouble(mine[call], Op.SUM)).isEqualTo(first[call]);
            }
        });
    }

    @Test
    void aScalarMatchesASegmentOfOneElement() {
        run(2, world -> {
            for (int call = 0; call < CALLS; call++) {
                long[] value = {call};
                if (world.rank() == 0) {
                    value[0] = world.allReduceLong(call, Op.SUM);
                } else {
                    world.allReduce(JAVA_LONG, MemorySegment.ofArray(value), MemorySegment.ofArray(value), Op.SUM);
                }
                assertThat(value[0]).isEqualTo(2L * call);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 8192})
    void ranksThatDisagreeStillGetAnError(int otherCount) {
        run(3, world -> {
            moveToSharedMemory(world);
            assertThatThrownBy(() -> {
                        allReduceLongs(world, world.rank() == 1 ? otherCount : 4096);
                        world.barrier();
                    })
                    .isInstanceOf(RmaException.class);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {16, 8192})
    void aSmallPartThatMeetsAnotherSizeIsAnError(int otherSize) {
        for (int sender = 0; sender < 2; sender++) {
            int root = sender;
            run(2, world -> {
                moveToSharedMemory(world);
                MemorySegment mine = MemorySegment.ofArray(new byte[world.rank() == 0 ? 8 : otherSize]);
                assertThatThrownBy(() -> {
                            world.gather(root, mine, MemorySegment.ofArray(new byte[2 * (int) mine.byteSize()]));
                            world.barrier();
                        })
                        .isInstanceOf(RmaException.class)
                        .hasMessageContainingAll("expects", " 8", " " + otherSize);
            });
        }
    }

    @Test
    void anAsyncCallDoesNotMatchABlockingOne() {
        run(2, world -> {
            moveToSharedMemory(world);
            assertThatThrownBy(
                            world.rank() == 0
                                    ? world::barrier
                                    : () -> world.barrierAsync().await())
                    .isInstanceOf(RmaException.class)
                    .hasMessageContainingAll("barrier,", "barrierAsync,");
        });
    }

    @Test
    void aBarrierIsNoReduction() {
        run(2, world -> {
            moveToSharedMemory(world);
            assertThatThrownBy(() -> {
                        if (world.rank() == 0) {
                            world.barrier();
                        } else {
                            var _ = world.allReduceLong(1, Op.MAX);
                        }
                    })
                    .isInstanceOf(RmaException.class);
        });
    }

    @Test
    void aBarrierThatAClosedRankNeverEnteredThrows() {
        run(2, world -> {
            moveToSharedMemory(world);
            if (world.rank() == 0) {
                assertThatThrownBy(world::barrier).isInstanceOf(RankFailedException.class);
            }
        });
    }

    @Test
    void aWaitForAnAsyncCollectiveThatCanNeverEndIsDescribed() {
        assertThatThrownBy(() -> Simulator.of(2).run(world -> {
                    if (world.rank() == 0) {
                        world.barrierAsync().await();
                    } else {
                        world.receive(0, 0, MemorySegment.ofArray(new byte[0]));
                    }
                }))
                .isInstanceOf(DeadlockException.class)
                .hasMessageContaining("rank 1 in barrierAsync");
    }
}
