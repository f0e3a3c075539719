package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Copies;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;

/**
 * Large reductions in memory that all ranks of a communicator share: a reduce-scatter and an allgather, in rounds. The
 * cell in row i and column j carries rank i's part of what rank j combines, and the diagonal carries the results. It is
 * used between {@link CallSequence#enter} and {@link CallSequence#leave}.
 */
final class SharedReduction {
    /** With more ranks, the cells would be too small to repay two barriers. */
    static final int MAX_RANKS = 32;

    private static final long BUDGET = 2 << 20;
    private static final long LARGEST_CELL = 64 << 10;
    private static final long BARRIER_BYTES = 4096;

    private final Context context;
    private final SharedBarrier barrier;
    private final MemorySegment memory;
    private final int rank;
    private final int size;
    private final long cell;

    /** For each place in the tree of combinations, the rank in whose row its value lies. */
    private final int[] rows;

    SharedReduction(Context context, CallSequence sequence, MemorySegment memory) {
        this.context = context;
        this.barrier = new SharedBarrier(context, sequence, memory);
        this.memory = memory;
        this.rank = context.rank();
        this.size = context.size();
        this.cell = cellBytes(size);
        this.rows = new int[size];
    }

    static long bytes(int ranks) {
        return BARRIER_BYTES + cellBytes(ranks) * ranks * ranks;
    }

    private static long cellBytes(int ranks) {
        return Math.min(LARGEST_CELL, Long.highestOneBit(BUDGET / ranks / ranks));
    }

    void allReduce(Element element, Op op, MemorySegment source, MemorySegment result) {
        for (long start = 0; start < source.byteSize(); start += cell * size) {
            context.engine().pollAndYield();
            context.checkOpen();
            long end = Math.min(source.byteSize(), start + cell * size);
            long part = Math.ceilDiv(end - start, (long) size * Long.BYTES) * Long.BYTES;
            for (int other = 0; other < size; other++) {
                long from = Math.min(end, start + other * part);
                if (other != rank) {
                    Copies.bulk(source, from, memory, at(rank, other), Math.min(part, end - from));
                }
            }
            barrier.agree();
            long mine = Math.min(end, start + rank * part);
            long length = Math.min(part, end - mine);
            long reduced = reduce(element, op, source, mine, length);
            Copies.bulk(memory, reduced, result, mine, length);
            if (reduced != resultOf(rank)) {
                Copies.bulk(memory, reduced, memory, resultOf(rank), length);
            }
            barrier.barrier();
            for (int other = 0; other < size; other++) {
                long from = Math.min(end, start + other * part);
                if (other != rank) {
                    Copies.bulk(memory, resultOf(other), result, from, Math.min(part, end - from));
                }
            }
        }
    }

    /** Combines in the order of {@link Reductions#allReduce}, within the others' cells. Returns where the result is. */
    private long reduce(Element element, Op op, MemorySegment source, long mine, long length) {
        int core = Integer.highestOneBit(size);
        int extra = size - core;
        for (int row = 0; row < size; row++) {
            rows[row] = row;
        }
        for (int count = size, pairs = extra > 0 ? extra : core / 2; count > 1; count -= pairs, pairs = count / 2) {
            for (int pair = 0; pair < pairs; pair++) {
                int kept = rows[2 * pair] == rank ? rows[2 * pair + 1] : rows[2 * pair];
                int added = rows[2 * pair] + rows[2 * pair + 1] - kept;
                MemorySegment values = added == rank ? source : memory;
                long into = at(kept, rank);
                context.engine()
                        .kernels()
                        .combine(element, op, memory, into, values, added == rank ? mine : at(added, rank), length);
                rows[pair] = kept;
            }
            System.arraycopy(rows, 2 * pairs, rows, pairs, count - 2 * pairs);
        }
        return at(rows[0], rank);
    }

    /** A rank refills its row while others may still read results, so a result can stay there only if no third reads it. */
    private long resultOf(int column) {
        return at(size == 2 ? 1 - column : column, column);
    }

    private long at(int row, int column) {
        return BARRIER_BYTES + ((long) row * size + column) * cell;
    }
}
