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
            long start,
            long end,
            List<MemoryAccess> accesses,
            @Nullable MemoryAccess lastWrite,
            VectorClock released) {
        Cell part(long from, long to) {
            return new Cell(from, to, accesses, lastWrite, released);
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
                    ? new Cell(start, end, kept, access, releasedBefore(access))
                    : new Cell(start, end, kept, lastWrite, released);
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
        List<Cell> covered = cut(from, to);
        Conflict conflict = check(access, covered);
        if (conflict == null && access.kind.isPlainWrite()) {
            overwrite(access, covered, from, to);
        } else if (conflict == null) {
            append(access, covered, from, to);
        }
        return conflict;
    }

    /** Returns the clock of a rank that has read some bytes atomically. */
    VectorClock acquire(VectorClock clock, long from, long to) {
        VectorClock known = clock;
        for (Cell cell : overlapping(from, to)) {
            known = known.join(cell.published());
        }
        return known;
    }

    /** Returns the cells that share bytes with a range, in ascending order. One search finds none, or a single one. */
    private List<Cell> overlapping(long from, long to) {
        Map.Entry<Long, Cell> last = cells.lowerEntry(to);
        if (last == null || last.getValue().end <= from) {
            return List.of();
        }
        if (last.getValue().start <= from) {
            return List.of(last.getValue());
        }
        Map.Entry<Long, Cell> first = cells.floorEntry(from);
        long start = first != null && first.getValue().end > from ? first.getKey() : from;
        return new ArrayList<>(cells.subMap(start, to).values());
    }

    /** Splits the cells that reach beyond a range, and returns those that then lie within it. */
    private List<Cell> cut(long from, long to) {
        List<Cell> found = overlapping(from, to);
        if (found.isEmpty() || (found.getFirst().start >= from && found.getLast().end <= to)) {
            return found;
        }
        split(from);
        split(to);
        return overlapping(from, to);
    }

    private static @Nullable Conflict check(MemoryAccess access, List<Cell> covered) {
        for (Cell cell : covered) {
            for (MemoryAccess earlier : cell.accesses) {
                if (access.racesWith(earlier)
                        && access.reaches(cell.start, cell.end)
                        && earlier.reaches(cell.start, cell.end)) {
                    return new Conflict(earlier, cell.start, cell.end);
                }
                if (earlier.kind.writes && earlier.stream.equals(access.stream)) {
                    access.ownWriteSeen = Math.max(access.ownWriteSeen, earlier.number);
                }
            }
        }
        return null;
    }

    private void overwrite(MemoryAccess access, List<Cell> covered, long from, long to) {
        VectorClock released = VectorClock.EMPTY;
        for (Cell cell : covered) {
            released = released.join(cell.releasedBefore(access));
            if (cell.start != from) {
                entries -= cell.accesses.size();
                cells.remove(cell.start);
            }
        }
        put(new Cell(from, to, List.of(access), access, released));
    }

    private void append(MemoryAccess access, List<Cell> covered, long from, long to) {
        long offset = from;
        for (Cell cell : covered) {
            fillGap(access, offset, cell.start);
            put(cell.after(access));
            offset = cell.end;
        }
        fillGap(access, offset, to);
    }

    private void fillGap(MemoryAccess access, long from, long to) {
        if (from < to) {
            put(new Cell(from, to, List.of(access), access.kind.writes ? access : null, VectorClock.EMPTY));
        }
    }

    private void split(long offset) {
        Map.Entry<Long, Cell> entry = cells.lowerEntry(offset);
        if (entry != null && entry.getValue().end > offset) {
            Cell cell = entry.getValue();
            put(cell.part(cell.start, offset));
            put(cell.part(offset, cell.end));
        }
    }

    private void put(Cell cell) {
        Cell replaced = cells.put(cell.start, cell);
        entries += cell.accesses.size() - (replaced == null ? 0 : replaced.accesses.size());
    }
}
