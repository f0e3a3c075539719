package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Kernels;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;

/**
 * Large reductions in memory that all ranks of a communicator share: a reduce-scatter and an allgather, in rounds. The
 * cell in row i and column j carries rank i's part of what rank j combines, and the diagonal carries the results. It is
 * used between {@link Lockstep#enter} and {@link Lockstep#leave}.
 */
final class Table {
    /** With more ranks, the cells would be too small to repay two barriers. */
    static final int MAX_RANKS = 32;

    private static final long BUDGET = 2 << 20;
    private static final long LARGEST_CELL = 64 << 10;
    private static final long BOARD_BYTES = 4096;

    private final Context context;
    private final Board board;
    private final MemorySegment memory;
    private final int rank;
    private final int size;
    private final long cell;

    /** For each place in the tree of combinations, the rank in whose row its value lies. */
    private final int[] rows;

    Table(Context context, Lockstep lockstep, MemorySegment memory) {
        this.context = context;
        this.board = new Board(context, lockstep, memory);
        this.memory = memory;
        this.rank = context.rank();
        this.size = context.size();
        this.cell = cellBytes(size);
        this.rows = new int[size];
    }

    static long bytes(int ranks) {
        return BOARD_BYTES + cellBytes(ranks) * ranks * ranks;
    }

    private static long cellBytes(int ranks) {
        return Math.min(LARGEST_CELL, Long.highestOneBit(BUDGET / ranks / ranks));
    }

    void allReduce(Element element, Op op, MemorySegment source, MemorySegment result) {
        for (long start = 0; start < source.byteSize(); start += cell * size) {
            context.engine().breathe();
            context.checkOpen();
            long end = Math.min(source.byteSize(), start + cell * size);
            long part = Math.ceilDiv(end - start, (long) size * Long.BYTES) * Long.BYTES;
            for (int other = 0; other < size; other++) {
                long from = Math.min(end, start + other * part);
                if (other != rank) {
                    MemorySegment.copy(source, from, memory, at(rank, other), Math.min(part, end - from));
                }
            }
            board.agree();
            long mine = Math.min(end, start + rank * part);
            long length = Math.min(part, end - mine);
            reduce(element, op, source.asSlice(mine, length), result.asSlice(mine, length));
            MemorySegment.copy(result, mine, memory, at(rank, rank), length);
            board.barrier();
            for (int other = 0; other < size; other++) {
                long from = Math.min(end, start + other * part);
                if (other != rank) {
                    MemorySegment.copy(memory, at(other, other), result, from, Math.min(part, end - from));
                }
            }
        }
    }

    /** Combines in the order of {@link Reductions#allReduce}. This rank's own row is its source, and then its result. */
    private void reduce(Element element, Op op, MemorySegment source, MemorySegment result) {
        int core = Integer.highestOneBit(size);
        int extra = size - core;
        MemorySegment own = source;
        for (int row = 0; row < size; row++) {
            rows[row] = row;
        }
        for (int count = size, pairs = extra > 0 ? extra : core / 2; count > 1; count -= pairs, pairs = count / 2) {
            for (int pair = 0; pair < pairs; pair++) {
                int left = rows[2 * pair];
                int right = rows[2 * pair + 1];
                if (left == rank || right == rank) {
                    Kernels.combine(
                            element, op, own, 0, memory, at(left + right - rank, rank), result, 0, own.byteSize());
                    own = result;
                    rows[pair] = rank;
                } else {
                    long into = at(left, rank);
                    Kernels.combine(element, op, memory, into, memory, at(right, rank), memory, into, own.byteSize());
                    rows[pair] = left;
                }
            }
            System.arraycopy(rows, 2 * pairs, rows, pairs, count - 2 * pairs);
        }
    }

    private long at(int row, int column) {
        return BOARD_BYTES + ((long) row * size + column) * cell;
    }
}
