package io.rma4j.internal.sim.race;

/** One operation's access to its target's memory. */
public final class Touch {
    final Lane lane;
    final Kind kind;
    final Footprint footprint;
    final Site site;

    /** Its place among all the operations of the run. */
    final long number;

    /** What its origin knew to be complete when it was issued. */
    final Clock clock;

    /** The latest of its own lane's writes that it read, and which its result therefore shows to be complete. */
    long ownWriteSeen;

    Touch(Lane lane, Kind kind, Footprint footprint, Site site, long number, Clock clock) {
        this.lane = lane;
        this.kind = kind;
        this.footprint = footprint;
        this.site = site;
        this.number = number;
        this.clock = clock;
    }

    boolean racesWith(Touch earlier) {
        if (!kind.conflictsWith(earlier.kind) || (lane.equals(earlier.lane) && earlier.kind.writes)) {
            return false;
        }
        return clock.get(earlier.key()) < earlier.number;
    }

    /** Returns whether whatever races with the earlier access, from now on, races with this one too. */
    boolean supersedes(Touch earlier) {
        return kind.isPlainWrite()
                || (lane.equals(earlier.lane)
                        && kind.writes == earlier.kind.writes
                        && kind.atomic == earlier.kind.atomic);
    }

    /** Returns what a rank knows once it has seen this access happen. */
    Clock seen() {
        return clock.raise(key(), number);
    }

    private int key() {
        return lane.key(kind.writes);
    }
}
