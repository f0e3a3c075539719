package io.rma4j.internal.sim.race;

import io.rma4j.internal.observer.AccessType;
import io.rma4j.internal.observer.Footprint;

/** One operation's access to its target's memory. */
public final class MemoryAccess {
    final AccessStream stream;
    final AccessType kind;
    final Footprint footprint;
    final CallSite site;

    /** Its place among all the operations of the run. */
    final long number;

    /** What its origin knew to be complete when it was issued. */
    final VectorClock clock;

    /** The latest of its own stream's writes that it read, and which its result therefore shows to be complete. */
    long ownWriteSeen;

    MemoryAccess(
            AccessStream stream, AccessType kind, Footprint footprint, CallSite site, long number, VectorClock clock) {
        this.stream = stream;
        this.kind = kind;
        this.footprint = footprint;
        this.site = site;
        this.number = number;
        this.clock = clock;
    }

    boolean racesWith(MemoryAccess earlier) {
        if (!kind.conflictsWith(earlier.kind) || (stream.equals(earlier.stream) && earlier.kind.writes)) {
            return false;
        }
        return clock.get(earlier.key()) < earlier.number;
    }

    /** Returns whether whatever races with the earlier access, from now on, races with this one too. */
    boolean supersedes(MemoryAccess earlier) {
        return kind.isPlainWrite()
                || (stream.equals(earlier.stream)
                        && kind.writes == earlier.kind.writes
                        && kind.atomic == earlier.kind.atomic);
    }

    /** Returns what a rank knows once it has seen this access happen. */
    VectorClock seen() {
        return clock.raise(key(), number);
    }

    private int key() {
        return stream.key(kind.writes);
    }
}
