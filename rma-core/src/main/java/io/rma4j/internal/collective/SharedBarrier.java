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
 * Barriers and reductions of one element, in memory that all ranks of a communicator or window share. Each rank writes a value
 * and a stamp, and reads everyone's. Rounds take two rows in turn, as a rank can be one round ahead but not two. It is
 * used between {@link CallSequence#enter} and {@link CallSequence#leave}.
 */
public final class SharedBarrier {
    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private static final int SLOT = 2 * Long.BYTES;

    private final Context context;
    private final CallSequence sequence;
    private final MemorySegment memory;
    private final int rank;
    private final int size;
    private final long[] values;
    private final Condition allArrived;
    private long rounds;
    private long row;
    private int arrived;

    /** Uses {@link #bytes} of zeroed memory, aligned to eight bytes, which every rank of the context has mapped. */
    public SharedBarrier(Context context, CallSequence sequence, MemorySegment memory) {
        this.context = context;
        this.sequence = sequence;
        this.memory = memory;
        this.rank = context.rank();
        this.size = context.size();
        this.values = new long[size];
        this.allArrived = Condition.of(
                this::haveArrived, _ -> context.name(arrived) + " in " + sequence, _ -> sequence.probe(arrived));
    }

    public static long bytes(int ranks) {
        return 2L * ranks * SLOT;
    }

    public void barrier() {
        exchange(0);
    }

    /** A barrier that also compares the sizes, for which a stamp has no room. */
    void agree() {
        exchange(sequence.signature());
        for (int other = 0; other < size; other++) {
            if (!sequence.agrees(other, sequence.number(), values[other])) {
                sequence.check();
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
        long stamp = (sequence.number() << 1 | (rounds >> 1 & 1)) << CollectiveKind.KIND_BITS
                | CollectiveKind.kind(sequence.signature());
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
        long number = theirs >>> (CollectiveKind.KIND_BITS + 1);
        if (number > sequence.number()
                || (number == sequence.number()
                        && CollectiveKind.kind(theirs) != CollectiveKind.kind(sequence.signature()))) {
            var _ = sequence.agrees(arrived, number, CollectiveKind.kind(theirs));
        }
        sequence.checkNotPassedBy(arrived);
        sequence.check();
    }
}
