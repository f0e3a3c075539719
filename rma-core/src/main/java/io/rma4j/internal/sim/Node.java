package io.rma4j.internal.sim;

import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Platform;
import io.rma4j.internal.sim.race.Site;
import io.rma4j.transport.Transport;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One simulated rank's processor: what its calls cost, how its strands wait, and when its handlers run. */
final class Node implements Platform {
    /** Every call takes a little time, so that a rank that spins cannot stop the clock. */
    private static final long CALL_NANOS = 20;

    /** How long a batch may sit before the background thread sends it. */
    private static final long LINGER_NANOS = 50_000;

    /** A rank that spins sleeps for this fraction of the time that it has spun, so that long waits take few turns. */
    private static final int SPIN_FRACTION = 1024;

    private static final long LONGEST_SPIN_NANOS = 1_000_000;

    final Machine machine;
    final int rank;
    final SimTransport transport;
    final Saboteur saboteur = new Saboteur(this);
    final Set<SimWindow> windows = new LinkedHashSet<>();

    private final Scheduler scheduler;
    private final Set<Strand> idle = new LinkedHashSet<>();
    private final Set<Strand> asleep = new LinkedHashSet<>();
    private @Nullable Engine engine;
    private @Nullable String haltReason;
    private long busyUntil;
    private long pausedUntil;
    private long nextServe = FOREVER;
    private long spun;
    private long computing;
    private long waiting;
    private @Nullable Usage inBody;

    Node(Machine machine, int rank) {
        this.machine = machine;
        this.rank = rank;
        scheduler = machine.scheduler;
        transport = new SimTransport(machine, this);
    }

    /** Begins a call of the user's, once the calling thread has the turn. */
    Call call(String name, int peer) {
        return admit(open(name, peer, false));
    }

    /** Begins a call that a program may be spinning on. */
    Call poll(String name, int peer) {
        return admit(open(name, peer, true));
    }

    /** Runs a close, which is harmless even when the rank or the run has ended. */
    void close(String name, Runnable first, Runnable close) {
        if (scheduler.hasEnded()) {
            return;
        }
        try (Call _ = call(name, Call.NOBODY)) {
            try {
                first.run();
            } finally {
                close.run();
            }
        }
    }

    void compute(long nanos) {
        try (Call _ = open("compute", Call.NOBODY, false)) {
            computing += nanos;
            sleepUntil(Math.addExact(nanoTime(), nanos));
        }
    }

    /** Lets the running strand go on into the body, when the seed says. */
    void enterBody() {
        try (Call _ = new Call(this, scheduler.running(), "start-up", Call.NOBODY, false, 0)) {
            sleepUntil(machine.jitter.stall(rank));
        }
    }

    /** Takes the turn for good at the end of the body. What follows is the library's own. */
    void leaveBody() {
        open("leave", Call.NOBODY, false);
        inBody = new Usage(rank, nanoTime(), computing, waiting, 0, 0);
    }

    /** Brings what is still due to a rank whose body has returned. */
    void endBody() {
        saboteur.afterBody();
        sleepUntil(scheduler.now());
        retireWindows();
    }

    private Call open(String name, int peer, boolean polls) {
        Strand strand = scheduler.enter();
        if (strand == null) {
            throw new IllegalStateException("rank " + rank + ": the simulation has ended, and the world is closed");
        }
        if (strand.call != null) {
            strand.call.takeEffect();
        }
        machine.enteredCall();
        if (!polls) {
            spun = 0;
            machine.madeProgress();
        }
        return new Call(this, strand, name, peer, polls, nanoTime());
    }

    private Call admit(Call call) {
        try {
            saboteur.beforeCall();
            sleepUntil(nanoTime() + CALL_NANOS + machine.jitter.stall(rank));
            return call;
        } catch (Halt e) {
            call.close();
            throw e;
        }
    }

    /** Delays a call's return, so that other ranks can overtake the plain loads and stores that follow it. */
    void dawdle() {
        if (scheduler.hasEnded() || isHalted()) {
            return;
        }
        // The engine wakes nobody after a direct access to this rank's own memory or lock.
        wake();
        serveLeftovers();
        try {
            sleepUntil(scheduler.now() + machine.jitter.stall(rank));
        } catch (Halt _) {
            // The call is done. The next one unwinds the rank.
        }
    }

    void finish(Call call) {
        if (scheduler.hasEnded()) {
            return;
        }
        if (machine.timeline != null) {
            machine.timeline.slice(rank, call.name, call.peer, call.start, nanoTime());
        }
        if (call.strand.call == null) {
            scheduler.leave(call.strand);
        }
    }

    Site site() {
        return machine.scenario.checksRaces() ? Site.ofCaller() : Site.UNKNOWN;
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

    private void suspend(Set<Strand> room, long deadline) {
        checkHalt();
        Strand strand = scheduler.running();
        Call call = strand.call;
        if (call != null) {
            call.takeEffect();
        }
        room.add(strand);
        scheduler.suspend(deadline);
        if (scheduler.hasEnded()) {
            throw new Halt("the simulation has ended");
        }
        room.remove(strand);
        if (call == null || !call.polls) {
            machine.madeProgress();
        }
        checkHalt();
    }

    private void checkHalt() {
        if (haltReason != null) {
            throw new Halt(haltReason);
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
            serveAt(scheduler.now() + machine.jitter.drowse());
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
