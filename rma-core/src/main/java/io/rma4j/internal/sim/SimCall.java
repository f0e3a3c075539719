package io.rma4j.internal.sim;

import io.rma4j.sim.RaceException;
import org.jspecify.annotations.Nullable;

/**
 * A strand's stay in the library, for one call of the user's.
 *
 * <p>The race checker must hear of a call before any other rank can see it, but not if the engine refuses it. No other
 * rank runs until the call gives up its turn, and by then the engine has checked it. So the call's <em>effect</em> runs
 * at that moment, or when the engine returns if that comes first.
 */
final class SimCall implements AutoCloseable {
    /** Stands for a call that names no other rank. */
    static final int NOBODY = -1;

    final SimRank node;
    final SimThread strand;
    final String name;
    final int peer;
    final long start;

    /** Whether it changes nothing, so that a program which only repeats such calls gets nowhere. */
    final boolean polls;

    private final @Nullable SimCall outer;
    private @Nullable Runnable effect;
    private @Nullable RaceException race;

    SimCall(SimRank node, SimThread strand, String name, int peer, boolean polls, long start) {
        this.node = node;
        this.strand = strand;
        this.name = name;
        this.peer = peer;
        this.polls = polls;
        this.start = start;
        outer = strand.call;
        strand.call = this;
    }

    void onceAccepted(Runnable effect) {
        this.effect = effect;
    }

    /** Runs the effect if it has not run. A race that it finds is kept, as the engine is in the middle of the call. */
    void takeEffect() {
        Runnable due = effect;
        effect = null;
        try {
            if (due != null) {
                due.run();
            }
        } catch (RaceException e) {
            race = e;
        }
    }

    /** Notes that the engine has returned, and throws the race that the call was part of. */
    void accepted() {
        takeEffect();
        if (race != null) {
            throw race;
        }
    }

    @Override
    public void close() {
        // An effect that is still due belongs to a call that the engine refused.
        effect = null;
        node.delayReturn();
        strand.call = outer;
        node.finish(this);
    }
}
