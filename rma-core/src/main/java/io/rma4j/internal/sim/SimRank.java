package io.rma4j.internal.sim;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Platform;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.sim.memory.BorrowedBuffers;
import io.rma4j.internal.sim.memory.WindowAccesses;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.sim.schedule.HaltError;
import io.rma4j.internal.sim.schedule.Scheduler;
import io.rma4j.internal.sim.schedule.SimThread;
import io.rma4j.sim.RaceException;
import io.rma4j.transport.Transport;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One simulated rank's processor: what its calls cost, how its threads wait, and when its handlers run. */
public final class SimRank implements Platform {
    /** How long a batch may sit before the background thread sends it. */
    private static final long LINGER_NANOS = 50_000;

    /** A rank that spins sleeps for this fraction of the time that it has spun, so that long waits take few turns. */
    private static final int SPIN_FRACTION = 1024;

    private static final long LONGEST_SPIN_NANOS = 1_000_000;

    final Cluster cluster;
    final int number;
    final SimHost host;
    final SimTransport transport;
    final WindowAccesses windowAccesses;
    final BorrowedBuffers borrowed;
    final FaultInjector faults = new FaultInjector(this);

    private final Scheduler scheduler;
    private final Set<SimThread> idle = new LinkedHashSet<>();
    private final Set<SimThread> pausing = new LinkedHashSet<>();
    private final Set<SimThread> asleep = new LinkedHashSet<>();
    private @Nullable Engine engine;
    private @Nullable String haltReason;
    private long busyUntil;
    private long pausedUntil;
    private long nextServe = FOREVER;
    private long spun;
    private long computing;
    private long waiting;
    private @Nullable Usage inBody;

    SimRank(Cluster cluster, int number, SimHost host) {
        this.cluster = cluster;
        this.number = number;
        this.host = host;
        scheduler = cluster.scheduler;
        windowAccesses = new WindowAccesses(cluster.stores);
        borrowed = new BorrowedBuffers(cluster.checker, number);
        transport = new SimTransport(cluster, this);
    }

    /** Lets virtual time pass for the calling thread. */
    public void compute(long nanos) {
        SimCall.takeTurn(this, CallType.OTHER);
        try (SimCall call = new SimCall(this, CallType.COMPUTE, "compute", Observer.EVERYONE)) {
            call.begin();
            computing += nanos;
            long end = Math.addExact(nanoTime(), nanos);
            cluster.computingUntil = Math.max(cluster.computingUntil, end);
            sleepUntil(end);
        }
    }

    /** Lets the running thread go on into the body, when the seed says. */
    void enterBody() {
        try (SimCall call = new SimCall(this, CallType.OTHER, "start-up", Observer.EVERYONE)) {
            call.begin();
            sleepUntil(cluster.jitter.stall(number));
        }
    }

    /** Takes the turn for good at the end of the body, in a call that never ends. What follows is the library's own. */
    void leaveBody() {
        SimCall.takeTurn(this, CallType.OTHER);
        new SimCall(this, CallType.OTHER, "leave", Observer.EVERYONE).begin();
        inBody = usage();
    }

    /** Injects the faults that are still due to a rank whose body has returned. */
    void endBody() {
        faults.afterBody();
        sleepUntil(scheduler.now());
    }

    void noteCall(boolean polls) {
        scheduler.noteCall();
        if (!polls) {
            noteProgress();
        }
    }

    void noteProgress() {
        spun = 0;
        scheduler.noteProgress();
    }

    /** Returns how long a call takes that the program may be spinning on. */
    long spinNanos() {
        long nanos = Math.min(LONGEST_SPIN_NANOS, SimCall.CALL_NANOS + spun / SPIN_FRACTION);
        spun += nanos;
        return nanos;
    }

    /** Ends the stretch of the user's code of a thread that makes no call. A race that this finds fails the run. */
    void endStretch() {
        try {
            windowAccesses.endStretch(null, () -> CallSite.UNKNOWN);
        } catch (RaceException _) {
            // The run's failures hold it, and there is no call to throw it from.
        }
    }

    /** Ends a call, perhaps with a delay in which other ranks can overtake the loads and stores that follow it. */
    void afterCall(boolean delayed) {
        if (isHalted()) {
            return;
        }
        // The engine wakes nobody after a direct access to mapped memory or a lock in it.
        wake();
        serveLeftovers();
        try {
            if (delayed) {
                sleepUntil(scheduler.now() + cluster.jitter.stall(number));
            }
        } catch (HaltError _) {
            // The call is done. The next one unwinds the rank.
        }
    }

    @Override
    public Observer observerOf(Context context) {
        GroupOrder order = SimCall.of(scheduler.running()) instanceof ContextCall maker
                ? maker.orderOf(context.group())
                : cluster.world;
        return new ContextObserver(this, order, context.rank());
    }

