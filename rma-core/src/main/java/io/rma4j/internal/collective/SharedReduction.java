package io.rma4j.internal.collective;

import io.rma4j.internal.topology.Group;
import java.lang.foreign.MemorySegment;

/**
 * The schedule of a large allReduce in memory that all ranks share. It goes in rounds. In each, every rank copies a
 * part of its data to the cell of each other rank, combines the cells of its own part in place, and fetches the others'
 * results. A cache line so changes cores twice, where messages through rings move it four times.
 */
final class SharedReduction implements Steps.Continuation {
    /** Below this size, the two barriers of a round cost more than it saves. */
    static final long LEAST_BYTES = 16 << 10;

    /** With more ranks, the cells would be too small to repay their barriers. */
    static final int MOST_RANKS = 16;

    private static final long BUDGET = 2 << 20;

    /** Each round has two barriers, and each of those can cost a time slice while the compiler needs a core. */
    private static final long LARGEST_CELL = 256 << 10;

    private final Group team;
    private final MemorySegment block;
    private final long cellBytes;

    /** Pairs of ranks. The data of the first is combined into the cell that came from the second. */
    private final int[] combinations;

    private MemorySegment source = Steps.NOTHING;
    private MemorySegment result = Steps.NOTHING;

    // The bytes of the buffers that the latest round covers, and the size of its parts.
    private long start;
    private long end;
    private long partBytes;

    /** Uses a block of {@link #bytes}, which the team's two or more ranks have mapped. */
    SharedReduction(Group team, MemorySegment block) {
        this.team = team;
        this.block = block;
        this.cellBytes = cellBytes(team.size());
        this.combinations = combinations(team);
    }

    static long bytes(int ranks) {
        return cellBytes(ranks) * ranks * ranks;
    }

    private static long cellBytes(int ranks) {
        return Math.min(LARGEST_CELL, Long.highestOneBit(BUDGET / ranks / ranks));
    }

    /** Has the steps planned round by round, so that their list stays short. */
    void allReduce(Steps steps, MemorySegment source, MemorySegment result) {
        this.source = source;
        this.result = result;
        end = 0;
        steps.continueWith(this);
    }

    @Override
    public boolean addNext(Steps steps) {
        start = end;
        end = Math.min(source.byteSize(), start + cellBytes * team.size());
        if (start == end) {
            return false;
        }
        partBytes = Math.ceilDiv(end - start, (long) team.size() * Long.BYTES) * Long.BYTES;
        int own = team.rank();
        for (int distance = 1; distance < team.size(); distance++) {
            int rank = Movement.after(team, distance);
            steps.copy(source, partAt(rank), block, cell(own, rank), sizeOf(rank));
        }
        Movement.barrier(steps, team);

        for (int i = 0; i < combinations.length; i += 2) {
            boolean isOwn = combinations[i] == own;
            long at = isOwn ? partAt(own) : cell(combinations[i], own);
            steps.combine(isOwn ? source : block, at, block, cell(combinations[i + 1], own), sizeOf(own));
        }
        long reduced = cell(combinations[combinations.length - 1], own);
        if (reduced != resultCell(own)) {
            steps.copy(block, reduced, block, resultCell(own), sizeOf(own));
        }
        steps.copy(block, reduced, result, partAt(own), sizeOf(own));
        Movement.barrier(steps, team);

        for (int distance = 1; distance < team.size(); distance++) {
            int rank = Movement.after(team, distance);
            steps.copy(block, resultCell(rank), result, partAt(rank), sizeOf(rank));
        }
        return true;
    }

    @Override
    public void end() {
        source = Steps.NOTHING;
        result = Steps.NOTHING;
    }

    /** Follows {@link Reductions#order}, but never stores in a rank's own data, which is the caller's and only read. */
    private static int[] combinations(Group team) {
        int[] pairs = Reductions.order(team.size());
        int[] holders = new int[team.size()];
        for (int rank = 0; rank < holders.length; rank++) {
            holders[rank] = rank;
        }
        for (int i = 0; i < pairs.length; i += 2) {
            int left = holders[pairs[i]];
            int right = holders[pairs[i + 1]];
            // The operations commute.
            int into = right == team.rank() ? left : right;
            holders[pairs[i + 1]] = into;
            pairs[i] = left + right - into;
            pairs[i + 1] = into;
        }
        return pairs;
    }

    /** Returns where the part that a rank combines in this round starts in the caller's buffers. */
    private long partAt(int rank) {
        return Math.min(end, start + rank * partBytes);
    }

    private long sizeOf(int rank) {
        return partAt(rank + 1) - partAt(rank);
    }

    /**
     * Returns where a rank leaves its result. A rank refills its cells while others still read results, so only between
     * two ranks, where the reader is the one that refills it, can a result stay in the cell in which it was made.
     */
    private long resultCell(int rank) {
        return cell(team.size() == 2 ? 1 - rank : rank, rank);
    }

    /** Returns the offset in the block of the cell from one rank to another. */
    private long cell(int from, int to) {
        return ((long) from * team.size() + to) * cellBytes;
    }
}
