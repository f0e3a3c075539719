package io.rma4j.internal.sim.race;

import io.rma4j.internal.sim.race.AccessHistory.Conflict;

/** Puts a race in a window into words: the two accesses, and the synchronisation that is missing between them. */
public final class RaceReport {
    private RaceReport() {}

    /** Describes some bytes as elements of this size, if they are whole ones. */
    public static String elements(long from, long to, int elementBytes) {
        return from % elementBytes == 0 && to % elementBytes == 0
                ? "elements " + range(from / elementBytes, to / elementBytes)
                : "bytes " + range(from, to);
    }

    static String describe(WindowOrder window, Conflict conflict, MemoryAccess later) {
        MemoryAccess earlier = conflict.earlier();
        return "nothing orders these two accesses to bytes " + range(conflict.from(), conflict.to()) + " of rank "
                + later.stream.target + " in window " + window.number + "; " + missing(window.group, earlier, later)
                + ":\n  " + describe(window, earlier) + "\n  " + describe(window, later);
    }

    private static String missing(GroupOrder group, MemoryAccess earlier, MemoryAccess later) {
        int first = earlier.stream.origin;
        int second = later.stream.origin;
        String completion = "a flush, unlock or fence" + (earlier.kind.fetches ? ", or an await of its request," : "")
                + " must complete rank " + first + "'s access";
        if (first == second) {
            return later.wasBegunAfter(earlier) && !earlier.isCompleteIn(group.clock(first))
                    ? completion + " before its next"
                    : "a join or a lock must keep these two threads of rank " + first + " apart";
        }
        String handOver = "a barrier, message, signal, fence or exclusive lock must ";
        return earlier.isCompleteIn(group.clock(first))
                ? handOver + "make rank " + second + " wait for rank " + first + "'s access"
                : completion + ", and then " + handOver + "tell rank " + second;
    }

    private static String describe(WindowOrder window, MemoryAccess access) {
        int origin = access.stream.origin;
        int inWorld = window.group.worldRank(origin);
        return "rank " + origin + (inWorld == origin ? "" : " (" + inWorld + " in the world)") + ": "
                + access.kind.phrase + " rank " + access.stream.target + " covers "
                + (access.footprint.isDense() ? "" : "parts of ") + covered(access, window.elementBytes) + ", at "
                + access.site;
    }

    private static String covered(MemoryAccess access, int elementBytes) {
        long from = access.footprint.lowest();
        long to = access.footprint.highest();
        // A store that was found by comparing memory may have changed only some bytes of its element.
        return access.changed == null
                ? elements(from, to, elementBytes)
                : elements(from - from % elementBytes, Math.ceilDiv(to, elementBytes) * elementBytes, elementBytes);
    }

    private static String range(long from, long to) {
        return "[" + from + ", " + to + ")";
    }
}
