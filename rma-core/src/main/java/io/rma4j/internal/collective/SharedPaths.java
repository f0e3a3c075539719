package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Runs barriers and all-reductions in shared memory where a communicator has some, and otherwise by messages. */
final class SharedPaths {
    private static final int SMALL_CALLS_BEFORE = 16;
    private static final int LARGE_CALLS_BEFORE = 4;
    private static final long LARGE = 16 << 10;

    private final Context context;
    private final CallSequence sequence;
    private final Schedules schedules;
    private final CollectiveMemory forBarrier;
    private final CollectiveMemory forReduction;
    private @Nullable SharedBarrier barrier;
    private @Nullable SharedReduction reduction;

    SharedPaths(Context context, CallSequence sequence, Schedules schedules) {
        this.context = context;
        this.sequence = sequence;
        this.schedules = schedules;
        this.forBarrier =
                new CollectiveMemory(context, schedules, SMALL_CALLS_BEFORE, SharedBarrier.bytes(context.size()));
        this.forReduction =
                new CollectiveMemory(context, schedules, LARGE_CALLS_BEFORE, SharedReduction.bytes(context.size()));
    }

    void barrier() {
        if (barrier != null) {
            barrier.barrier();
        } else {
            schedules.barrier();
            afterSmallCall();
        }
    }

    long allReduce(Element element, long bits, Op op) {
        if (barrier != null) {
            return barrier.allReduce(element, op, bits);
        }
        long result = schedules.allReduceOne(element, bits, op);
        afterSmallCall();
        return result;
    }

    void allReduce(Element element, Op op, MemorySegment source, MemorySegment result) {
        if (source.byteSize() == element.bytes()) {
            // Another rank may have given the same element as a scalar.
            Scalars.store(element, result, 0, allReduce(element, Scalars.load(element, source, 0), op));
        } else if (source.byteSize() < LARGE || context.size() > SharedReduction.MAX_RANKS) {
            schedules.allReduce(element, op, source, result);
        } else if (reduction != null) {
            reduction.allReduce(element, op, source, result);
        } else {
            schedules.allReduce(element, op, source, result);
            MemorySegment memory = forReduction.afterCall();
            reduction = memory == null ? null : new SharedReduction(context, sequence, memory);
        }
    }

    private void afterSmallCall() {
        MemorySegment memory = forBarrier.afterCall();
        barrier = memory == null ? null : new SharedBarrier(context, sequence, memory);
    }
}
