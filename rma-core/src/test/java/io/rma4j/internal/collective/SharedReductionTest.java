package io.rma4j.internal.collective;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RmaException;
import io.rma4j.job.Job;
import io.rma4j.sim.Simulator;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After a few large allReduces, the ranks of one host combine in shared memory. Only the traffic may show it. */
class SharedReductionTest {
    private static final int CALLS_BEFORE_SHARING = 4;

    private static void share(Communicator world) {
        for (int call = 0; call < CALLS_BEFORE_SHARING; call++) {
            world.allReduce(new long[2048], Op.SUM);
        }
    }

    /** Their magnitudes differ so much that another order of adding gives other bits. */
    private static double[] values(int rank, int count) {
        Random random = new Random(rank);
        return random.doubles(count)
                .map(x -> Math.scalb(x - 0.5, random.nextInt(40)))
                .toArray();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 7, 16})
    void theBitsAreThoseOfTheMessagesThoughTheDataNoLongerTravels(int ranks) {
        Job.inJvm(ranks).timeout(Duration.ofMinutes(1)).run(world -> {
            // It takes several rounds, and the last has parts of unequal sizes, or none for some ranks.
            double[] mine = values(world.rank(), 3 * 65_536 + 3);
            double[] byMessages = mine.clone();
            world.allReduce(byMessages, Op.SUM);
            share(world);
            long sentBefore = world.statistics().bytesSent();

            double[] inPlace = mine.clone();
            world.allReduce(inPlace, Op.SUM);
            double[] source = mine.clone();
            double[] async = new double[mine.length];
            world.allReduceAsync(JAVA_DOUBLE, MemorySegment.ofArray(source), MemorySegment.ofArray(async), Op.SUM)
                    .await();

            assertThat(inPlace).isEqualTo(byMessages);
            assertThat(async).isEqualTo(byMessages);
            assertThat(source).isEqualTo(mine);
            assertThat(world.statistics().bytesSent() - sentBefore).isLessThan(mine.length);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void aRankThatRunsAheadSpoilsNoOtherRanksResult(int ranks) {
        Simulator.of(ranks).explore(20, world -> {
            share(world);
            for (int call = 1; call <= 3; call++) {
                byte[] data = new byte[600_001];
                Arrays.fill(data, (byte) (call + world.rank()));
                MemorySegment memory = MemorySegment.ofArray(data);

                world.allReduce(JAVA_BYTE, memory, memory, Op.SUM);

                byte[] expected = new byte[data.length];
                Arrays.fill(expected, (byte) (ranks * call + ranks * (ranks - 1) / 2));
                assertThat(Arrays.mismatch(data, expected)).isEqualTo(-1);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4096})
    void ranksThatDisagreeOnTheSizeAllGetAnError(int otherCount) {
        Job.inJvm(2).timeout(Duration.ofMinutes(1)).run(world -> {
            share(world);
            long[] data = new long[world.rank() == 0 ? 2048 : otherCount];

            assertThatThrownBy(() -> world.allReduce(data, Op.SUM))
                    .isInstanceOf(RmaException.class)
                    .hasMessageContaining("16384 bytes");
        });
    }
}
