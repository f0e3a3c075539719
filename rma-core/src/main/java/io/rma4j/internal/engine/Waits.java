package io.rma4j.internal.engine;

import io.rma4j.RankFailedException.Kind;
import io.rma4j.Settings;
import io.rma4j.internal.config.Setting;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Waiting, in bouts of polling with the lock and rests without it. It also asks after late ranks, and tells who waits for
 * what. One polling thread is enough for a rank. So where several threads wait for requests, the others park until theirs
 * is finished.
 */
final class Waits {
    private static final long LATE_NANOS = 10_000_000;
    /** With {@code rma.idle=sleep}, long waits are the rule, and asking after each would double what they cost. */
    private static final long SLEEPING_LATE_NANOS = 50_000_000;

    private static final long ASK_AGAIN_NANOS = 1_000_000_000;

    /** A wait this long can afford a system call at its end, to unpark its own thread or the background thread. */
    private static final long LONG_NANOS = 2_000_000;

    /** With more threads polling than this, a thread parks at once. */
    private static final int MOST_POLLING = 4;

    /** The longest that a waiter polls without a rest. */
    private static final long BOUT_NANOS = 16_000;

    /** A waiter reads the clock once in this many polls, so that it delays no reply. */
    private static final int POLLS_PER_CLOCK = 8;

    private static final long NOT_IDLE = -1;

    // What follows a turn of a bout.
    private static final int POLL = 0;
    private static final int REST = 1;
    private static final int RETURN = 2;

    /** One thread's wait. They are reused, since a wait over a network is slow often. */
    static final class Wait {
        private @Nullable Condition condition;
        private @Nullable Thread parked;
        private int index;
        private long argument;
        private long started;
        private long counted;

        private long lastMoved;
        private long lateAfter;
        private long warnAfter;
        private boolean isLong;
    }

    /** The time that callers have waited, in all. */
    long waitedNanos;

    /** The number of threads that have waited a long time, and are polling. Others may read it without the lock. */
    volatile int longWaits;

    private final Engine engine;
    private final Platform platform;

    /** With {@code rma.idle=sleep} no wait counts as long, since waking a thread after each would cost too much. */
    private final boolean sleeps;

    private final long lateNanos;
    private final long warningNanos;
    private final boolean failsOnInterrupt;

    /** The first {@link #count} are in use. */
    private final List<Wait> waits = new ArrayList<>();

    private int count;
    private int parkedCount;

    // The present bout. Its thread keeps the lock throughout, so there is only one.
    private int polls;
    private int mostPolls;
    private boolean moved;
    private long boutStarted;
    private long boutNanos;

    Waits(Engine engine, Settings settings) {
        this.engine = engine;
        this.platform = engine.platform();
        long warning =
                settings.duration(Setting.WAIT_WARNING.key()).orElseThrow().toNanos();
        this.warningNanos = warning > 0 && platform.keepsWatch() ? warning : Platform.FOREVER;
        this.sleeps = Setting.IDLE.is("sleep", settings);
        this.lateNanos = sleeps ? SLEEPING_LATE_NANOS : LATE_NANOS;
        this.failsOnInterrupt = Setting.INTERRUPT.is("fail", settings);
    }

    /**
     * Polls until a condition holds, or returns false after {@code limit}. The loop holds little but calls, since the JIT
     * compiles a hot loop several times over.
     */
    boolean await(Condition condition, long argument, @Nullable Context unlessClosed, long limit) {
        assert engine.held != 0
                : "rank " + engine.rank() + " waits without the lock for " + condition.describe(argument);
        Wait wait = null;
        beginBout(limit > 0 ? platform.spins() : 1);
        try {
            for (int next; (next = turn(condition, argument, unlessClosed)) != RETURN; ) {
                if (next == REST) {
                    wait = wait != null ? wait : begin(condition, argument);
                    if (!rest(wait, condition, limit)) {
                        return false;
                    }
                }
            }
            return true;
        } catch (IllegalStateException e) {
            // A condition may read memory that another thread has released on leaving a failed job.
            throw engine.ending.isStopped() ? engine.endedError() : e;
        } finally {
            if (wait != null) {
                end(wait);
            } else {
                waitedNanos += boutNanos;
            }
        }
    }

    private void beginBout(int length) {
        polls = 0;
        mostPolls = length;
        moved = false;
        boutNanos = 0;
    }

    /** Looks at the condition, and polls once unless that holds or the bout is over. */
    private int turn(Condition condition, long argument, @Nullable Context unlessClosed) {
        if (condition.isMet(argument)) {
            return RETURN;
        }
        if (unlessClosed != null) {
            unlessClosed.checkOpen();
        }
        engine.checkRunning();
        if (failsOnInterrupt && Thread.currentThread().isInterrupted()) {
            String reason = "rank " + engine.rank() + " was interrupted while it waited (rma.interrupt=fail)";
            throw engine.failLocked(new Failure(engine.rank(), Kind.INTERRUPTED, reason, new InterruptedException()));
        }
        if (polls % POLLS_PER_CLOCK == POLLS_PER_CLOCK - 1) {
            long now = platform.nanoTime();
            boutStarted = polls < POLLS_PER_CLOCK ? now : boutStarted;
            boutNanos = now - boutStarted;
        }
        if (polls >= mostPolls || boutNanos >= BOUT_NANOS || (polls > 0 && engine.isWanted())) {
            return REST;
        }
        polls++;
        if (engine.pollForCaller()) {
            moved = true;
        } else {
            // Loads of a line that another core is about to write would delay that write.
            Thread.onSpinWait();
        }
        return POLL;
    }

