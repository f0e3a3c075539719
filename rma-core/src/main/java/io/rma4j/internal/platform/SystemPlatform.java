package io.rma4j.internal.platform;

import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Platform;
import io.rma4j.transport.Transport;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Real time and threads. A wait spins, then yields, then sleeps for a small share of the time that it has been idle.
 * Sleeps are timed, so a store to shared memory needs no doorbell, and costs no fence or system call.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding is the point: it is cheaper than sleeping.
public final class SystemPlatform implements Platform {
    private static final long SPIN_NANOS = 20_000;
    private static final long YIELD_NANOS = 2_000_000;
    private static final long LONGEST_SLEEP_NANOS = 4_000_000;
    private static final int SLEEP_SHARE = 32;
    private static final long STAND_BY_NANOS = 1_000_000;
    private static final long LONGEST_STAND_BY_NANOS = 8_000_000;
    private static final long TICK_NANOS = 50_000_000;

    /** How long the background thread stays awake after work, since requests come in bursts. */
    private static final long ALERT_NANOS = 200_000;

    /** A yield that takes this long has let another thread run. */
    private static final long SWITCH_NANOS = 2_500;

    /** How many yields in a row must find no taker before waiters spin again. */
    private static final int LONELY_YIELDS = 16;

    /** A yield that takes this long has met a thread that does not yield in turn. */
    private static final long SLICE_NANOS = 700_000;

    /** How long waiters nap instead of yielding, after two such yields. */
    private static final long NAPPING_NANOS = 20_000_000;

    private static final long NAP_NANOS = 10_000;
    private static final int YIELDS_PER_MOVE = 128;

    private final boolean crowded;
    private final AtomicBoolean blockedInTransport = new AtomicBoolean();

    /** Above zero while this rank seems to share its core, perhaps with the rank it waits for. Races are harmless. */
    private int sharing;

    private int sharedYields;
    private long napUntil = System.nanoTime();
    private long lostSliceAt = napUntil - 2 * NAPPING_NANOS;

    /** Makes the platform of a rank that shares its machine with {@code ranksHere} ranks, itself included. */
    public SystemPlatform(int ranksHere) {
        this.crowded = ranksHere > Runtime.getRuntime().availableProcessors();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public int spins() {
        return crowded || sharing > 0 ? 2 : 32;
    }

    @Override
    public void idle(long idleNanos, long limitNanos, Transport transport) {
        if (idleNanos < SPIN_NANOS && !crowded && sharing <= 0) {
            Thread.onSpinWait();
        } else if (idleNanos >= YIELD_NANOS) {
            sleep(Math.min(limitNanos, idleNanos / SLEEP_SHARE), transport);
        } else if (nanoTime() - napUntil < 0) {
            sleep(NAP_NANOS, transport);
        } else if (sharing == LONELY_YIELDS && !crowded && ++sharedYields % YIELDS_PER_MOVE == 0) {
            // Linux leaves two threads that yield to each other on one core for seconds, but wakes one on an idle core.
            LockSupport.parkNanos(NAP_NANOS);
        } else {
            yieldAndLearn();
        }
    }

    /** A thread that yields to a busy one loses a whole time slice, where one that wakes from a nap gets in at once. */
    private void yieldAndLearn() {
        long before = nanoTime();
        Thread.yield();
        long after = nanoTime();
        sharing = after - before > SWITCH_NANOS ? LONELY_YIELDS : Math.max(0, sharing - 1);
        if (after - before > SLICE_NANOS) {
            if (before - lostSliceAt < NAPPING_NANOS + SLICE_NANOS) {
                napUntil = after + NAPPING_NANOS;
                sharing = 0;
            }
            lostSliceAt = after;
        }
    }

    @Override
    public void pause() {
        Thread.yield();
    }

    @Override
    public boolean keepsWatch() {
        return true;
    }

    @Override
    public Runnable startProgress(Engine engine) {
        AtomicBoolean running = new AtomicBoolean(true);
        Thread thread = Thread.ofPlatform()
                .name("rma4j-progress-" + engine.rank())
                .daemon()
                .start(() -> serve(engine, running));
        return () -> {
            running.set(false);
            LockSupport.unpark(thread);
            Threads.join(thread);
        };
    }

    @Override
    public void execute(Runnable task) {
        Thread.ofVirtual().name("rma4j-callback").start(task);
    }

    private void serve(Engine engine, AtomicBoolean running) {
        int callerPolls = engine.callerPolls() - 1;
        long standBy = STAND_BY_NANOS;
        long lastTick = nanoTime();
        long lastMoved = lastTick;
        while (running.get()) {
            long now = nanoTime();
            if (now - lastTick >= TICK_NANOS) {
                lastTick = now;
                engine.requestTick();
            }
            if (callerPolls != engine.callerPolls()) {
                // Callers are polling. Waking less often disturbs them less.
                callerPolls = engine.callerPolls();
                var _ = Thread.interrupted();
                LockSupport.parkNanos(standBy);
                standBy = Math.min(2 * standBy, LONGEST_STAND_BY_NANOS);
            } else if (engine.serve()) {
                lastMoved = now;
                standBy = STAND_BY_NANOS;
            } else if (now - lastMoved < ALERT_NANOS) {
                Thread.yield();
            } else {
                sleep((now - lastMoved) / SLEEP_SHARE, engine.links().blocking());
            }
        }
    }

    private void sleep(long wanted, Transport transport) {
        long nanos = Math.min(wanted, LONGEST_SLEEP_NANOS);
        // With the flag set, neither way of sleeping would sleep.
        boolean interrupted = Thread.interrupted();
        boolean blocking = blockedInTransport.compareAndSet(false, true);
        try {
            if (!blocking || !transport.await(nanos)) {
                LockSupport.parkNanos(nanos);
            }
        } finally {
            if (blocking) {
                blockedInTransport.set(false);
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