    /** Keeps the processor busy, and returns the time at which it is done. */
    long work(long nanos) {
        busyUntil = nanoTime() + nanos;
        return busyUntil;
    }

    @Override
    public long nanoTime() {
        return Math.max(scheduler.now(), busyUntil);
    }

    @Override
    public int spins() {
        // With none, a waiter would go idle before it had pushed out its own request.
        return 1;
    }

    @Override
    public void idle(long idleNanos, long limitNanos, Transport transport) {
        if (idleNanos == 0) {
            // A wait has just begun, perhaps for the answer to a store.
            host.mayHaveWritten(number);
        }
        rest(idle, limitNanos);
    }

    @Override
    public void pause() {
        rest(pausing, spinNanos());
    }

    private void rest(Set<SimThread> waiters, long limitNanos) {
        long start = nanoTime();
        long frames = transport.activity();
        SimCall call = SimCall.of(scheduler.running());
        suspend(waiters, limitNanos > FOREVER - start ? FOREVER : start + limitNanos);
        if (transport.activity() != frames && (call == null || !call.polls)) {
            scheduler.noteProgress();
        }
        sleepUntil(scheduler.now());
        waiting += nanoTime() - start;
    }

    void sleepUntil(long time) {
        checkHalt();
        while (scheduler.now() < Math.max(time, pausedUntil)) {
            suspend(asleep, Math.max(time, pausedUntil));
        }
    }

    private void suspend(Set<SimThread> waiters, long deadline) {
        checkHalt();
        SimThread thread = scheduler.running();
        SimCall call = SimCall.of(thread);
        if (call != null) {
            call.takeEffect();
        }
        waiters.add(thread);
        scheduler.suspend(deadline);
        if (scheduler.hasEnded()) {
            throw new HaltError("the simulation has ended");
        }
        waiters.remove(thread);
        checkHalt();
    }

    void checkHalt() {
        if (haltReason != null) {
            throw new HaltError(haltReason);
        }
    }

    @Override
    public void wake() {
        resumeWaiters();
        host.mayHaveWritten(number);
    }

    private void resumeWaiters() {
        idle.forEach(scheduler::resume);
        pausing.forEach(scheduler::resume);
    }

    /** Says that the transport has something new: a frame, or room for one. */
    void signal() {
        spun = 0;
        if (idle.isEmpty() && pausing.isEmpty()) {
            serveAt(scheduler.now() + cluster.jitter.wakeUpDelay());
        } else {
            resumeWaiters();
        }
    }

    /** Says that shared memory may have changed. A thread that only pauses will look again by itself. */
    void lookAgain() {
        if (!idle.isEmpty()) {
            idle.forEach(scheduler::resume);
        } else if (engine != null) {
            serveAt(scheduler.now() + cluster.jitter.wakeUpDelay());
        }
    }

    private void serveLeftovers() {
        if (transport.hasInput()) {
            serveAt(nanoTime());
        } else if (engine != null && engine.hasUnsent()) {
            serveAt(nanoTime() + LINGER_NANOS);
        }
    }

    private void serveAt(long time) {
        if (time < nextServe) {
            nextServe = time;
            scheduler.at(time, () -> serve(time));
        }
    }

    private void serve(long due) {
        if (nextServe != due) {
            return;
        }
        nextServe = FOREVER;
        if (scheduler.now() < pausedUntil) {
            serveAt(pausedUntil);
            return;
        }
        while (engine != null && haltReason == null && engine.serve()) {
            wake();
        }
    }

    @Override
    public boolean keepsWatch() {
        return false;
    }

    @Override
    public Runnable startProgress(Engine engine) {
        this.engine = engine;
        return () -> this.engine = null;
    }

    @Override
    public void execute(Runnable task) {
        scheduler.spawn("rma4j-sim-callback-" + number, number, () -> {
            scheduler.leave(scheduler.running());
            try {
                task.run();
            } finally {
                if (scheduler.enter() != null) {
                    endStretch();
                }
            }
        });
    }

    /** Stops the rank's threads and handlers for a while. */
    void freeze(long nanos) {
        pausedUntil = Math.max(pausedUntil, scheduler.now() + nanos);
    }

    /** Cuts the rank off, and makes each of its threads unwind. */
    void halt(String reason) {
        if (haltReason == null) {
            haltReason = reason;
            transport.cut(reason, 0);
            resumeWaiters();
            asleep.forEach(scheduler::resume);
        }
    }

    boolean isHalted() {
        return haltReason != null;
    }

    boolean hasLeftBody() {
        return inBody != null;
    }

    List<String> waits() {
        return engine == null ? List.of() : engine.waits();
    }

    Usage usage() {
        Usage body = inBody == null ? new Usage(number, nanoTime(), computing, waiting, 0, 0) : inBody;
        return new Usage(number, body.time(), body.computing(), body.waiting(), transport.frames(), transport.bytes());
    }
}
