package io.rma4j.internal.sim;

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
 * Keeps virtual time, and passes the one turn among strands. Whoever has the turn owns all of the simulator's state.
 *
 * <p>A strand that gives up the turn runs events itself until some strand is ready, and hands over to that one. When
 * there is none, or the run is being stopped, the turn goes to the {@link Supervisor}.
 *
 * <p>A strand keeps the turn while it runs the user's code. If it blocks there, the supervisor takes the turn away; the
 * strand is then <em>away</em>, and queues for the turn at its next call.
 */
final class Scheduler {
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
    private final Map<Thread, SimThread> strands = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable SimThread> inUserCode = new AtomicReference<>();
    private final Queue<SimThread> arrivals = new ConcurrentLinkedQueue<>();
    private final AtomicLong strandsMade = new AtomicLong();
    private volatile long now;
    private volatile boolean realTime;
    private volatile boolean recalled;
    private volatile boolean ended;
    private volatile @Nullable Throwable crash;
    private volatile boolean hasChildren;

    /** True on a strand's thread, but while it makes another strand. The JDK shows it each thread that is made there. */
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

    long now() {
        return now;
    }

    SimThread running() {
        return running;
    }

    void at(long time, Runnable action) {
        events.add(new Event(Math.max(time, now), eventsMade++, action));
    }

    /** Makes a strand of a new virtual thread, which runs {@code task} with the turn. */
    SimThread spawn(String name, Runnable task) {
        watched.remove();
        Thread thread = Thread.ofVirtual().name(name).unstarted(() -> {
            adopt().awaitTurn();
            watched.set(true);
            try {
                task.run();
            } finally {
                strands.remove(Thread.currentThread());
                if (!ended) {
                    next().grant();
                }
            }
        });
        if (!Thread.currentThread().equals(supervisor.thread)) {
            watched.set(true);
        }
        SimThread strand = new SimThread(thread, strandsMade.incrementAndGet());
        strands.put(thread, strand);
        ready.add(strand);
        thread.start();
        return strand;
    }

    /** Gives up the turn until {@link #resume} is called for the running strand, or the deadline comes. */
    void suspend(long deadline) {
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

    void resume(SimThread strand) {
        if (strand.suspended) {
            strand.suspended = false;
            ready.add(strand);
        }
    }

    private void armTimer(SimThread strand) {
        long time = strand.deadline;
        if (time >= strand.timer) {
            return;
        }
        strand.timer = time;
        at(time, () -> {
            if (strand.timer != time) {
                return;
            }
            strand.timer = Platform.FOREVER;
            if (strand.deadline <= time) {
                resume(strand);
            } else if (strand.suspended) {
                armTimer(strand);
            }
        });
    }

    /** Returns the calling thread's strand once it has the turn, or null if the run has ended. */
    @Nullable
    SimThread enter() {
        if (ended) {
            return null;
        }
        SimThread strand = adopt();
        if (strand.call == null && !inUserCode.compareAndSet(strand, null)) {
            arrivals.add(strand);
            LockSupport.unpark(supervisor.thread);
            // Whoever ends the run sets the flag before it empties the queue, so one of us sees the other.
            if (!ended) {
                strand.awaitTurn();
            }
        }
        return ended ? null : strand;
    }

    /** Notes that the running strand goes on in the user's code. */
    void leave(SimThread strand) {
        inUserCode.set(strand);
    }

    private SimThread adopt() {
        SimThread known = strands.get(Thread.currentThread());
        if (known != null) {
            return known;
        }
        realTime = true;
        return strands.computeIfAbsent(
                Thread.currentThread(), thread -> new SimThread(thread, strandsMade.incrementAndGet()));
    }

    private SimThread next() {
        while (!recalled) {
            if (!away.isEmpty() || !arrivals.isEmpty()) {
                admitArrivals();
            }
            SimThread strand = ready.poll();
            if (strand != null) {
                running = strand;
                return strand;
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
            // It must not unwind the strand that happens to be running events.
            crash = crash == null ? e : crash;
            recalled = true;
        }
    }

    /** Lets strands that have been woken outside the library come back first, so that they do so at a fixed point. */
    @SuppressWarnings("ThreadPriorityCheck") // The yield frees a carrier; the wait is bounded without it.
    private void admitArrivals() {
        for (SimThread strand : away) {
            long start = System.nanoTime();
            while (!strand.longRunning && strand.thread.getState() == Thread.State.RUNNABLE) {
                Thread.yield();
                strand.longRunning = System.nanoTime() - start > SETTLING_NANOS;
            }
        }
        away.stream().filter(strand -> !strand.thread.isAlive()).forEach(strand -> strands.remove(strand.thread));
        away.removeIf(strand -> !strand.thread.isAlive());
        List<SimThread> arrived = new ArrayList<>();
        for (SimThread strand = arrivals.poll(); strand != null; strand = arrivals.poll()) {
            away.remove(strand);
            strand.longRunning = false;
            arrived.add(strand);
        }
        arrived.sort(Comparator.comparingLong(strand -> strand.number));
        ready.addAll(arrived);
    }

    // The rest is for the supervisor.

    /** Returns the strand that has the turn, if it is in the user's code. */
    @Nullable
    SimThread inUserCode() {
        return inUserCode.get();
    }

    /** Takes the turn from a strand, unless it has entered the library meanwhile. */
    boolean takeFrom(SimThread strand) {
        if (!inUserCode.compareAndSet(strand, null)) {
            return false;
        }
        away.add(strand);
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
    @Nullable
    Throwable crash() {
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
    boolean dependsOnRealTime() {
        return realTime;
    }

    void markRealTime() {
        realTime = true;
    }

    boolean hasEnded() {
        return ended;
    }

    /** Refuses all later calls, and lets go of the threads that still wait for a turn. */
    void end() {
        ended = true;
        strands.values().forEach(SimThread::grant);
    }
}
