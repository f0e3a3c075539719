package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.rma4j.RankFailedException;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Finding a cycle of waits takes seconds, so this runs on one transport only. */
class FreeWaitTest {
    @Test
    void anAssertionBeforeAFreeIsReportedThoughTheOthersWaitInABarrier() {
        assertReported();
    }

    /** Ranks say every second that they still wait, and here a token takes longer than that to go round. */
    @Test
    void itIsReportedAlsoWhereInspectingTheThreadsIsSlow() throws InterruptedException {
        CompletableFuture<Void> over = new CompletableFuture<>();
        Thread slowToInspect = new Thread(over::join) {
            @Override
            public State getState() {
                LockSupport.parkNanos(Duration.ofMillis(1100).toNanos());
                return super.getState();
            }
        };
        slowToInspect.setDaemon(true);
        slowToInspect.start();
        try {
            assertReported();
        } finally {
            over.complete(null);
            slowToInspect.join();
        }
    }

    private static void assertReported() {
        AssertionError failure = new AssertionError("rank 0's own check");
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> Job.inJvm(2).timeout(Duration.ofMinutes(1)).run(world -> {
                    Window window = world.allocate(JAVA_LONG, 1);
                    try {
                        window.fence();
                        if (world.rank() == 0) {
                            throw failure;
                        }
                        world.barrier();
                    } finally {
                        window.free();
                    }
                }))
                .havingCause()
                .isSameAs(failure);
    }
}
