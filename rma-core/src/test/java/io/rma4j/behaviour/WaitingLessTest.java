package io.rma4j.behaviour;

import static io.rma4j.Communicator.ANY_SOURCE;
import static io.rma4j.Communicator.ANY_TAG;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.at;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.RankFailedException;
import io.rma4j.Request;
import io.rma4j.Statistics;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/** Timed waits, cancelled receives, and progress from inside a computation. */
class WaitingLessTest {
    @Case(windows = false)
    void aWaitThatTimesOutLeavesItsRequestUsable(Rig rig) {
        rig.run(world -> {
            MemorySegment into = zeros(STREAMED);
            Request receive = world.receiveAsync(next(world), 0, into);
            assertThat(receive.await(Duration.ZERO)).isFalse();
            assertThat(receive.await(Duration.ofSeconds(Long.MIN_VALUE))).isFalse();
            assertThat(receive.await(Duration.ofMillis(15))).isFalse();
            world.barrier();
            world.send(next(world), 0, counting(STREAMED, 1));
            assertThat(receive.await(ChronoUnit.FOREVER.getDuration())).isTrue();
            assertThat(receive.await(Duration.ZERO)).isTrue();
            assertSame(into, counting(STREAMED, 1));
        });
    }

    @Case(windows = false, needs = OWN_JOB)
    void shortWaitsStillLearnThatTheSenderHasClosed(Rig rig) {
        rig.run(world -> {
            if (world.rank() == 0) {
                Request receive = world.receiveAsync(1, 0, zeros(1));
                assertThatThrownBy(() -> {
                            while (!receive.await(Duration.ofMillis(1))) {
                                Thread.onSpinWait();
                            }
                        })
                        .isInstanceOfSatisfying(
                                RankFailedException.class,
                                e -> assertThat(e.kind()).isEqualTo(RankFailedException.Kind.PROTOCOL));
            }
        });
    }

    @Case(
            ranks = {1, 2},
            windows = false)
    void aCancelledReceiveTakesNoMessage(Rig rig) {
        rig.run(world -> {
            MemorySegment unused = zeros(1);
            Request cancelled = world.receiveAsync(ANY_SOURCE, ANY_TAG, unused);
            assertThat(cancelled.cancel()).isTrue();
            assertThat(cancelled.cancel()).isFalse();
            assertThat(cancelled.isDone()).isTrue();
            assertThatThrownBy(cancelled::await).isInstanceOf(CancellationException.class);
            assertThatThrownBy(cancelled::status).isInstanceOf(CancellationException.class);
            assertThat(cancelled.toCompletableFuture()).isCancelled();
            world.barrier();

            MemorySegment into = zeros(STREAMED);
            Request send = world.sendAsync(next(world), 0, counting(STREAMED, 5));
            assertThat(send.cancel()).isFalse();
            world.probe(next(world), 0);
            Request matched = world.receiveAsync(next(world), 0, into);
            assertThat(matched.cancel()).isFalse();
            Request.awaitAll(matched, send);
            assertSame(into, counting(STREAMED, 5));
            assertLongs(unused, 0);
        });
    }

    @Case(windows = false)
    void aCancelThatRacesWithAMatchLosesNothing(Rig rig) {
        int messages = rig.roundTrips(600);
        rig.run(world -> raceToCancel(world, messages, false));
    }

    @Case(windows = false, needs = REAL_THREADS)
    void cancellingTheFutureOfAReceiveLosesNothingEither(Rig rig) {
        int messages = rig.roundTrips(600);
        rig.run(world -> raceToCancel(world, messages, true));
    }

    /** Rank 1 sends numbered messages of every protocol on request. Returns how many receives rank 0 cancelled. */
    static int raceToCancel(Communicator world, int messages, boolean byFuture) {
        int[] counts = {1, 2_000, 20_000};
        int cancels = 0;
        for (int i = 0; i < messages; i++) {
            int count = counts[i % counts.length];
            if (world.rank() == 1) {
                world.receive(0, 1, zeros(1));
                world.send(0, 0, filled(count, i + 1));
                continue;
            }
            MemorySegment into = zeros(count);
            Request receive = world.receiveAsync(1, 0, into);
            CompletableFuture<Void> future = byFuture ? receive.toCompletableFuture() : null;
            world.send(1, 1, longs(0));
            var _ = receive.await(Duration.ofNanos(i % 7 == 0 ? 0 : 1L << (i % 18)));
            if (future != null ? future.cancel(false) : receive.cancel()) {
                cancels++;
                assertThatThrownBy(receive::await).isInstanceOf(CancellationException.class);
                MemorySegment second = zeros(count);
                world.receive(1, 0, second);
                assertThat(at(into, 0)).isZero();
                into = second;
            } else if (future != null) {
                future.join();
            } else {
                receive.await();
            }
            assertSame(into, filled(count, i + 1));
        }
        return cancels;
    }

    @Case(windows = false)
    void progressFinishesWhatHasArrived(Rig rig) {
        rig.run(world -> {
            Communicator part = world.split(0, 0);
            long before = world.statistics().bytesReceived();
            world.barrier();
            Request receive = world.receiveAsync(next(world), 0, zeros(STREAMED));
            Request send = world.sendAsync(next(world), 0, zeros(STREAMED));
            while (world.statistics().bytesReceived() < before + 8L * STREAMED) {
                part.progress();
            }
            Request.awaitAll(receive, send);
            part.close();
            assertThatIllegalStateException().isThrownBy(part::progress);
        });
    }

    @Case(windows = false, needs = OWN_JOB)
    void statisticsCountFramesBytesAndWaiting(Rig rig) {
        rig.run(world -> {
            Statistics before = world.statistics();
            world.barrier();
            if (world.rank() == 0) {
                world.send(1, 0, zeros(STREAMED));
                assertThat(world.receiveAsync(1, 0, zeros(1)).await(Duration.ofMillis(30)))
                        .isFalse();
            } else {
                world.receive(0, 0, zeros(STREAMED));
            }
            world.barrier();
            world.close();
            Statistics after = world.statistics();
            long data = 8L * STREAMED;
            long sent = after.bytesSent() - before.bytesSent();
            long received = after.bytesReceived() - before.bytesReceived();
            assertThat(world.rank() == 0 ? sent : received).isBetween(data, data + data / 4);
            assertThat(world.rank() == 0 ? received : sent).isBetween(1L, data / 4);
            assertThat(after.framesSent()).isGreaterThan(before.framesSent());
            assertThat(after.framesReceived()).isGreaterThan(before.framesReceived());
            assertThat(after.waited().minus(before.waited()).toMillis())
                    .isGreaterThanOrEqualTo(world.rank() == 0 ? 29 : 0);
        });
    }
}
