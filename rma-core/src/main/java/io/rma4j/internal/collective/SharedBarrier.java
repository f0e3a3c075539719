package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Barriers and reductions of one element, in memory that all ranks of a communicator or window share. Each rank writes a
 * value and a stamp, and reads everyone's. Rounds take two rows in turn, as a rank can be one round ahead but not two. It
 * is used at most once within each collective of the {@link CallSequence}.
 */
public final class SharedBarrier extends CollectiveWait {
    /** A stamp and a value for each rank, in each row. A buffer compiles to far less code than a segment does. */
    private final LongBuffer slots;

    private final int size;
    private final long[] values;

    /** The {@link Reductions#order}, once a reduction has needed it. */
    private int[] order = {};

    private int row;
    private int arrived;

    /** Uses {@link #bytes} of zeroed memory, aligned to eight bytes, which every rank of the context has mapped. */
    public SharedBarrier(Context context, CallSequence sequence, MemorySegment memory) {
        super(context, sequence);
        this.slots = memory.asByteBuffer().order(ByteOrder.nativeOrder()).asLongBuffer();
        this.size = context.size();
        this.values = new long[size];
    }

    public static long bytes(int ranks) {
        return 4L * ranks * Long.BYTES;
    }

    public void barrier() {
        exchange(0);
    }

    /** Combines one element from each rank. With no element it is a barrier. */
    long allReduce(@Nullable Element element, Op op, long bits) {
        exchange(bits);
        if (element == null) {
            return 0;
        }
        if (order.length == 0) {
            order = Reductions.order(size);
        }
        for (int i = 0; i < order.length; i += 2) {
            values[order[i + 1]] = Scalars.combine(element, op, values[order[i]], values[order[i + 1]]);
        }
        return values[size - 1];
    }

    private void exchange(long bits) {
        row = 2 * size - row;
        long stamp = stamp();
        int slot = row + 2 * context.rank();
        slots.put(slot + 1, bits);
        // Release: a rank that sees the stamp must also see the value, and all that was written before the call.
        VarHandle.releaseFence();
        slots.put(slot, stamp);
        arrived = 0;
        questions = 0;
        context.await(this, stamp);
    }

    @Override
    public boolean isMet(long stamp) {
        for (; arrived < size; arrived++) {
            long theirs = slots.get(row + 2 * arrived);
            // Acquire: this pairs with the release in exchange.
            VarHandle.acquireFence();
            if (theirs != stamp) {
                checkStillExpected(theirs);
                return false;
            }
            values[arrived] = slots.get(row + 2 * arrived + 1);
        }
        return true;
    }

    private void checkStillExpected(long theirs) {
        long number = theirs >>> CollectiveKind.SHORT_BITS;
        if (number >= sequence.number()) {
            var _ = sequence.agrees(arrived, number, theirs - (number << CollectiveKind.SHORT_BITS), 0);
        }
        sequence.waitsFor(arrived);
    }

    @Override
    int neededRank() {
        return arrived < size && slots.get(row + 2 * arrived) != stamp() ? arrived : Steps.NOBODY;
    }

    private long stamp() {
        return sequence.number() << CollectiveKind.SHORT_BITS | sequence.signature();
    }
}
