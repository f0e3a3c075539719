package io.rma4j.behaviour;

import static io.rma4j.Communicator.ANY_SOURCE;
import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Request;
import io.rma4j.RmaException;
import io.rma4j.Window;
import io.rma4j.job.InJvm;
import io.rma4j.job.Job;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Nothing hangs on a failure: whoever waits on the failed rank throws, and names it. */
class FailuresTest {
    private static final int VICTIM = 1;

    @Case(ranks = 3, needs = OWN_JOB)
    void everyWaitOnAWindowThrows(Rig rig) {
        assertSurvivorsThrow(rig, (_, window) -> window.fence());
        assertSurvivorsThrow(rig, (_, window) -> window.free());
        assertSurvivorsThrow(rig, (_, window) -> window.lock(0, SHARED));
        assertSurvivorsThrow(rig, (_, window) -> window.awaitLong(0, seen -> seen != 0));
        assertSurvivorsThrow(rig, (_, window) -> {
            window.post(VICTIM);
            window.await();
        });
        assertSurvivorsThrow(rig, (_, window) -> {
            window.start(VICTIM);
            window.getLong(VICTIM, 0);
            window.complete();
        });
    }

    @Case(ranks = 3, windows = false, needs = OWN_JOB)
    void everyWaitOnACommunicatorThrows(Rig rig) {
        assertSurvivorsThrow(rig, (world, _) -> world.barrier());
        assertSurvivorsThrow(rig, (world, _) -> world.allReduce(JAVA_LONG, zeros(STREAMED), zeros(STREAMED), Op.SUM));
        assertSurvivorsThrow(rig, (world, _) -> world.split(0, 0));
        assertSurvivorsThrow(rig, (world, _) -> world.allocate(JAVA_LONG, 1));
        assertSurvivorsThrow(rig, (world, _) -> world.send(VICTIM, 0, zeros(STREAMED)));
        assertSurvivorsThrow(rig, (world, _) -> world.receive(ANY_SOURCE, 0, NOTHING));
        assertSurvivorsThrow(rig, (world, _) -> world.probe(VICTIM, 0));
        assertSurvivorsThrow(rig, (world, _) -> Request.awaitAny(world.receiveAsync(VICTIM, 0, NOTHING)));
        assertSurvivorsThrow(rig, (world, _) -> world.close());
    }

    @Case(ranks = 8, needs = OWN_JOB)
    void newsOfAFailureReachesRanksThatNeverMetTheVictim(Rig rig) {
        assertSurvivorsThrow(rig, (_, window) -> window.fence());
    }

    @Case(
            windows = false,
            needs = {REAL_THREADS, OWN_JOB})
    void aFutureFailsWithItsRank(Rig rig) {
        assertSurvivorsThrow(rig, (world, _) -> {
            try {
                Parallel.result(world.receiveAsync(VICTIM, 0, NOTHING).toCompletableFuture());
            } catch (ExecutionException e) {
                throw (Exception) e.getCause();
            }
        });
    }

    /** The victim throws while it holds rank 0's lock, and without closing its window. */
    private static void assertSurvivorsThrow(Rig rig, Rig.WindowBody wait) {
        var original = new IOException("the victim's own failure");
        var blamed = new ConcurrentHashMap<Integer, Integer>();
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> rig.run(world -> {
                    try {
                        Window window = rig.window(world, JAVA_LONG, 1);
                        if (world.rank() == VICTIM) {
                            window.lock(0, EXCLUSIVE);
                            world.barrier();
                            rig.pause(world, 5);
                            throw original;
                        }
                        world.barrier();
                        wait.accept(world, window);
                    } catch (RankFailedException e) {
                        blamed.put(world.rank(), e.rank());
                        throw e;
                    }
                }))
                .satisfies(e -> assertBlames(e, original));
        assertThat(blamed.values()).hasSize(rig.ranks() - 1).containsOnly(VICTIM);
    }

    private static void assertBlames(RankFailedException e, Throwable original) {
        assertThat(e.rank()).isEqualTo(VICTIM);
        assertThat(e.getCause()).isSameAs(original);
    }

    @Case(ranks = 3, needs = OWN_JOB)
    void errorsFromClosingNeverDisplaceTheOriginalCause(Rig rig) {
        var original = new AssertionError("the victim's own failure");
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> rig.run(world -> {
                    try (Window window = rig.window(world, JAVA_LONG, 1)) {
                        window.fence();
                        if (world.rank() == VICTIM) {
                            throw original;
                        }
                        window.fence();
                    } finally {
                        // The others see the close, and throw, well before the original exception leaves its rank.
                        rig.pause(world, world.rank() == VICTIM ? 30 : 0);
                    }
                }))
                .satisfies(e -> assertBlames(e, original));
    }

    @Case(windows = false, needs = OWN_JOB)
    void aFailureThatOthersIgnoreStillFailsTheJob(Rig rig) {
        var original = new IllegalStateException("the victim's own failure");
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> rig.run(world -> {
                    if (world.rank() == VICTIM) {
                        throw original;
                    }
                    assertThatThrownBy(world::barrier).isInstanceOf(RankFailedException.class);
                }))
                .satisfies(e -> assertBlames(e, original));
    }

    @Case(windows = false, needs = OWN_JOB)
    void accessToMemoryWhoseArenaWasClosedFailsTheJobNamingItsOwner(Rig rig) {
        List<Consumer<Window>> accesses = List.of(
                window -> window.putLong(VICTIM, 0, 1),
                window -> window.getLong(VICTIM, 0),
                window -> window.get(VICTIM, 0, zeros(STREAMED)),
                window -> window.accumulate(VICTIM, 0, zeros(STREAMED), Op.SUM));
        for (Consumer<Window> access : accesses) {
            assertThatExceptionOfType(RankFailedException.class)
                    .isThrownBy(() -> rig.run(world -> {
                        @SuppressWarnings("MustBeClosedChecker") // When it closes is what is tested.
                        Arena arena = world.rank() == VICTIM ? Arena.ofShared() : Arena.ofAuto();
                        Window window = world.expose(JAVA_LONG, arena.allocate(JAVA_LONG, STREAMED));
                        if (world.rank() == VICTIM) {
                            arena.close();
                        }
                        world.barrier();
                        if (world.rank() != VICTIM) {
                            window.lock(VICTIM, SHARED);
                            access.accept(window);
                            window.unlock(VICTIM);
                        }
                        world.barrier();
                    }))
                    .satisfies(e -> assertThat(e.rank()).isEqualTo(VICTIM));
        }
    }

    @Case(ranks = 3, windows = false, needs = OWN_JOB)
    void abortFailsAJobOfThreadsAndSparesTheJvm(Rig rig) {
        assertThatExceptionOfType(RmaException.class)
                .isThrownBy(() -> rig.run(world -> {
                    if (world.rank() == VICTIM) {
                        world.abort(7, "out of patience");
                    }
                    world.barrier();
                }))
                .withMessageContaining("out of patience");
    }

    @Test
    void aTimeoutSaysWhatEachRankWaitsFor() {
        InJvm job = Job.inJvm(3).timeout(Duration.ofSeconds(2));
        assertThatExceptionOfType(RmaException.class)
                .isThrownBy(() -> job.run(world -> {
                    Window window = world.allocate(JAVA_LONG, 1);
                    switch (world.rank()) {
                        case 0 -> window.fence();
                        case 1 -> world.receive(0, 5, NOTHING);
                        default -> world.barrier();
                    }
                }))
                .withMessageContainingAll("rank 0", "fence", "rank 1", "tag 5", "rank 2", "barrier");
    }
}
