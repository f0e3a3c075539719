package io.rma4j.internal.sim;

import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Platform;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.transport.Transport;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One simulated rank's processor: what its calls cost, how its strands wait, and when its handlers run. */
final class SimRank implements Platform {
    /** Every call takes a little time, so that a rank that spins cannot stop the clock. */
    private static final long CALL_NANOS = 20;

    /** How long a batch may sit before the background thread sends it. */
    private static final long LINGER_NANOS = 50_000;

    /** A rank that spins sleeps for this fraction of the time that it has spun, so that long waits take few turns. */
    private static final int SPIN_FRACTION = 1024;

    private static final long LONGEST_SPIN_NANOS = 1_000_000;

    final Cluster cluster;
    final int rank;
    final SimTransport transport;
    final FaultInjector faults = new FaultInjector(this);
    final Set<SimWindow> windows = new LinkedHashSet<>();

    private final Scheduler scheduler;
    private final Set<SimThread> idle = new LinkedHashSet<>();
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

    SimRank(Cluster cluster, int rank) {
        this.cluster = cluster;
        this.rank = rank;
        scheduler = cluster.scheduler;
        transport = new SimTransport(cluster, this);
    }

    /** Begins a call of the user's, once the calling thread has the turn. */
    SimCall call(String name, int peer) {
        return admit(open(name, peer, false));
    }

    /** Begins a call that a program may be spinning on. */
    SimCall poll(String name, int peer) {
        return admit(open(name, peer, true));
    }

    /** Runs a close, which is harmless even when the rank or the run has ended. */
    void close(String name, Runnable first, Runnable close) {
        if (scheduler.hasEnded()) {
            return;
        }
        try (SimCall _ = call(name, SimCall.NOBODY)) {
            try {
                first.run();
            } finally {
                close.run();
            }
        }
    }

    void compute(long nanos) {
        try (SimCall _ = open("compute", SimCall.NOBODY, false)) {
            computing += nanos;
            sleepUntil(Math.addExact(nanoTime(), nanos));
        }
    }

    /** Lets the running strand go on into the body, when the seed says. */
    void enterBody() {
        try (SimCall _ = new SimCall(this, scheduler.running(), "start-up", SimCall.NOBODY, false, 0)) {
            sleepUntil(cluster.jitter.stall(rank));
        }
    }

    /** Takes the turn for good at the end of the body. What follows is the library's own. */
    void leaveBody() {
        open("leave", SimCall.NOBODY, false);
        inBody = new Usage(rank, nanoTime(), computing, waiting, 0, 0);
    }

    /** Brings what is still due to a rank whose body has returned. */
    void endBody() {
        faults.afterBody();
        sleepUntil(scheduler.now());
        retireWindows();
    }

    private SimCall open(String name, int peer, boolean polls) {
        SimThread strand = scheduler.enter();
        if (strand == null) {
            throw new IllegalStateException("rank " + rank + ": the simulation has ended, and the world is closed");
        }
        if (strand.call != null) {
            strand.call.takeEffect();
        }
        cluster.enteredCall();
        if (!polls) {
            spun = 0;
            cluster.madeProgress();
        }
        return new SimCall(this, strand, name, peer, polls, nanoTime());
    }

    private SimCall admit(SimCall call) {
        try {
            faults.beforeCall();
            sleepUntil(nanoTime() + CALL_NANOS + cluster.jitter.stall(rank));
            return call;
        } catch (HaltError e) {
            call.close();
            throw e;
        }
    }

    /** Delays a call's return, so that other ranks can overtake the plain loads and stores that follow it. */
    void delayReturn() {
        if (scheduler.hasEnded() || isHalted()) {
            return;
        }
        // The engine wakes nobody after a direct access to this rank's own memory or lock.
        wake();
        serveLeftovers();
        try {
            sleepUntil(scheduler.now() + cluster.jitter.stall(rank));
        } catch (HaltError _) {
            // The call is done. The next one unwinds the rank.
        }
    }

    void finish(SimCall call) {
        if (scheduler.hasEnded()) {
            return;
        }
        if (cluster.timeline != null) {
            cluster.timeline.slice(rank, call.name, call.peer, call.start, nanoTime());
        }
        if (call.strand.call == null) {
            scheduler.leave(call.strand);
        }
    }

    CallSite site() {
        return cluster.scenario.checksRaces() ? CallSite.ofCaller() : CallSite.UNKNOWN;
    }

    void retireWindows() {
        List.copyOf(windows).forEach(window -> window.retire(false));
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
        long start = nanoTime();
        suspend(idle, limitNanos > FOREVER - start ? FOREVER : start + limitNanos);
        sleepUntil(scheduler.now());
        waiting += nanoTime() - start;
    }

    @Override
    public void pause() {
        long nanos = Math.min(LONGEST_SPIN_NANOS, CALL_NANOS + spun / SPIN_FRACTION);
        spun += nanos;
        idle(0, nanos, transport);
    }

    private void sleepUntil(long time) {
        checkHalt();
        while (scheduler.now() < Math.max(time, pausedUntil)) {
            suspend(asleep, Math.max(time, pausedUntil));
        }
    }

    private void suspend(Set<SimThread> room, long deadline) {
        checkHalt();
        SimThread strand = scheduler.running();
        SimCall call = strand.call;
        if (call != null) {
            call.takeEffect();
        }
        room.add(strand);
        scheduler.suspend(deadline);
        if (scheduler.hasEnded()) {
            throw new HaltError("the simulation has ended");
        }
        room.remove(strand);
        if (call == null || !call.polls) {
            cluster.madeProgress();
        }
        checkHalt();
    }

    private void checkHalt() {
        if (haltReason != null) {
            throw new HaltError(haltReason);
        }
    }

    @Override
    public void wake() {
        idle.forEach(scheduler::resume);
    }

    /** Says that the transport has something new: a frame, or room for one. */
    void signal() {
        spun = 0;
        if (idle.isEmpty()) {
            serveAt(scheduler.now() + cluster.jitter.wakeUpDelay());
        } else {
            wake();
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
        scheduler.spawn("rma4j-sim-callback-" + rank, () -> {
            scheduler.leave(scheduler.running());
            try {
                task.run();
            } finally {
                scheduler.enter();
            }
        });
    }

    /** Stops the rank's strands and handlers for a while. */
    void freeze(long nanos) {
        pausedUntil = Math.max(pausedUntil, scheduler.now() + nanos);
    }

    /** Cuts the rank off, and makes each of its strands unwind. */
    void halt(String reason) {
        if (haltReason == null) {
            haltReason = reason;
            transport.cut(reason, 0);
            wake();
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
        Usage body = inBody == null ? new Usage(rank, nanoTime(), computing, waiting, 0, 0) : inBody;
        return new Usage(rank, body.time(), body.computing(), body.waiting(), transport.frames(), transport.bytes());
    }
}
