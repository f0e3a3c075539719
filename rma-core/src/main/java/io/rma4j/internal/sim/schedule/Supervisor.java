package io.rma4j.internal.sim.schedule;

import io.rma4j.internal.sim.race.CallSite;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Watches a run from the thread that started it, in real time. It does nothing to a run whose ranks wait only in the
 * library, other than to see it end or deadlock. For any other, it keeps the turn moving, or gives up with a reason.
 */
public final class Supervisor {
    /** The run, as far as the supervisor needs to know it. It is asked only with the turn. */
    public interface Run {
        /** Returns whether all ranks have ended. */
        boolean isFinished();

        /** Hears that a thread has lost the turn in the user's code. */
        void preempted(SimThread thread);

        /** Has waiters look once more at what they wait for, when nothing else can happen. Returns false if none will. */
        boolean wakeWaiters();
    }

    /** Why watching ended. */
    public enum End {
        FINISHED,
        DEADLOCKED,
        /** The ranks only poll, or one neither blocks nor calls. */
        STALLED,
        TIMED_OUT,
        CRASHED
    }

    public static final Duration STALL_LIMIT = Duration.ofSeconds(30);

    /** How long threads outside the library get to come back, when nothing else can happen. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** How long a blocked thread keeps the turn. Shorter blocks, as for a lock or a file, leave the run repeatable. */
    private static final Duration BLOCKED_PATIENCE = Duration.ofMillis(500);

    private static final Duration SLEEPING_PATIENCE = Duration.ofSeconds(2);

    /** How long a thread may compute while others wait for the turn. It may be spinning on something that they do. */
    private static final Duration CONTENDED_PATIENCE = Duration.ofMillis(500);

    /** It replaces the longer limits when threads are expected to block, or when the run cannot repeat anyway. */
    private static final Duration SHORT_PATIENCE = Duration.ofMillis(20);

    private static final Duration SLOW_LOOK = Duration.ofMillis(10);
    private static final Duration QUICK_LOOK = Duration.ofNanos(200_000);

    private final Scheduler scheduler;
    private final OutsideThreads outside;
    private final Run run;
    private final Stopwatch sinceProgress = new Stopwatch();
    private final Stopwatch sinceCall = new Stopwatch();
    private final Stopwatch sinceRunning = new Stopwatch();
    private boolean hasTurn = true;
    private boolean interrupted;
    private long timesRunning;

    public Supervisor(Scheduler scheduler, Run run) {
        this.scheduler = scheduler;
        this.run = run;
        outside = scheduler.outside;
    }

    /** Lets the run go on until it ends, cannot, or has taken {@code timeout}. */
    public End watch(@Nullable Duration timeout) {
        Stopwatch total = new Stopwatch();
        while (true) {
            hasTurn = (hasTurn || regainTurn(false)) && !scheduler.dispatch();
            Duration stalled = sinceProgress.since(scheduler.progress());
            if (hasTurn && scheduler.crash() != null) {
                return End.CRASHED;
            }
            if (hasTurn && run.isFinished()) {
                return End.FINISHED;
            }
            if (hasTurn && run.wakeWaiters()) {
                continue;
            }
            if (hasTurn && isHopeless(stalled)) {
                return End.DEADLOCKED;
            }
            if (timeout != null && total.since(0).compareTo(timeout) > 0) {
                return End.TIMED_OUT;
            }
            if (timeout == null && stalled.compareTo(STALL_LIMIT) > 0) {
                return End.STALLED;
            }
            rest();
        }
    }

    /** Gets the turn back, and returns false if a thread will not give it up. */
    public boolean seizeTurn() {
        Stopwatch total = new Stopwatch();
        scheduler.recall(true);
        while (!hasTurn && total.since(0).compareTo(GRACE) < 0) {
            rest();
            hasTurn = regainTurn(true);
        }
        scheduler.recall(!hasTurn);
        return hasTurn;
    }

    /** Lets halted ranks unwind, for a bounded time. */
    public void drain() {
        outside.away().forEach(Thread::interrupt);
        scheduler.markRealTime();
        scheduler.forgetCrash();
        watch(GRACE);
    }

