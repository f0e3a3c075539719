package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.rma4j.RankFailedException;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Finding a cycle of waits takes seconds, so this runs on one transport only. */
class FreeWaitTest {
    @Test
    void anAssertionBeforeAFreeIsReportedThoughTheOthersWaitInABarrier() {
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
