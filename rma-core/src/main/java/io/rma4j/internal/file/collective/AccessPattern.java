package io.rma4j.internal.file.collective;

import io.rma4j.internal.file.collective.CollectiveFileCall.Reports;
import io.rma4j.internal.file.request.Direction;
import io.rma4j.internal.file.request.FileAccess;
import io.rma4j.internal.file.request.FileView;
import io.rma4j.internal.file.request.Hint;
import io.rma4j.internal.file.request.Hints;
import io.rma4j.internal.file.request.Realms;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What all ranks ask for in one collective read or write. All hold the same data, and so decide alike. */
public final class AccessPattern {
    private static final int POSITION = 0;
    private static final int BYTES = 1;
    private static final int LOW = 2;
    private static final int HIGH = 3;
    private static final int FILE_SIZE = 4;

    /** An access is dense if it takes at least one in so many bytes of its range. */
    private static final int DENSE = 4;

    private final Reports reports;
    private final Direction direction;
    private final long fileSize;
    private final long limit;
    /** The ranks that have data to move, by their first offset. */
    private final List<Integer> active = new ArrayList<>();

    private AccessPattern(Reports reports, Direction direction) {
        this.reports = reports;
        this.direction = direction;
        long largest = 0;
        for (int rank = 0; rank < reports.ranks(); rank++) {
            // A rank that entered the call early may have read the size before another rank's last write.
            largest = Math.max(largest, reports.get(rank, FILE_SIZE));
        }
        fileSize = largest;
        limit = direction == Direction.READ ? fileSize : FileView.MAX_OFFSET;
        for (int rank = 0; rank < reports.ranks(); rank++) {
            if (reports.get(rank, BYTES) > 0 && reports.get(rank, LOW) < limit) {
                active.add(rank);
            }
        }
        active.sort(Comparator.comparingLong(rank -> reports.get(rank, LOW)));
    }

    /** Collective. A rank whose view overlaps itself asks for nothing here, and reads by itself. */
    public static AccessPattern gather(CollectiveFileCall call, Direction direction, FileAccess mine, long fileSize) {
        Reports reports = mine.bytes() > 0 && mine.view().ascends()
                ? call.agree(mine.position(), mine.bytes(), mine.low(), mine.high(), fileSize)
                : call.agree(0, 0, 0, 0, fileSize);
        return new AccessPattern(reports, direction);
    }

    public Direction direction() {
        return direction;
    }

    /** Cuts a read short at the end of the file. */
    public FileAccess clip(FileAccess access) {
        return direction == Direction.READ ? access.within(fileSize) : access;
    }

    FileAccess accessOf(int rank, FileView view) {
        return clip(new FileAccess(view, reports.get(rank, POSITION), reports.get(rank, BYTES)));
    }

    boolean favoursAggregation(Hints hints, boolean oneHost) {
        long mode = hints.aggregation(direction);
        if (active.isEmpty() || mode != Hint.AUTOMATIC) {
            return !active.isEmpty() && mode == Hint.ALWAYS;
        }
        return interleaves() && !(oneHost && isDenseRead(hints));
    }

    /** Returns the bytes that all ranks ask for together, or {@code most} if that is less. */
    long totalBytes(long most) {
        long total = 0;
        for (int rank : active) {
            total = Math.min(most, total + reports.get(rank, BYTES));
        }
        return total;
    }

    Realms realms(Hints hints, int aggregators) {
        long high = active.stream().mapToLong(r -> reports.get(r, HIGH)).max().orElseThrow();
        return Realms.choose(hints, aggregators, reports.get(active.getFirst(), LOW), Math.min(high, limit), fileSize);
    }

    /**
     * The ranks of a host share its cache, so the file is fetched once however many read it. If each wants a good part
     * of its range, they are done sooner by sieving side by side than by waiting for an aggregator.
     */
    private boolean isDenseRead(Hints hints) {
        return direction == Direction.READ
                && hints.sieving(direction) != Hint.NEVER
                && hints.get(Hint.SIEVE_THRESHOLD) == 0
                && hints.get(Hint.AGGREGATORS) == 0
                && areAllDense();
    }

    private boolean areAllDense() {
        for (int rank : active) {
            if (reports.get(rank, BYTES) < (reports.get(rank, HIGH) - reports.get(rank, LOW)) / DENSE) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether the range of any rank reaches into that of another. */
    public boolean interleaves() {
        for (int i = 1; i < active.size(); i++) {
            if (reports.get(active.get(i), LOW) < reports.get(active.get(i - 1), HIGH)) {
                return true;
            }
        }
        return false;
    }
}
