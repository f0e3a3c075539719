package io.rma4j.internal.sim;

import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.race.CallStart;
import io.rma4j.internal.sim.schedule.HaltError;
import io.rma4j.internal.sim.schedule.SimThread;
import io.rma4j.sim.RaceException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call of the user's, from the moment that its thread has the turn until it returns.
 *
 * <p>The race checker must hear of a call before any other rank can see it, but not if the engine refuses it. No other
 * rank runs until the call gives up its turn, and by then the engine has checked it. So the call's <em>effects</em> run
 * at that moment, or when it succeeds if that comes first.
 */
class SimCall extends ObservedCall {
    /** Every call takes a little time, so that a rank that spins cannot stop the clock. */
    static final long CALL_NANOS = 20;

    final SimRank rank;
    final CallType type;
    final String name;
    final int peer;

    /** Whether it changes nothing, so that a program which only repeats such calls gets nowhere. */
    final boolean polls;

    final Cluster cluster;

    private final SimThread thread;
    private final @Nullable SimCall outer;
    private final long start;
    private final Deque<Runnable> effects = new ArrayDeque<>(2);
    private @Nullable RaceException race;
    private @Nullable CallSite site;
    private @Nullable CallStart known;
    private boolean delayed;
    private boolean unobserved;

    /** Makes a call of the thread that has the turn. {@link #begin} or {@link #admit} follows. */
    SimCall(SimRank rank, CallType type, String name, int peer) {
        this.rank = rank;
        this.type = type;
        this.name = name;
        this.peer = peer;
        cluster = rank.cluster;
        thread = cluster.scheduler.running();
        outer = of(thread);
        start = rank.nanoTime();
        polls = switch (type) {
            case POLL, LOCK_SHARED, LOCK_EXCLUSIVE, UNLOCK, FLUSH, SYNC -> true;
            default -> false;
        };
    }

    /** Returns the innermost call that a thread is in. */
    static @Nullable SimCall of(SimThread thread) {
        return (SimCall) thread.call;
    }

    /**
     * Waits for the turn, and returns whether the call that the thread is beginning is one to follow. The steps of a
     * collective are not, though a call that a handler makes within it is.
     */
    static boolean takeTurn(SimRank rank, CallType type) {
        SimThread thread = rank.cluster.scheduler.enter();
        if (thread == null && type != CallType.CLOSE) {
            throw new IllegalStateException(
                    "rank " + rank.number + ": the simulation has ended, and the world is closed");
        }
        SimCall outer = thread == null ? null : of(thread);
        return outer == null ? thread != null : !outer.unobserved && !type.isCollective();
    }

    /** Ends the stretch of the user's code that led to the call, and notes what the call comes after. */
    final void begin() {
        thread.call = this;
        if (outer != null) {
            outer.takeEffect();
        } else {
            check(() -> rank.windowAccesses.endStretch(type, this::site));
        }
        known = cluster.checker.start(rank.number);
        rank.noteCall(polls);
    }

    /** Begins a call that counts: it injects the faults that are due, and delays the call as the seed says. */
    final void admit() {
        begin();
        if (outer != null && type == CallType.CLOSE) {
            // The library closes it, in free or because the world is closing.
            return;
        }
        try {
            delayed = true;
            thread.yields = 0;
            rank.faults.beforeCall();
            cluster.heldWrites.noteCall(polls);
            long nanos = polls && cluster.scenario.varied() ? rank.spinNanos() : CALL_NANOS;
            rank.sleepUntil(rank.nanoTime() + nanos + cluster.jitter.stall(rank.number));
        } catch (HaltError e) {
            close();
            throw e;
        }
    }

    final CallStart known() {
        return Objects.requireNonNull(known);
    }

    final void onceAccepted(Runnable effect) {
        effects.add(effect);
    }

    final void onceAcceptedFirst(Runnable effect) {
        effects.addFirst(effect);
    }

    /** Runs the effects that have not run. */
    final void takeEffect() {
        while (!effects.isEmpty()) {
            check(effects.remove());
        }
    }

    /** Runs a step that may find a race. That is thrown when the call ends, as the engine may be in the middle of it. */
    final void check(Runnable step) {
        try {
            step.run();
        } catch (RaceException e) {
            race = race == null ? e : race;
        }
    }

    /** Lets the simulator itself use the library, with no delay and no record. */
    final void unobserved(Runnable action) {
        boolean before = unobserved;
        unobserved = true;
        try {
            action.run();
        } finally {
            unobserved = before;
        }
    }

    /** Returns the line that made the call. It is first asked for on the call's own thread, before the call ends. */
    final CallSite site() {
        if (site == null) {
            site = cluster.scenario.checksRaces() ? cluster.checker.callSite() : CallSite.UNKNOWN;
        }
        return site;
    }

    final void siteIs(CallSite line) {
        site = line;
    }

    @Override
    public void succeeded() {
        takeEffect();
    }

    @Override
    public final void madeProgress() {
        rank.noteProgress();
    }

    /** Tells the race checker what the call has finished, before other threads run. */
    void conclude() {}

    /** Runs after the call's last delay, so that nothing else runs before the user's code does. */
    void beforeReturn() {}

    @Override
    public final void close() {
        if (cluster.scheduler.hasEnded()) {
            return;
        }
        // An effect that is still due belongs to a call that the engine refused.
        effects.clear();
        check(this::conclude);
        rank.afterCall(delayed);
        thread.call = outer;
        if (cluster.scheduler.hasEnded()) {
            return;
        }
        beforeReturn();
        // A poll that was not admitted stands for a load, a store, or a first look at a window's memory.
        boolean counts = delayed || type != CallType.POLL;
        if (counts && cluster.timeline != null && !rank.hasLeftBody()) {
            cluster.timeline.slice(rank.number, name, peer, start, rank.nanoTime());
        }
        if (outer == null) {
            if (cluster.scenario.checksRaces()) {
                rank.windowAccesses.beginStretch(counts ? type : null, this::site);
            }
            cluster.scheduler.leave(thread);
        }
        if (race != null) {
            throw race;
        }
    }
}
