package io.rma4j.internal.platform;

import static io.rma4j.internal.platform.SystemPlatform.FIRST_SLEEP_NANOS;
import static io.rma4j.internal.platform.SystemPlatform.LONGEST_SLEEP_NANOS;
import static io.rma4j.internal.platform.SystemPlatform.SLEEP_SHARE;
import static io.rma4j.internal.platform.SystemPlatform.SLICE_NANOS;

import io.rma4j.internal.engine.Engine;
import io.rma4j.transport.Transport;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that polls for a rank while no caller does. It blocks in the transport, so that an arriving frame wakes it.
 * While callers poll it stands by instead, since each frame would wake it for nothing, and looks at intervals whether
 * they still do. The intervals are short after it has had to answer for the rank, and grow while it is not needed.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding is the point: it is cheaper than sleeping.
final class ProgressThread implements Runnable {
    private static final long TICK_NANOS = 50_000_000;
    private static final long SHORT_STAND_BY_NANOS = 100_000;
    private static final long LONG_STAND_BY_NANOS = 2_000_000;
    private static final int SHORT_STAND_BYS = 8;

    /** How long it ignores further hand-overs after one that left it nothing to do, as the caller went on to wait. */
    private static final long UNHURRIED_NANOS = 20_000_000;

    /** How long it stays awake after work, since requests come in bursts. */
    private static final long ALERT_NANOS = 200_000;

    /** The same for a core that it takes from a computing thread. It spins, as a yield would lose a whole time slice. */
    private static final long SPIN_NANOS = 20_000;

    /** How long it takes its core for shared, after a yield has lost a time slice. */
    private static final long SHARED_CORE_NANOS = 1_000_000_000;

    /** With fewer cores than this, it expects to share one with the program whenever that computes. */
    private static final int MANY_CORES = 4;

    private final SystemPlatform platform;
    private final Engine engine;
    private final Transport transport;
    private final Thread thread;
    private final Thread program = Thread.currentThread();
    private final boolean hasFewCores;

    private volatile boolean stopping;
    private volatile boolean urgent;
    private volatile boolean blocked;

    private volatile long unhurriedUntil = System.nanoTime();

    private long lastTick = System.nanoTime();
    private long lastMoved = lastTick;
    private long lostSliceAt = lastTick - SHARED_CORE_NANOS;
    private int callerPolls = -1;

    /** The times that it has stood by since it was last needed. */
    private int standBys = SHORT_STAND_BYS;

    private boolean lookedTwice;

    ProgressThread(SystemPlatform platform, Engine engine) {
        this.platform = platform;
        this.engine = engine;
        this.transport = engine.links().blocking();
        this.hasFewCores = platform.crowded || Runtime.getRuntime().availableProcessors() < MANY_CORES;
        this.thread = new Thread(null, this, Threads.name(engine.name(), "progress", engine.rank()), 0, false);
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    void stop() {
        stopping = true;
        LockSupport.unpark(thread);
        transport.wakeUp();
        Threads.join(thread);
    }

    void handOver(boolean now) {
        if (now && !blocked && System.nanoTime() - unhurriedUntil < 0) {
            return;
        }
        if (now) {
            urgent = true;
        }
        if (!blocked) {
            LockSupport.unpark(thread);
        } else if (now) {
            transport.wakeUp();
        }
    }

    @Override
    public void run() {
        for (boolean failed = false; !stopping; ) {
            try {
                if (failed) {
                    // Memory may come back, and the other ranks may still have to be told.
                    LockSupport.parkNanos(LONGEST_SLEEP_NANOS);
                }
                failed = false;
                takeTurn();
            } catch (Error e) {
                engine.fault = engine.fault == null ? e : engine.fault;
                failed = true;
            }
        }
    }

    private void takeTurn() {
        long now = System.nanoTime();
        if (now - lastTick >= TICK_NANOS) {
            lastTick = now;
            engine.requestTick();
        }
        if (urgent) {
            urgent = false;
            unhurriedUntil = now + UNHURRIED_NANOS;
            standBys = 0;
            lastMoved = now;
        }
        long sent = engine.framesSent();
        if (engine.isRunning() && engine.hasLongWait()) {
            park(lastTick + TICK_NANOS - now);
        } else if (engine.isRunning() && (callerPolls != engine.callerPolls() || engine.isAttended())) {
            callerPolls = engine.callerPolls();
            standBy();
        } else if (engine.serve()) {
            lastMoved = System.nanoTime();
            unhurriedUntil = lastMoved;
            standBys = engine.framesSent() != sent ? 0 : standBys;
        } else if (platform.sleepsAtOnce || !stayAlert(now)) {
            sleep(now - lastMoved);
        }
    }

    private void standBy() {
        if (platform.sleepsAtOnce) {
            park(engine.isAttended() ? SystemPlatform.DEEP_SLEEP_NANOS : LONGEST_SLEEP_NANOS);
            return;
        }
        // A caller that is outside the library now may have left it for long, which a second look soon will show.
        lookedTwice = !lookedTwice && !engine.isAttended();
        if (lookedTwice || standBys < SHORT_STAND_BYS) {
            park(SHORT_STAND_BY_NANOS);
            standBys = Math.min(standBys + 1, SHORT_STAND_BYS);
        } else {
            park(LONG_STAND_BY_NANOS);
        }
    }

    /** Passes a moment without sleeping, or returns false if the last work is too long ago for that. */
    private boolean stayAlert(long now) {
        long idle = now - lastMoved;
        if (idle >= ALERT_NANOS) {
            return false;
        }
        if (now - lostSliceAt < SHARED_CORE_NANOS || (hasFewCores && program.getState() == Thread.State.RUNNABLE)) {
            Thread.onSpinWait();
            return idle < SPIN_NANOS && !platform.crowded;
        }
        Thread.yield();
        lostSliceAt = System.nanoTime() - now > SLICE_NANOS ? now : lostSliceAt;
        return true;
    }

    private void sleep(long idleNanos) {
        long share = platform.sleepsAtOnce ? Math.max(FIRST_SLEEP_NANOS, idleNanos) : idleNanos / SLEEP_SHARE;
        long timed = Math.min(share, LONGEST_SLEEP_NANOS);
        // Even with nothing to poll for, the sleep is limited: callers leave small writes in batches without a word.
        long nanos = engine.needsPolling() || engine.links().isMixed() ? timed : LONGEST_SLEEP_NANOS;
        boolean slept;
        blocked = true;
        try {
            slept = urgent || platform.block(nanos, transport);
        } finally {
            blocked = false;
        }
        if (!slept && !urgent) {
            park(timed);
        }
    }

    private static void park(long nanos) {
        // With the flag set, it would not park.
        var _ = Thread.interrupted();
        LockSupport.parkNanos(nanos);
    }
}
