package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.EpochException;
import io.rma4j.LockMode;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Of two threads that open epochs which exclude each other, one is refused, and the window stays usable. */
class CompetingEpochsTest {
    private static final int ROUNDS = 100_000;

    @Test
    void lockAndLockAllNeverBothSucceed() {
        Job.inJvm(1).timeout(Duration.ofSeconds(20)).run(world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                AtomicBoolean ended = new AtomicBoolean();
                var single = new FutureTask<>(() -> {
                    while (!ended.get()) {
                        if (opens(() -> window.lock(0, LockMode.EXCLUSIVE))) {
                            window.unlock(0);
                        }
                    }
                    return true;
                });
                new Thread(single).start();
                try {
                    for (int round = 0; round < ROUNDS; round++) {
                        if (opens(window::lockAll)) {
                            window.unlockAll();
                        }
                    }
                } finally {
                    ended.set(true);
                }
                assertThat(single.get()).isTrue();
                assertThat(window.tryLock(0, LockMode.EXCLUSIVE, Duration.ZERO)).isTrue();
            }
        });
    }

    private static boolean opens(Runnable call) {
        try {
            call.run();
            return true;
        } catch (EpochException refused) {
            return false;
        }
    }
}
