package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.RankFailedException.Kind;
import io.rma4j.RmaException;
import io.rma4j.Window;
import io.rma4j.job.Job;
import io.rma4j.job.RunningJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A host program plays a rank, fails a job or interrupts it, and names it. */
class HostedJobsTest {
    private static final String TRANSPORTS = "io.rma4j.behaviour.Threads#chosen";

    @ParameterizedTest
    @MethodSource(TRANSPORTS)
    void theCallerPlaysRankZeroAndTheOthersServeItUntilItCloses(Threads threads) {
        RunningJob job = threads.job(3).set("rma.name", "played").start(world -> world.allocate(JAVA_LONG, 1));
        Window window = job.world().allocate(JAVA_LONG, 1);
        window.lock(2, LockMode.EXCLUSIVE);
        window.accumulateLong(2, 0, 5, Op.SUM);
        assertThat(window.getLong(2, 0)).isEqualTo(5);
        assertThat(threadsOf("played")).contains("rma4j-played-rank-1", "rma4j-played-progress-0");
        job.close();
        job.close();
        assertThat(threadsOf("played")).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(TRANSPORTS)
    void closingARunningJobThrowsTheFailureOfAnotherRank(Threads threads) {
        var boom = new IllegalStateException("boom");
        RunningJob job = threads.job(3).start(world -> {
            world.barrier();
            if (world.rank() == 2) {
                throw boom;
            }
        });
        assertFailed(
                catchThrowable(() -> {
                    job.world().barrier();
                    job.world().receive(2, 0, zeros(1));
                }),
                2,
                Kind.THREW);
        Throwable thrown = catchThrowable(job::close);
        assertFailed(thrown, 2, Kind.THREW);
        assertThat(thrown.getCause()).isSameAs(boom);
    }

    @Test
    void aRunningJobsTimeoutEndsTheCallersWait() {
        RunningJob job = Job.inJvm(2).timeout(Duration.ofMillis(300)).start(world -> world.receive(0, 4, zeros(1)));
        assertFailed(catchThrowable(() -> job.world().receive(1, 3, zeros(1))), -1, Kind.ABORTED);
        assertThatThrownBy(job::close)
                .isExactlyInstanceOf(RmaException.class)
                .hasMessageContaining("did not end within");
    }

    @ParameterizedTest
    @MethodSource(TRANSPORTS)
    void anyThreadCanFailTheJobAndEveryRankQuotesTheCause(Threads threads) {
        var cause = new Exception("the user pressed stop");
        Throwable[] seen = new Throwable[3];
        Throwable thrown = catchThrowable(() -> threads.job(3).run(world -> {
            if (world.rank() == 1) {
                var _ = Parallel.start(() -> {
                    world.fail(cause);
                    return true;
                });
            }
            seen[world.rank()] = catchThrowable(() -> world.receive(Communicator.ANY_SOURCE, 0, zeros(1)));
        }));
        assertFailed(thrown, 1, Kind.THREW);
        assertThat(thrown.getCause()).isSameAs(cause);
        assertThat(seen).allSatisfy(each -> {
            assertFailed(each, 1, Kind.THREW);
            assertThat(each).hasMessageContaining("the user pressed stop");
        });
    }

    @ParameterizedTest
    @MethodSource(TRANSPORTS)
    void anAbortHasItsKindAtEveryRank(Threads threads) {
        Throwable[] seen = new Throwable[3];
        assertFailed(
                catchThrowable(() -> threads.job(3)
                        .run(world -> seen[world.rank()] = catchThrowable(() -> {
                            if (world.rank() == 2) {
                                world.abort(3, "enough");
                            }
                            world.receive(2, 0, zeros(1));
                        }))),
                2,
                Kind.ABORTED);
        assertThat(seen).allSatisfy(each -> assertFailed(each, 2, Kind.ABORTED));
    }

    @ParameterizedTest
    @MethodSource(TRANSPORTS)
    void anInterruptOfAWaitingThreadFailsTheJobIfAskedAndIsKept(Threads threads) {
        var waiter = new CompletableFuture<Thread>();
        boolean[] kept = {false};
        Throwable thrown =
                catchThrowable(() -> threads.job(3).set("rma.interrupt", "fail").run(world -> {
                    if (world.rank() == 1) {
                        world.receive(0, 0, zeros(1));
                        waiter.get().interrupt();
                    } else if (world.rank() == 0) {
                        waiter.complete(Thread.currentThread());
                        world.send(1, 0, longs(0));
                    }
                    try {
                        world.receive(Communicator.ANY_SOURCE, 1, zeros(1));
                    } finally {
                        kept[0] |= world.rank() == 0 && Thread.currentThread().isInterrupted();
                    }
                }));
        assertFailed(thrown, 0, Kind.INTERRUPTED);
        assertThat(kept[0]).isTrue();
    }

    @Test
    void anInterruptOfTheCallerEndsRanksInsideAndOutsideTheLibrary() throws Exception {
        var caller = new CompletableFuture<Thread>();
        var started = new CountDownLatch(2);
        Future<Boolean> kept = Parallel.start(() -> {
            caller.complete(Thread.currentThread());
            assertFailed(
                    catchThrowable(() -> Job.inJvm(2)
                            .set("rma.interrupt", "fail")
                            .set("rma.name", "halted")
                            .run(world -> {
                                started.countDown();
                                if (world.rank() == 0) {
                                    new CountDownLatch(1).await();
                                }
                                world.barrier();
                            })),
                    0,
                    Kind.INTERRUPTED);
            return Thread.currentThread().isInterrupted();
        });
        started.await();
        caller.get().interrupt();
        assertThat(Parallel.result(kept)).isTrue();
        assertThat(threadsOf("halted")).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(TRANSPORTS)
    void ranksThatSleepAtOnceStillMeet(Threads threads) {
        threads.job(3).set("rma.idle", "sleep").run(world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                window.fence();
                for (int round = 0; round < 20; round++) {
                    window.accumulateLong(0, 0, world.allReduceLong(1, Op.SUM), Op.SUM);
                    window.fence();
                }
                assertThat(window.getLong(0, 0)).isEqualTo(20 * 3 * 3);
                window.fence();
            }
        });
    }

    @Test
    void theNameIsInTheFlightRecordersEvents(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("job.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("io.rma4j.Collective").withoutThreshold();
            recording.start();
            Job.inJvm(2).set("rma.name", "recorded").run(Communicator::barrier);
            recording.dump(file);
        }
        assertThat(RecordingFile.readAllEvents(file)).anyMatch(event -> "recorded".equals(event.getString("job")));
    }

    @ParameterizedTest
    @CsvSource({"rma.interrupt, yes", "rma.idle, yield", "rma.name, 'two\nlines'"})
    void aBadValueIsNamed(String key, String value) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Job.inJvm(2).set(key, value).start(Communicator::barrier))
                .withMessageContaining(key);
    }

    /** A negative rank stands for any. */
    private static void assertFailed(Throwable thrown, int rank, Kind kind) {
        assertThat(thrown).isInstanceOfSatisfying(RankFailedException.class, e -> {
            assertThat(e.kind()).as(e.toString()).isEqualTo(kind);
            assertThat(rank).as(e.toString()).isIn(-1, e.rank());
        });
    }

    private static List<String> threadsOf(String job) {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("rma4j-" + job + "-"))
                .toList();
    }
}
