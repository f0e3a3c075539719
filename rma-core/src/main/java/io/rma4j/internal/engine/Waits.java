package io.rma4j.internal.engine;

import io.rma4j.transport.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The slow part of waiting: passing time without the lock, asking after late ranks, and telling who waits for what. */
final class Waits {
    private static final long LATE_NANOS = 10_000_000;
    private static final long ASK_AGAIN_NANOS = 1_000_000_000;

    /** One thread's wait. They are reused, since a wait over a network is slow often. */
    static final class Wait {
        private @Nullable Condition condition;
        private long argument;
        private long started;
        private long lastMoved;
        private long lateAfter;
        private long warnAfter;
    }

    private final int rank;
    private final Platform platform;
    private final SpinLock lock;
    private final Transport blocking;
    private final long warningNanos;
    private final List<Wait> current = new ArrayList<>();
    private final ArrayDeque<Wait> spare = new ArrayDeque<>(1);

    Waits(int rank, Platform platform, SpinLock lock, Transport blocking, long warningNanos) {
        this.rank = rank;
        this.platform = platform;
        this.lock = lock;
        this.blocking = blocking;
        this.warningNanos = warningNanos > 0 && platform.keepsWatch() ? warningNanos : Platform.FOREVER;
    }

    Wait begin(Condition condition, long argument) {
        Wait wait = spare.isEmpty() ? new Wait() : spare.removeLast();
        wait.condition = condition;
        wait.argument = argument;
        wait.started = platform.nanoTime();
        wait.lastMoved = wait.started;
        wait.lateAfter = LATE_NANOS;
        wait.warnAfter = warningNanos;
        current.add(wait);
        return wait;
    }

    void end(Wait wait) {
        wait.condition = null;
        current.remove(wait);
        spare.add(wait);
    }

    /** Rests between two bouts of polling. It is called with the lock, lets go of it, and takes it again. */
    void rest(Wait wait, Condition condition, boolean moved) {
        long now = platform.nanoTime();
        long waited = now - wait.started;
        if (moved) {
            wait.lastMoved = now;
        }
        if (waited >= wait.lateAfter) {
            wait.lateAfter = platform.keepsWatch() ? waited + ASK_AGAIN_NANOS : Platform.FOREVER;
            condition.whenLate(wait.argument);
            return;
        }
        String warning = null;
        if (waited >= wait.warnAfter) {
            wait.warnAfter = 2 * waited;
            warning = condition.describe(wait.argument);
        }
        boolean wanted = lock.isWanted();
        if (moved && !wanted && warning == null) {
            return;
        }
        lock.unlock();
        try {
            if (warning != null) {
                LoggerFactory.getLogger("io.rma4j")
                        .warn("rank {} has waited {} s for {}", rank, Math.round(waited / 1e8) / 10.0, warning);
            } else if (wanted) {
                platform.pause();
            }
            if (!moved) {
                long limit = wait.lateAfter == Platform.FOREVER ? Platform.FOREVER : wait.lateAfter - waited;
                platform.idle(now - wait.lastMoved, limit, blocking);
            }
        } finally {
            lock.lock();
        }
    }

    List<String> describe() {
        List<String> descriptions = new ArrayList<>();
        for (Wait wait : current) {
            if (wait.condition != null) {
                descriptions.add(wait.condition.describe(wait.argument));
            }
        }
        return descriptions;
    }
}
