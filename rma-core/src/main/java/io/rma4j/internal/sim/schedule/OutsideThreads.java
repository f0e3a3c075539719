package io.rma4j.internal.sim.schedule;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * The threads that run, or may run, without the turn: those that a body has just made, and those that are <em>away</em>
 * because they blocked in the user's code. Each queues here at its next call.
 *
 * <p>Only the user's code can start or wake such a thread. So after each stretch of it the supervisor waits until all of
 * them have called, blocked or ended, and then admits the callers in a fixed order. That is what lets a seed repeat a
 * run with threads.
 */
final class OutsideThreads {
    /** How long a thread may compute without the turn before the run goes on without it. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** How long a thread that has ended or blocked gets to finish waking another. */
    private static final long WAKING_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** A new thread that waits for a moment, as for a class that another is loading, is not yet taken to be blocked. */
    private static final long STARTING_NANOS = TimeUnit.MILLISECONDS.toNanos(3);

    private static final long LOOK_NANOS = 20_000;

    /** No thread of this run has a lower id. */
    private final long firstId = Thread.ofVirtual().unstarted(() -> {}).threadId();

    // Whoever has the turn uses these.
    private final Set<SimThread> away = new LinkedHashSet<>();
    private int childrenSettled;
    private int childrenGivenUp;

    // Any thread uses these.
    private final Queue<SimThread> arrivals = new ConcurrentLinkedQueue<>();
    private final AtomicInteger children = new AtomicInteger();
    private final AtomicInteger unseenChildren = new AtomicInteger();

    void addChild() {
        unseenChildren.incrementAndGet();
        children.incrementAndGet();
    }

    /** Returns whether a body has made a thread. */
    boolean hasChildren() {
        return children.get() > 0;
    }

    /** Returns whether a thread that a body has made has not called the library, and so might yet. */
    boolean hasUnseenChildren() {
        return unseenChildren.get() > 0;
    }

    void arrive(SimThread thread, boolean firstCallOfChild) {
        arrivals.add(thread);
        if (firstCallOfChild) {
            unseenChildren.decrementAndGet();
        }
    }

    boolean hasArrivals() {
        return !arrivals.isEmpty();
    }

    void sendAway(SimThread thread) {
        thread.longRunning = false;
        thread.awaitsMonitor = thread.javaThread().getState() == Thread.State.BLOCKED;
        away.add(thread);
    }

    List<Thread> away() {
        return away.stream().map(SimThread::javaThread).filter(Thread::isAlive).toList();
    }

    /** Returns whether the user's code may have started or woken a thread. */
    boolean mayHaveMoved() {
        // In this order, since a thread joins the queue before it stops counting in the other two.
        return awaitsChildren() || !areAwayAtRest() || hasArrivals();
    }

    boolean isJvmAtRest() {
        return ThreadCensus.isAtRest(firstId);
    }

    /**
     * Waits, on the supervisor's thread, until no outside thread can run, and returns whether that was interrupted.
     *
     * @param waking whether the thread that had the turn has blocked or ended, and may be about to wake another
     */
    boolean settle(boolean waking) {
        boolean interrupted = false;
        long start = System.nanoTime();
        long lastBusy = start;
        for (long now = start; now - start < PATIENCE_NANOS; now = System.nanoTime()) {
            boolean census = awaitsChildren() || (waking && now - start < WAKING_NANOS);
            if (!areAwayAtRest() || (census && !isJvmAtRest()) || !areAwayAtRest()) {
                lastBusy = now;
            } else if (!awaitsChildren() || children.get() == childrenSettled || now - lastBusy > STARTING_NANOS) {
                childrenSettled = children.get();
                return interrupted;
            }
            LockSupport.parkNanos(this, LOOK_NANOS);
            interrupted |= Thread.interrupted();
        }
        away.forEach(thread -> thread.longRunning |= canRun(thread));
        childrenGivenUp = children.get();
        return interrupted;
    }

    /** Returns the threads that have called, in the order in which they were made. */
    List<SimThread> takeArrivals() {
        List<SimThread> arrived = new ArrayList<>();
        for (SimThread thread = arrivals.poll(); thread != null; thread = arrivals.poll()) {
            away.remove(thread);
            arrived.add(thread);
        }
        away.removeIf(thread -> !thread.javaThread().isAlive());
        arrived.sort(Comparator.comparingLong(thread -> thread.number));
        return arrived;
    }

    private boolean awaitsChildren() {
        return hasUnseenChildren() && children.get() > childrenGivenUp;
    }

    private boolean areAwayAtRest() {
        return away.isEmpty() || away.stream().noneMatch(OutsideThreads::canRun);
    }

    private static boolean canRun(SimThread thread) {
        // A thread that has been notified, as at the end of a join, counts as blocked until it has the monitor again.
        Thread.State state = thread.javaThread().getState();
        return !thread.longRunning
                && (state == Thread.State.RUNNABLE || (state == Thread.State.BLOCKED && !thread.awaitsMonitor));
    }
}
