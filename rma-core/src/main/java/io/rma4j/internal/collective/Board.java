package io.rma4j.internal.collective;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Op;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Barriers and reductions of one element, in memory that all ranks of a communicator share. Each rank writes a value
 * and a stamp, and reads everyone's. Rounds take two rows in turn, as a rank can be one round ahead but not two. It is
 * used between {@link Lockstep#enter} and {@link Lockstep#leave}.
 */
final class Board {
    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private static final int SLOT = 2 * Long.BYTES;

    private final Context context;
    private final Lockstep lockstep;
    private final MemorySegment memory;
    private final int rank;
    private final int size;
    private final long[] values;
    private final Condition allArrived;
    private long rounds;
    private long row;
    private int arrived;

    Board(Context context, Lockstep lockstep, MemorySegment memory) {
        this.context = context;
        this.lockstep = lockstep;
        this.memory = memory;
        this.rank = context.rank();
        this.size = context.size();
        this.values = new long[size];
        this.allArrived = new Condition(
                this::haveArrived, _ -> context.name(arrived) + " in " + lockstep, _ -> lockstep.probe(arrived));
    }

    static long bytes(int ranks) {
        return 2L * ranks * SLOT;
    }

    void barrier() {
        exchange(0);
    }

    /** A barrier that also compares the sizes, for which a stamp has no room. */
    void agree() {
        exchange(lockstep.signature());
        for (int other = 0; other < size; other++) {
            if (!lockstep.agrees(other, lockstep.number(), values[other])) {
                lockstep.check();
            }
        }
    }

    /** Combines in the order of {@link Reductions#allReduce}, so that reals give the same bits either way. */
    long allReduce(Element element, Op op, long bits) {
        exchange(bits);
        int core = Integer.highestOneBit(size);
        int extra = size - core;
        for (int place = 0; place < core && extra > 0; place++) {
            values[place] = place < extra
                    ? Scalars.combine(element, op, values[2 * place], values[2 * place + 1])
                    : values[place + extra];
        }
        for (int count = core / 2; count > 0; count /= 2) {
            for (int place = 0; place < count; place++) {
                values[place] = Scalars.combine(element, op, values[2 * place], values[2 * place + 1]);
            }
        }
        return values[0];
    }

    private void exchange(long bits) {
        rounds++;
        row = (rounds & 1) * size * SLOT;
        // The bit of the round tells apart two uses of a row within one collective.
        long stamp = (lockstep.number() << 1 | (rounds >> 1 & 1)) << Call.KIND_BITS | Call.kind(lockstep.signature());
        long slot = row + (long) rank * SLOT;
        WORD.set(memory, slot + Long.BYTES, bits);
        // Release: a rank that sees the stamp must also see the value, and all that was written before the call.
        WORD.setRelease(memory, slot, stamp);
        arrived = 0;
        context.await(allArrived, stamp);
    }

    private boolean haveArrived(long stamp) {
        for (; arrived < size; arrived++) {
            long slot = row + (long) arrived * SLOT;
            long theirs = (long) WORD.getAcquire(memory, slot);
            if (theirs != stamp) {
                checkStillExpected(theirs);
                return false;
            }
            values[arrived] = (long) WORD.get(memory, slot + Long.BYTES);
        }
        return true;
    }

    private void checkStillExpected(long theirs) {
        long number = theirs >>> (Call.KIND_BITS + 1);
        if (number > lockstep.number()
                || (number == lockstep.number() && Call.kind(theirs) != Call.kind(lockstep.signature()))) {
            var _ = lockstep.agrees(arrived, number, Call.kind(theirs));
        }
        lockstep.checkNotPassedBy(arrived);
        lockstep.check();
    }
}
