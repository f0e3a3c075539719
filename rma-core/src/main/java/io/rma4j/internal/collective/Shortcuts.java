package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Runs barriers and all-reductions in shared memory where a communicator has some, and otherwise by messages. */
final class Shortcuts {
    private static final int SMALL_CALLS_BEFORE = 16;
    private static final int LARGE_CALLS_BEFORE = 4;
    private static final long LARGE = 16 << 10;

    private final Context context;
    private final Lockstep lockstep;
    private final Schedules schedules;
    private final CommonMemory forBoard;
    private final CommonMemory forTable;
    private @Nullable Board board;
    private @Nullable Table table;

    Shortcuts(Context context, Lockstep lockstep, Schedules schedules) {
        this.context = context;
        this.lockstep = lockstep;
        this.schedules = schedules;
        this.forBoard = new CommonMemory(context, schedules, SMALL_CALLS_BEFORE, Board.bytes(context.size()));
        this.forTable = new CommonMemory(context, schedules, LARGE_CALLS_BEFORE, Table.bytes(context.size()));
    }

    void barrier() {
        if (board != null) {
            board.barrier();
        } else {
            schedules.barrier();
            afterSmallCall();
        }
    }

    long allReduce(Element element, long bits, Op op) {
        if (board != null) {
            return board.allReduce(element, op, bits);
        }
        long result = schedules.allReduceOne(element, bits, op);
        afterSmallCall();
        return result;
    }

    void allReduce(Element element, Op op, MemorySegment source, MemorySegment result) {
        if (source.byteSize() == element.bytes()) {
            // Another rank may have given the same element as a scalar.
            Scalars.store(element, result, 0, allReduce(element, Scalars.load(element, source, 0), op));
        } else if (source.byteSize() < LARGE || context.size() > Table.MAX_RANKS) {
            schedules.allReduce(element, op, source, result);
        } else if (table != null) {
            table.allReduce(element, op, source, result);
        } else {
            schedules.allReduce(element, op, source, result);
            MemorySegment memory = forTable.afterCall();
            table = memory == null ? null : new Table(context, lockstep, memory);
        }
    }

    private void afterSmallCall() {
        MemorySegment memory = forBoard.afterCall();
        board = memory == null ? null : new Board(context, lockstep, memory);
    }
}
