package io.rma4j.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.RankFailedException;
import io.rma4j.Status;
import io.rma4j.job.InJvm;
import io.rma4j.job.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplayTest {
    private static InJvm job(int ranks) {
        return Job.inJvm(ranks).timeout(Duration.ofMinutes(2));
    }

    @Test
    void messagesHaveTheirTrueTagsSizesAndOrder() {
        Replay replay = Replay.of(Workload.of("three", 2, rank -> {
            if (rank.rank() == 0) {
                rank.send(1, 7, 100_000);
                rank.sendAsync(1, 8, 0);
                rank.send(1, 7, 5);
            } else {
                rank.receive(0, 7);
                rank.receive(0, 8);
                rank.receive(0, 7);
            }
        }));
        job(2).run(world -> {
            if (world.rank() == 0) {
                replay.run(world);
                return;
            }
            MemorySegment into = MemorySegment.ofArray(new byte[1 << 20]);
            assertThat(List.of(world.receive(0, 8, into), world.receive(0, 7, into), world.receive(0, 7, into)))
                    .containsExactly(new Status(0, 8, 0), new Status(0, 7, 100_000), new Status(0, 7, 5));
        });
    }

    @Test
    void aWaitHoldsTheRankUntilItsMessageIsSent() {
        Replay replay = Replay.of(Workload.of("relay", 2, rank -> {
            if (rank.rank() == 0) {
                long first = rank.receiveAsync(1, 0);
                long second = rank.receiveAsync(1, 1);
                rank.delay(1);
                rank.send(1, 0, 8);
                rank.await(first);
                rank.delay(3);
                rank.send(1, 0, 8);
                rank.awaitAll(first, second);
                rank.delay(5);
            } else {
                for (int tag = 0; tag < 2; tag++) {
                    rank.receive(0, 0);
                    rank.delay(2 + 2 * tag);
                    rank.send(0, tag, 8);
                }
            }
        }));
        List<Double> delays = new ArrayList<>();
        job(2).run(world -> replay.run(world, delays::add));
        assertThat(delays).containsExactly(1.0, 2.0, 3.0, 4.0, 5.0);
    }

    @Test
    void delaysTakeRealTimeEvenWhenInterrupted() {
        Replay replay = Replay.of(Workload.of("pause", 1, rank -> rank.delay(0.02)));
        job(1).run(world -> {
            Thread.currentThread().interrupt();
            long start = System.nanoTime();
            replay.run(world);
            assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(20_000_000);
            assertThat(Thread.interrupted()).isTrue();
        });
    }

    @Test
    void atTheLimitOfUnfinishedSendsAnyOneThatEndsMakesRoom() {
        job(1).run(world -> {
            PendingMessages sends = new PendingMessages(128);
            MemorySegment large = Arena.ofAuto().allocate(100_000);
            MemorySegment into = Arena.ofAuto().allocate(100_000);
            // The first 127 sends have no receive yet, so waiting for the oldest would never end.
            for (int number = 0; number < 300; number++) {
                if (number >= 127) {
                    world.receiveAsync(0, number, into);
                }
                sends.add(number, world.sendAsync(0, number, large));
            }
            for (int tag = 0; tag < 127; tag++) {
                assertThat(world.receive(0, tag, into).size()).isEqualTo(100_000);
            }
            sends.awaitAll();
        });
    }

    @Test
    void aWorkloadWhoseMessagesLackReceivesIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Replay.of(Workload.of("lost", 2, rank -> rank.send(1, 0, 8))))
                .withMessage("cannot replay lost: rank 1 is sent 2 messages, but receives 0");
    }

    @Test
    void aJobOfAnotherSizeIsRefused() {
        Replay replay = Replay.of(Workload.of("pair", 2, Rank::barrier));
        assertThatThrownBy(() -> job(3).run(replay::run))
                .isInstanceOf(RankFailedException.class)
                .cause()
                .hasMessageContaining("cannot replay pair on 2 ranks in a job of 3");
    }
}