    public void restoreInterrupt() {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean isHopeless(Duration stalled) {
        if (outside.away().isEmpty() && !outside.hasUnseenChildren() && !outside.hasArrivals()) {
            return true;
        }
        return stalled.compareTo(GRACE) > 0
                && sinceCall.since(scheduler.calls()).compareTo(GRACE) > 0
                && outside.away().stream().map(Thread::getState).noneMatch(Supervisor::goesOn);
    }

    private static boolean goesOn(Thread.State state) {
        return state == Thread.State.RUNNABLE || state == Thread.State.TIMED_WAITING;
    }

    private boolean regainTurn(boolean urgently) {
        if (scheduler.supervisor.takeTurn()) {
            if (scheduler.wantsSettling()) {
                settle(false);
            }
            return true;
        }
        SimThread holder = scheduler.inUserCode();
        if (holder == null) {
            timesRunning++;
            return false;
        }
        if (urgently) {
            return scheduler.takeFrom(holder);
        }
        Thread thread = holder.javaThread();
        if (!hasOverstayed(thread) || !scheduler.takeFrom(holder)) {
            return false;
        }
        // A thread that joins another, or a request's future, is woken by the user's code, which is at a fixed point.
        if (!isBlocked(thread) || !(scheduler.expectsBlocking() || outside.hasChildren())) {
            scheduler.markRealTime();
        }
        if (!thread.isVirtual() && thread.getState() == Thread.State.TERMINATED) {
            awaitJoinersWoken(thread);
        }
        settle(true);
        run.preempted(holder);
        return true;
    }

    /**
     * A platform thread counts as ended just before it wakes those that join it, and holds its own monitor in between. The
     * program may hold that monitor too, so another thread takes it, and this one waits for a bounded time.
     */
    private void awaitJoinersWoken(Thread ended) {
        Thread taker = Thread.ofVirtual().inheritInheritableThreadLocals(false).start(() -> {
            synchronized (ended) {
                // Having got the monitor is all that matters.
            }
        });
        try {
            var _ = taker.join(BLOCKED_PATIENCE);
        } catch (InterruptedException _) {
            interrupted = true;
        }
    }

    private void settle(boolean waking) {
        interrupted |= outside.settle(waking && !scheduler.dependsOnRealTime());
        scheduler.admitArrivals();
    }

    private boolean hasOverstayed(Thread thread) {
        long calls = scheduler.calls();
        Duration inUserCode = sinceCall.since(calls);
        if (isBlocked(thread)) {
            Duration blocked = sinceRunning.since(calls + timesRunning);
            // While another thread runs, this one may only be waiting for a class or a stream that they both use.
            boolean forLong = isEager()
                    ? scheduler.dependsOnRealTime() || blocked.compareTo(SHORT_PATIENCE) > 0 || outside.isJvmAtRest()
                    : blocked.compareTo(BLOCKED_PATIENCE) > 0;
            // The library's own file calls wait for other threads, but never for other ranks.
            return forLong && !CallSite.isInLibrary(thread) && isBlocked(thread);
        }
        timesRunning++;
        if (outside.hasArrivals()) {
            return inUserCode.compareTo(scheduler.dependsOnRealTime() ? SHORT_PATIENCE : CONTENDED_PATIENCE) > 0;
        }
        return (isEager() || thread.getState() != Thread.State.RUNNABLE) && inUserCode.compareTo(SLEEPING_PATIENCE) > 0;
    }

    /** Returns whether a thread has ended or waits for another. A sleep has no blocker, and ends by itself. */
    private static boolean isBlocked(Thread thread) {
        return switch (thread.getState()) {
            case NEW, RUNNABLE -> false;
            case TIMED_WAITING -> LockSupport.getBlocker(thread) != null;
            case BLOCKED, WAITING, TERMINATED -> true;
        };
    }

    private boolean isEager() {
        return scheduler.dependsOnRealTime() || scheduler.expectsBlocking() || outside.hasChildren();
    }

    private void rest() {
        LockSupport.parkNanos(this, (isEager() ? QUICK_LOOK : SLOW_LOOK).toNanos());
        interrupted |= Thread.interrupted();
    }

    /** Measures for how long a count has been seen to stay the same. */
    private static final class Stopwatch {
        /** A longer gap between two looks is a debugger or a collector that stopped the supervisor too. */
        private static final long LONGEST_GAP_NANOS = 250_000_000;

        private long count;
        private long lastLook = System.nanoTime();
        private long nanos;

        Duration since(long current) {
            long now = System.nanoTime();
            nanos = current == count ? nanos + Math.min(now - lastLook, LONGEST_GAP_NANOS) : 0;
            count = current;
            lastLook = now;
            return Duration.ofNanos(nanos);
        }
    }
}
