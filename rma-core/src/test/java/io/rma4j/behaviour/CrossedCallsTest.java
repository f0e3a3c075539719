package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RmaException;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Ranks that wait for one another in collectives of different communicators or windows. */
class CrossedCallsTest {
    @Test
    void everyRankGetsAnErrorThatNamesBothCalls() {
        everyRankGetsItOnEveryTransport(new Rig(new Threads("local"), Memory.ALLOCATE, 10, Map.of()));
    }

    /** Finding out takes two seconds, so each pair of calls is tried by its own ranks, all at once. */
    @Tag("large")
    @Case(
            ranks = 10,
            windows = false,
            needs = {OWN_JOB, REAL_THREADS})
    void everyRankGetsItOnEveryTransport(Rig rig) {
        rig.run(world -> {
            int team = Math.min(world.rank() / 2, 3);
            try (Communicator one = world.split(team, 0);
                    Communicator other = one.split(0, 0);
                    Window window = one.allocate(JAVA_LONG, 1)) {
                // By then the other communicator's barriers go through shared memory, where there is any.
                for (int i = 0; i < 20; i++) {
                    other.barrier();
                }
                switch (team) {
                    case 0 -> cross(one, "fence", window::fence, "barrier", other::barrier);
                    case 1 ->
                        cross(
                                one,
                                "broadcast",
                                () -> one.broadcast(0, zeros(STREAMED)),
                                "split",
                                () -> other.split(0, 0));
                    case 2 ->
                        cross(one, "barrierAsync", () -> one.barrierAsync().await(), "fence", window::fence);
                    default ->
                        cross(
                                one,
                                "fence",
                                window::fence,
                                "allReduce",
                                () -> one.allReduce(new long[STREAMED], Op.SUM));
                }
                // A rank that closed sooner would give those that have yet to hear another error.
                world.barrier();
            }
        });
    }

    private static void cross(Communicator team, String first, Runnable atRankZero, String second, Runnable elsewhere) {
        assertThatThrownBy((team.rank() == 0 ? atRankZero : elsewhere)::run)
                .isInstanceOf(RmaException.class)
                .hasMessageContainingAll(" in " + first, " in " + second);
    }

    @Test
    void aRankWhoseOtherThreadMakesTheMissingCallIsNotFailed() {
        Job.inJvm(2).timeout(Duration.ofMinutes(1)).run(world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                if (world.rank() == 0) {
                    var late = new FutureTask<>(() -> {
                        // The lateness is what is tested: it is longer than finding a cycle takes.
                        Thread.sleep(Duration.ofMillis(3300));
                        return world.allReduceLong(1, Op.SUM);
                    });
                    new Thread(late).start();
                    window.fence();
                    assertThat(late.get()).isEqualTo(2);
                } else {
                    assertThat(world.allReduceLong(1, Op.SUM)).isEqualTo(2);
                    window.fence();
                }
            }
        });
    }
}
