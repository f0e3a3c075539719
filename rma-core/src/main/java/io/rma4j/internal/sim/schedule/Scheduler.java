package io.rma4j.internal.sim.schedule;

import io.rma4j.internal.engine.Platform;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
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
 * <p>A thread keeps the turn while it runs the user's code. If it blocks there, the supervisor takes the turn away; the
 * thread is then <em>away</em>, and queues for the turn at its next call.
 */
public final class Scheduler {
    private static final long SETTLING_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private record Event(long time, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
        }
    }

    final SimThread supervisor = new SimThread(Thread.currentThread(), 0);

    private final Queue<Event> events = new PriorityQueue<>();
    private final Queue<SimThread> ready = new ArrayDeque<>();
    private final Set<SimThread> away = new LinkedHashSet<>();
    private SimThread running = supervisor;
    private long eventsMade;

    // Threads that do not have the turn use these too.
    private final Map<Thread, SimThread> threads = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable SimThread> inUserCode = new AtomicReference<>();
    private final Queue<SimThread> arrivals = new ConcurrentLinkedQueue<>();
    private final AtomicLong threadsMade = new AtomicLong();
    private final AtomicLong calls = new AtomicLong();
    private final AtomicLong progress = new AtomicLong();
    private volatile long now;
    private volatile boolean expectsBlocking;
    private volatile boolean realTime;
    private volatile boolean recalled;
    private volatile boolean ended;
    private volatile @Nullable Throwable crash;
    private volatile boolean hasChildren;

    /** True on a thread's thread, but while it makes another thread. The JDK shows it each thread that is made there. */
    @SuppressWarnings("ThreadLocalUsage") // One for each run, on threads that end with the run.
    private final ThreadLocal<Boolean> watched = new InheritableThreadLocal<>() {
        @Override
        protected Boolean childValue(Boolean parent) {
            if (parent) {
                hasChildren = true;
            }
            return false;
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

    /** Makes a thread of a new virtual thread, which runs {@code task} with the turn. */
    public SimThread spawn(String name, Runnable task) {
        watched.remove();
        Thread made = Thread.ofVirtual().name(name).unstarted(() -> {
            adopt().awaitTurn();
            watched.set(true);
            try {
                task.run();
            } finally {
                threads.remove(Thread.currentThread());
                if (!ended) {
                    next().grant();
                }
            }
        });
        if (!Thread.currentThread().equals(supervisor.javaThread)) {
            watched.set(true);
        }
        SimThread thread = new SimThread(made, threadsMade.incrementAndGet());
        threads.put(made, thread);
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

    /** Returns the calling thread's thread once it has the turn, or null if the run has ended. */
    public @Nullable SimThread enter() {
        if (ended) {
            return null;
        }
        SimThread thread = adopt();
        if (thread.call == null && !inUserCode.compareAndSet(thread, null)) {
            arrivals.add(thread);
            LockSupport.unpark(supervisor.javaThread);
            // Whoever ends the run sets the flag before it empties the queue, so one of us sees the other.
            if (!ended) {
                thread.awaitTurn();
            }
        }
        return ended ? null : thread;
    }

    /** Notes that the running thread goes on in the user's code. */
    public void leave(SimThread thread) {
        inUserCode.set(thread);
    }

    private SimThread adopt() {
        SimThread known = threads.get(Thread.currentThread());
        if (known != null) {
            return known;
        }
        realTime = true;
        return threads.computeIfAbsent(
                Thread.currentThread(), thread -> new SimThread(thread, threadsMade.incrementAndGet()));
    }

    private SimThread next() {
        while (!recalled) {
            if (!away.isEmpty() || !arrivals.isEmpty()) {
                admitArrivals();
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

    /** Lets threads that have been woken outside the library come back first, so that they do so at a fixed point. */
    @SuppressWarnings("ThreadPriorityCheck") // The yield frees a carrier; the wait is bounded without it.
    private void admitArrivals() {
        for (SimThread thread : away) {
            long start = System.nanoTime();
            while (!thread.longRunning && thread.javaThread.getState() == Thread.State.RUNNABLE) {
                Thread.yield();
                thread.longRunning = System.nanoTime() - start > SETTLING_NANOS;
            }
        }
        away.stream()
                .filter(thread -> !thread.javaThread.isAlive())
                .forEach(thread -> threads.remove(thread.javaThread));
        away.removeIf(thread -> !thread.javaThread.isAlive());
        List<SimThread> arrived = new ArrayList<>();
        for (SimThread thread = arrivals.poll(); thread != null; thread = arrivals.poll()) {
            away.remove(thread);
            thread.longRunning = false;
            arrived.add(thread);
        }
        arrived.sort(Comparator.comparingLong(thread -> thread.number));
        ready.addAll(arrived);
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

    // The rest is for the supervisor.

    long calls() {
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
        if (!inUserCode.compareAndSet(thread, null)) {
            return false;
        }
        away.add(thread);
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

    boolean hasArrivals() {
        return !arrivals.isEmpty();
    }

    /** Returns whether a body has made a thread, which might yet call the library. */
    boolean hasChildren() {
        return hasChildren;
    }

    List<SimThread> away() {
        return List.copyOf(away);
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
        threads.values().forEach(SimThread::grant);
    }
}
