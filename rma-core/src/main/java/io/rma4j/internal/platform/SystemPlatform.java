package io.rma4j.internal.platform;

import io.rma4j.Settings;
import io.rma4j.internal.config.Setting;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Platform;
import io.rma4j.transport.Transport;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Real time and threads. A wait spins, then yields, then sleeps for a small share of the time that it has been idle.
 * Sleeps are timed, so a store to shared memory needs no doorbell, and costs no fence or system call.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding is the point: it is cheaper than sleeping.
public final class SystemPlatform implements Platform {
    private static final long SPIN_NANOS = 20_000;
    private static final long YIELD_NANOS = 2_000_000;
    static final long LONGEST_SLEEP_NANOS = 4_000_000;
    static final int SLEEP_SHARE = 32;

    /** Transports cannot block for less. */
    static final long SHORTEST_BLOCK_NANOS = 1_000_000;

    /** With {@code rma.idle=sleep}, the first sleep of a wait. Each later one is as long as all before it. */
    static final long FIRST_SLEEP_NANOS = 100_000;

    /** With {@code rma.idle=sleep}, the longest sleep of a thread that something will wake. */
    static final long DEEP_SLEEP_NANOS = 16_000_000;

    /** A yield that takes this long has let another thread run. */
    private static final long SWITCH_NANOS = 2_500;

    /** How many yields in a row must find no taker before waiters spin again. */
    private static final int LONELY_YIELDS = 16;

    /** A yield that takes this long has met a thread that does not yield in turn. */
    static final long SLICE_NANOS = 700_000;

    /** How long waiters nap instead of yielding, after two such yields. */
    private static final long NAPPING_NANOS = 20_000_000;

    private static final long NAP_NANOS = 10_000;
    private static final int YIELDS_PER_MOVE = 128;

    final boolean crowded;
    final boolean sleepsAtOnce;

    private final AtomicBoolean blockedInTransport = new AtomicBoolean();
    private final AtomicInteger sleepers = new AtomicInteger();
    private @Nullable ProgressThread background;

    /** Whether all that other ranks do to this one arrives as frames, which end a wait in the transport. */
    private boolean onlyFrames;

    private String callbackName = "";

    /** Above zero while this rank seems to share its core, perhaps with the rank it waits for. Races are harmless. */
    private int sharing;

    private int sharedYields;
    private long napUntil = System.nanoTime();
    private long lostSliceAt = napUntil - 2 * NAPPING_NANOS;

    /**
     * Makes one rank's platform.
     *
     * @param crowded whether the ranks of this machine outnumber the cores that they may use
     */
    public SystemPlatform(boolean crowded, Settings settings) {
        this.crowded = crowded;
        this.sleepsAtOnce = Setting.IDLE.is("sleep", settings);
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public int spins() {
        return crowded || sleepsAtOnce || sharing > 0 ? 2 : Integer.MAX_VALUE;
    }

    @Override
    public void idle(long idleNanos, long limitNanos, Transport transport) {
        if (sleepsAtOnce) {
            sleepFor(Math.max(FIRST_SLEEP_NANOS, idleNanos), limitNanos, transport);
        } else if (idleNanos < SPIN_NANOS && !crowded && sharing <= 0) {
            Thread.onSpinWait();
        } else if (idleNanos >= YIELD_NANOS) {
            sleepFor(idleNanos / SLEEP_SHARE, limitNanos, transport);
        } else if (nanoTime() - napUntil < 0) {
            sleepFor(NAP_NANOS, limitNanos, transport);
        } else if (sharing == LONELY_YIELDS && !crowded && ++sharedYields % YIELDS_PER_MOVE == 0) {
            // Linux leaves two threads that yield to each other on one core for seconds, but wakes one on an idle core.
            LockSupport.parkNanos(NAP_NANOS);
        } else {
            yieldAndLearn();
        }
    }

    @Override
    public void idleUntilFrame(long idleNanos, long limitNanos, Transport transport) {
        if (!sleepsAtOnce || !block(Math.min(limitNanos, DEEP_SLEEP_NANOS), transport)) {
            idle(idleNanos, limitNanos, transport);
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
    public void park(long limitNanos) {
        boolean interrupted = clearInterrupt();
        try {
            // Clearing may have used up a real unpark too.
            LockSupport.parkNanos(interrupted ? Math.min(limitNanos, LONGEST_SLEEP_NANOS) : limitNanos);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public void unpark(Thread thread) {
        LockSupport.unpark(thread);
    }

    @Override
    public void handOver(boolean urgent) {
        if (background != null) {
            background.handOver(urgent);
        }
    }

    @Override
    public Runnable startProgress(Engine engine) {
        onlyFrames = !engine.links().isMixed() && !engine.links().sharesMemory();
        callbackName = Threads.name(engine.name(), "callback", engine.rank());
        ProgressThread thread = new ProgressThread(this, engine);
        background = thread;
        thread.start();
        return new Runnable() {
            @Override
            public void run() {
                thread.stop();
            }
        };
    }

    @Override
    public void execute(Runnable task) {
        Thread.ofVirtual().name(callbackName).start(task);
    }

    private void sleepFor(long wanted, long limitNanos, Transport transport) {
        // However many threads sleep, they wake about as often together as one does alone.
        int count = sleepers.incrementAndGet();
        try {
            long blockNanos = onlyFrames && count == 1 ? Math.max(wanted, SHORTEST_BLOCK_NANOS) : wanted;
            if (!block(Math.min(blockNanos, Math.min(limitNanos, LONGEST_SLEEP_NANOS)), transport)) {
                park(Math.min(wanted, Math.min(limitNanos, LONGEST_SLEEP_NANOS * count)));
            }
        } finally {
            sleepers.decrementAndGet();
        }
    }

    /** Waits for input, or returns false at once if the transport cannot do that, or another thread is doing it. */
    boolean block(long nanos, Transport transport) {
        if (!blockedInTransport.compareAndSet(false, true)) {
            return false;
        }
        boolean interrupted = false;
        try {
            interrupted = clearInterrupt();
            return transport.await(nanos);
        } finally {
            blockedInTransport.set(false);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Returns whether the thread was interrupted. Neither the flag nor the permit that came with it would let it sleep. */
    private static boolean clearInterrupt() {
        boolean interrupted = Thread.interrupted();
        if (interrupted) {
            LockSupport.parkNanos(1);
        }
        return interrupted;
    }
}
