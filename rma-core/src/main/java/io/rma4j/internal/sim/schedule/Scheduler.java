package io.rma4j.internal.sim.schedule;

import io.rma4j.internal.engine.Platform;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps virtual time, and passes the one turn among threads. Whoever has the turn owns all of the simulator's state.
 *
 * <p>A thread that gives up the turn runs events itself until some thread is ready, and hands over to that one. When
 * there is none, or the run is being stopped, the turn goes to the {@link Supervisor}.
 *
 * <p>A thread keeps the turn while it runs the user's code. If it blocks there, the supervisor takes the turn away, and
 * it becomes one of the {@link OutsideThreads}.
 */
public final class Scheduler {
    private record Event(long time, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
        }
    }

    final SimThread supervisor = new SimThread(SimThread.NO_RANK, 0).bind(Thread.currentThread());
    final OutsideThreads outside = new OutsideThreads();

    private final Queue<Event> events = new PriorityQueue<>();
    private final Deque<SimThread> ready = new ArrayDeque<>();
    private SimThread running = supervisor;
    private long eventsMade;
    private boolean wantsSettling;

    // Threads that do not have the turn use these too.
    private final Set<SimThread> threads = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable SimThread> inUserCode = new AtomicReference<>();
    private final AtomicLong threadsMade = new AtomicLong();
    private final AtomicLong calls = new AtomicLong();
    private final AtomicLong progress = new AtomicLong();
    private volatile long now;
    private volatile boolean expectsBlocking;
    private volatile boolean realTime;
    private volatile boolean recalled;
    private volatile boolean ended;
    private volatile @Nullable Throwable crash;

    /** Null on threads that have nothing to do with the run. The JDK shows it each thread that one of the run's makes. */
    @SuppressWarnings("ThreadLocalUsage") // One for each run, and its values do not keep the run from being collected.
    private final ThreadLocal<@Nullable SimThread> current = new InheritableThreadLocal<@Nullable SimThread>() {
        @Override
        protected @Nullable SimThread childValue(@Nullable SimThread parent) {
            if (parent == null || ended || !ThreadCensus.isProgramMakingThread()) {
                return null;
            }
            outside.addChild();
            LockSupport.unpark(supervisor.javaThread());
            return new SimThread(parent.rank, threadsMade.incrementAndGet());
        }
    };

    public long now() {
        return now;
    }

    public SimThread running() {
        return running;
    }

    public void at(long time, Runnable action) {
        events.add(new Event(Math.max(time, now), eventsMade++, action));
    }

    /** Starts a virtual thread for a rank, which runs {@code task} with the turn. */
    public SimThread spawn(String name, int rank, Runnable task) {
        SimThread thread = new SimThread(rank, threadsMade.incrementAndGet());
        Thread made = Thread.ofVirtual().name(name).unstarted(() -> {
            thread.awaitTurn();
            current.set(thread);
            try {
                task.run();
            } finally {
                threads.remove(thread);
                if (!ended) {
                    next().grant();
                }
            }
        });
        threads.add(thread.bind(made));
        ready.add(thread);
        made.start();
        return thread;
    }

    /** Gives up the turn until {@link #resume} is called for the running thread, or the deadline comes. */
    public void suspend(long deadline) {
        if (ended) {
            throw new HaltError("the simulation has ended");
        }
        SimThread self = running;
        self.suspended = true;
        self.deadline = deadline;
        armTimer(self);
        SimThread next = next();
        if (!next.equals(self)) {
            next.grant();
            self.awaitTurn();
        }
    }

    public void resume(SimThread thread) {
        if (thread.suspended) {
            thread.suspended = false;
            ready.add(thread);
        }
    }

    private void armTimer(SimThread thread) {
        long time = thread.deadline;
        if (time >= thread.timer) {
            return;
        }
        thread.timer = time;
        at(time, () -> {
            if (thread.timer != time) {
                return;
            }
            thread.timer = Platform.FOREVER;
            if (thread.deadline <= time) {
                resume(thread);
            } else if (thread.suspended) {
                armTimer(thread);
            }
        });
    }

    /** Returns the calling thread, if it is one of the run's. */
    public @Nullable SimThread current() {
        return current.get();
    }

    /** Returns the calling thread once it has the turn, or null if the run has ended. */
    public @Nullable SimThread enter() {
        if (ended) {
            return null;
        }
        SimThread thread = current.get();
        if (thread == null) {
            realTime = true;
            thread = new SimThread(SimThread.NO_RANK, threadsMade.incrementAndGet()).bind(Thread.currentThread());
            threads.add(thread);
            current.set(thread);
        }
        if (thread.call == null && !thread.entered) {
            takeTurn(thread);
        }
        return ended ? null : thread;
    }

    private void takeTurn(SimThread thread) {
        thread.entered = claim(thread);
        if (!thread.entered) {
            queue(thread);
            thread.entered = true;
        } else if (outside.mayHaveMoved()) {
            ready.addFirst(thread);
            wantsSettling = true;
            running = supervisor;
            supervisor.grant();
            thread.awaitTurn();
        }
    }

    /** Returns whether a thread in the user's code has the turn. If so, it keeps it at least until {@link #leave}. */
    public boolean claim(SimThread thread) {
        return inUserCode.compareAndSet(thread, null);
    }

    /** Notes that the running thread goes on in the user's code. */
    public void leave(SimThread thread) {
        inUserCode.set(thread);
        thread.entered = false;
    }

    private void queue(SimThread thread) {
        boolean first = !thread.isBound();
        threads.add(thread.bind(Thread.currentThread()));
        outside.arrive(thread, first);
        LockSupport.unpark(supervisor.javaThread());
        // Whoever ends the run sets the flag before it grants the turns, so one of us sees the other.
        if (!ended) {
            thread.awaitTurn();
        }
    }

    private SimThread next() {
        while (!recalled) {
            if (outside.hasArrivals()) {
                // No thread of the run has just woken these, so the clock on the wall chose the moment.
                realTime = true;
                ready.addAll(outside.takeArrivals());
            }
            SimThread thread = ready.poll();
            if (thread != null) {
                running = thread;
                return thread;
            }
            Event event = events.poll();
            if (event == null) {
                break;
            }
            now = event.time;
            run(event);
        }
        running = supervisor;
        return supervisor;
    }

    private void run(Event event) {
        try {
            event.action.run();
        } catch (RuntimeException | Error e) {
            // It must not unwind the thread that happens to be running events.
            crash = crash == null ? e : crash;
            recalled = true;
        }
    }

    public void noteCall() {
        calls.incrementAndGet();
    }

    /** Notes that a rank has done something other than poll. */
    public void noteProgress() {
        progress.incrementAndGet();
    }

    /** Notes that the program holds a future of ours, and so may block outside the library until a callback has run. */
    public void expectBlocking() {
        expectsBlocking = true;
    }

    /** Returns whether a body has made a thread. */
    public boolean hasChildren() {
        return outside.hasChildren();
    }

    // The rest is for the supervisor.

    /** Returns, once, whether a thread has handed over its turn to have the outside threads settled. */
    boolean wantsSettling() {
        boolean wanted = wantsSettling;
        wantsSettling = false;
        return wanted;
    }

    void admitArrivals() {
        ready.addAll(outside.takeArrivals());
    }

    public long calls() {
        return calls.get();
    }

    long progress() {
        return progress.get();
    }

    boolean expectsBlocking() {
        return expectsBlocking;
    }

    /** Returns the thread that has the turn, if it is in the user's code. */
    @Nullable
    SimThread inUserCode() {
        return inUserCode.get();
    }

    /** Takes the turn from a thread, unless it has entered the library meanwhile. */
    boolean takeFrom(SimThread thread) {
        if (!claim(thread)) {
            return false;
        }
        outside.sendAway(thread);
        return true;
    }

    /** Hands the supervisor's turn on, and returns false if nobody could use it. */
    boolean dispatch() {
        SimThread next = next();
        if (next.equals(supervisor)) {
            return false;
        }
        next.grant();
        return true;
    }

    /** Asks for the turn to come back as soon as it is given up, or stops asking. */
    void recall(boolean asking) {
        recalled = asking;
    }

    /** Returns what an event threw, which is a fault of the library's. */
    public @Nullable Throwable crash() {
        return crash;
    }

    void forgetCrash() {
        crash = null;
    }

    /** Returns whether real time has had a say in the run, so that its seed may not repeat it. */
    public boolean dependsOnRealTime() {
        return realTime;
    }

    void markRealTime() {
        realTime = true;
    }

    public boolean hasEnded() {
        return ended;
    }

    /** Refuses all later calls, and lets go of the threads that still wait for a turn. */
    public void end() {
        ended = true;
        threads.forEach(SimThread::grant);
    }
}