    /** Begins the slow part of a wait, after its first bout. */
    private Wait begin(Condition condition, long argument) {
        engine.reserveStack();
        if (count == waits.size()) {
            waits.add(new Wait());
        }
        Wait wait = waits.get(count);
        wait.index = count++;
        wait.condition = condition;
        wait.argument = argument;
        wait.started = platform.nanoTime() - boutNanos;
        wait.counted = wait.started;
        wait.lastMoved = wait.started;
        wait.lateAfter = lateNanos;
        wait.warnAfter = warningNanos;
        return wait;
    }

    private void end(Wait wait) {
        waitedNanos += platform.nanoTime() - wait.counted;
        Wait last = waits.get(count - 1);
        waits.set(wait.index, last);
        waits.set(count - 1, wait);
        last.index = wait.index;
        count--;
        wait.condition = null;
        boolean wasLong = wait.isLong;
        setLong(wait, false);
        if ((wasLong && longWaits == 0) || (parkedCount > 0 && polling() == 0)) {
            platform.handOver(false);
        }
    }

    /**
     * Rests between two bouts of polling. It is called with the lock, lets go of it, and takes it again.
     *
     * @return false at once if the wait has lasted for {@code limit}
     */
    private boolean rest(Wait wait, Condition condition, long limit) {
        boolean fruitful = moved;
        long now = platform.nanoTime();
        long waited = now - wait.started;
        waitedNanos += now - wait.counted;
        wait.counted = now;
        if (waited >= limit) {
            return false;
        }
        if (fruitful) {
            wait.lastMoved = now;
        }
        if (waited >= wait.lateAfter) {
            wait.lateAfter = platform.keepsWatch() ? waited + ASK_AGAIN_NANOS : Platform.FOREVER;
            condition.whenLate(wait.argument);
            beginBout(1);
            return true;
        }
        boolean parks = polling() > (waited < LONG_NANOS ? MOST_POLLING : 1) && mayPark(wait, condition);
        setLong(wait, waited >= LONG_NANOS && !parks && !sleeps);
        String warning = null;
        if (waited >= wait.warnAfter) {
            wait.warnAfter = 2 * waited;
            warning = "rank " + engine.rank() + " has waited " + Math.round(waited / 1e8) / 10.0 + " s for "
                    + condition.describe(wait.argument);
        }
        if (parks || !fruitful || engine.isWanted() || warning != null) {
            // A request needs to ask only once, so a parked thread need not wake to ask again.
            long next = Math.min(limit, parks && waited >= lateNanos ? wait.warnAfter : wait.lateAfter);
            boolean needsFrame = count == 1
                    && condition instanceof Completion request
                    && request.allowsParking()
                    && !engine.needsPolling()
                    && !engine.links().isMixed();
            long idle = fruitful ? NOT_IDLE : now - wait.lastMoved;
            try {
                passTime(warning, parks, needsFrame, idle, next == Platform.FOREVER ? next : next - waited);
            } finally {
                parkedCount -= parks ? 1 : 0;
                wait.parked = null;
            }
        }
        // After a fruitless bout, one poll between rests is enough.
        beginBout(fruitful && limit > 0 ? platform.spins() : 1);
        return true;
    }

    int polling() {
        return count - parkedCount;
    }

    /** Ends the parking of every thread, without allocating. */
    void unparkAll() {
        for (int i = 0; i < count; i++) {
            Thread thread = waits.get(i).parked;
            if (thread != null) {
                platform.unpark(thread);
            }
        }
    }

    List<String> describe() {
        List<String> descriptions = new ArrayList<>();
        for (Wait wait : waits) {
            if (wait.condition != null) {
                descriptions.add(wait.condition.describe(wait.argument));
            }
        }
        return descriptions;
    }

    private boolean mayPark(Wait wait, Condition condition) {
        Thread thread = Thread.currentThread();
        if (platform.keepsWatch() && condition instanceof Completion request && request.willUnpark(thread)) {
            wait.parked = thread;
            parkedCount++;
        }
        return wait.parked != null;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the lock writes it.
    private void setLong(Wait wait, boolean isLong) {
        if (wait.isLong != isLong) {
            wait.isLong = isLong;
            longWaits = longWaits + (isLong ? 1 : -1);
        }
    }

    /** Lets another thread have the lock for a moment. */
    void letOthersIn() {
        engine.reserveStack();
        passTime(null, false, false, NOT_IDLE, 0);
    }

    /** Passes time without the lock, in a wait that is no caller's own. */
    void idle(long idleNanos, long limitNanos) {
        engine.reserveStack();
        passTime(null, false, false, idleNanos, limitNanos);
    }

    private void passTime(@Nullable String warning, boolean parks, boolean needsFrame, long idleNanos, long limit) {
        boolean wanted = engine.isWanted();
        engine.held = 0;
        try {
            if (warning != null) {
                engine.logger().warn(engine.named(warning));
            }
            if (parks) {
                platform.park(limit);
                return;
            }
            if (wanted) {
                platform.pause();
            }
            if (idleNanos != NOT_IDLE && needsFrame) {
                platform.idleUntilFrame(idleNanos, limit, engine.links().blocking());
            } else if (idleNanos != NOT_IDLE) {
                platform.idle(idleNanos, limit, engine.links().blocking());
            }
        } finally {
            engine.retake();
        }
    }
}
