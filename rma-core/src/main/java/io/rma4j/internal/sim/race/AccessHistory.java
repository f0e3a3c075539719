package io.rma4j.internal.sim.race;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The accesses to one rank's part of a window that a later one could race with. For each range of bytes it keeps the
 * last plain write, and since then each origin's latest access of each sort, so its size does not grow with time.
 */
final class AccessHistory {
    /** An earlier access that races with the one being added, and bytes that they share. */
    record Conflict(MemoryAccess earlier, long from, long to) {}

    /**
     * Bytes with one past. It is immutable, so that splitting it copies nothing.
     *
     * @param released what the atomic writers before {@code lastWrite} knew
     */
    private record Cell(
            long end, List<MemoryAccess> accesses, @Nullable MemoryAccess lastWrite, VectorClock released) {
        Cell endingAt(long offset) {
            return new Cell(offset, accesses, lastWrite, released);
        }

        /** Returns what an atomic reader learns. */
        VectorClock published() {
            return lastWrite == null ? released : released.join(lastWrite.seenSoFar());
        }

        VectorClock releasedBefore(MemoryAccess write) {
            // A write already knows a plain write that it did not race with, and its own stream's.
            if (lastWrite == null || !lastWrite.kind.atomic || lastWrite.stream.equals(write.stream)) {
                return released;
            }
            return released.join(lastWrite.seen());
        }

        Cell after(MemoryAccess access) {
            List<MemoryAccess> kept = new ArrayList<>(accesses.size() + 1);
            for (MemoryAccess earlier : accesses) {
                if (!access.supersedes(earlier)) {
                    kept.add(earlier);
                }
            }
            kept.add(access);
            return access.kind.writes
                    ? new Cell(end, kept, access, releasedBefore(access))
                    : new Cell(end, kept, lastWrite, released);
        }
    }

    private final NavigableMap<Long, Cell> cells = new TreeMap<>();
    private long entries;

    /** Returns the number of accesses kept, each counted once for each range that it covers. */
    long entries() {
        return entries;
    }

    /** Records an access to some bytes, unless it races with an earlier one. */
    @Nullable
    Conflict add(MemoryAccess access, long from, long to) {
        split(from);
        split(to);
        NavigableMap<Long, Cell> covered = cells.subMap(from, true, to, false);
        Conflict conflict = check(access, covered);
        if (conflict == null && access.kind.isPlainWrite()) {
            overwrite(access, covered, from, to);
        } else if (conflict == null) {
            append(access, from, to);
        }
        return conflict;
    }

    /** Returns the clock of a rank that has read some bytes atomically. */
    VectorClock acquire(VectorClock clock, long from, long to) {
        Long first = cells.floorKey(from);
        VectorClock known = clock;
        for (Cell cell : cells.subMap(first == null ? from : first, to).values()) {
            known = cell.end > from ? known.join(cell.published()) : known;
        }
        return known;
    }

    private static @Nullable Conflict check(MemoryAccess access, Map<Long, Cell> covered) {
        for (Map.Entry<Long, Cell> entry : covered.entrySet()) {
            for (MemoryAccess earlier : entry.getValue().accesses) {
                long from = entry.getKey();
                long to = entry.getValue().end;
                if (access.racesWith(earlier) && access.reaches(from, to) && earlier.reaches(from, to)) {
                    return new Conflict(earlier, from, to);
                }
                if (earlier.kind.writes && earlier.stream.equals(access.stream)) {
                    access.ownWriteSeen = Math.max(access.ownWriteSeen, earlier.number);
                }
            }
        }
        return null;
    }

    private void overwrite(MemoryAccess access, Map<Long, Cell> covered, long from, long to) {
        VectorClock released = VectorClock.EMPTY;
        for (Cell cell : covered.values()) {
            released = released.join(cell.releasedBefore(access));
            entries -= cell.accesses.size();
        }
        covered.clear();
        put(from, new Cell(to, List.of(access), access, released));
    }

    private void append(MemoryAccess access, long from, long to) {
        for (long offset = from; offset < to; ) {
            Cell cell = cells.get(offset);
            if (cell == null) {
                Long next = cells.higherKey(offset);
                cell = new Cell(next == null ? to : Math.min(next, to), List.of(), null, VectorClock.EMPTY);
            }
            put(offset, cell.after(access));
            offset = cell.end;
        }
    }

    private void split(long offset) {
        Map.Entry<Long, Cell> entry = cells.lowerEntry(offset);
        if (entry != null && entry.getValue().end > offset) {
            put(entry.getKey(), entry.getValue().endingAt(offset));
            put(offset, entry.getValue());
        }
    }

    private void put(long offset, Cell cell) {
        Cell replaced = cells.put(offset, cell);
        entries += cell.accesses.size() - (replaced == null ? 0 : replaced.accesses.size());
    }
}
