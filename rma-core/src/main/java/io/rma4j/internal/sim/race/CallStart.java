package io.rma4j.internal.sim.race;

/**
 * What a rank knew when one of its threads began a call. The call's accesses are checked against this, and not against
 * what the rank's other threads do while the call waits for its turn.
 *
 * <p>So a call follows everything that the rank's threads did before it began. That includes whatever start, join, a
 * lock or a volatile variable orders before it, though the checker sees none of them. Two threads race only if one had
 * already begun its call when the other made its access, which no synchronisation between them would allow.
 */
public final class CallStart {
    VectorClock clock;

    /** The number of the latest operation of the run that the call follows. */
    long operations;

    CallStart(VectorClock clock, long operations) {
        this.clock = clock;
        this.operations = operations;
    }

    /** Returns whether the call began after the event that was given this {@link RaceChecker#nextOperation number}. */
    public boolean follows(long number) {
        return number <= operations;
    }
}
