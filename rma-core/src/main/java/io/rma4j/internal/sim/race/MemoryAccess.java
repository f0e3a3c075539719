package io.rma4j.internal.sim.race;

import io.rma4j.internal.observer.AccessType;
import io.rma4j.internal.observer.Footprint;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One access to a rank's part of a window: an operation, or a load or store of the program's own. */
public final class MemoryAccess {
    final AccessStream stream;
    final AccessType kind;
    final Footprint footprint;
    final CallSite site;

    /** Its place among all the operations of the run. */
    final long number;

    /** What its origin knew to be complete when it was issued. */
    final VectorClock clock;

    /** Which bytes of its footprint it stored, counted from the first; null if it is known to cover them all. */
    final @Nullable BitSet changed;

    /** The latest of its own stream's writes that it read, and which its result therefore shows to be complete. */
    long ownWriteSeen;

    private final long follows;

    MemoryAccess(
            AccessStream stream,
            AccessType kind,
            Footprint footprint,
            @Nullable BitSet changed,
            CallSite site,
            long number,
            CallStart start) {
        this.stream = stream;
        this.kind = kind;
        this.footprint = footprint;
        this.changed = changed;
        this.site = site;
        this.number = number;
        clock = start.clock;
        follows = start.operations;
    }

    boolean racesWith(MemoryAccess earlier) {
        boolean keepsOrder = stream.equals(earlier.stream) && earlier.kind.writes && wasBegunAfter(earlier);
        return kind.conflictsWith(earlier.kind) && !keepsOrder && !earlier.isCompleteIn(clock);
    }

    boolean wasBegunAfter(MemoryAccess earlier) {
        return earlier.number <= follows;
    }

    boolean isCompleteIn(VectorClock known) {
        return known.get(key()) >= number;
    }

    /** Returns whether it reaches any of these bytes, which lie within its footprint. */
    boolean reaches(long from, long to) {
        int next = changed == null ? 0 : changed.nextSetBit((int) (from - footprint.base()));
        return changed == null || (next >= 0 && next < to - footprint.base());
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

    /** Returns the most that a rank can have learned from this write so far, since it may still be held back. */
    VectorClock seenSoFar() {
        return clock.raise(key(), Math.min(number, stream.firstHeld - 1));
    }

    private int key() {
        return stream.key(kind.writes);
    }
}
