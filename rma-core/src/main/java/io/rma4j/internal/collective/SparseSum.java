package io.rma4j.internal.collective;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.topology.Group;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * A sparse reduce-scatter of counts, which is also a barrier. In round k each rank passes on the counts whose distance
 * to their target has bit k set, and adds up those that meet. A fence so takes log P messages for each rank, whose size
 * depends on the targets in use rather than on P. It is used within a collective of the {@link CallSequence}.
 */
public final class SparseSum implements Steps.Allocator {
    /** An entry is a distance above a count, so that sorting brings equal distances together. */
    private static final int COUNT_BITS = 42;

    private static final long COUNT_MASK = (1L << COUNT_BITS) - 1;

    private final Context context;
    private final StepExecutor executor;
    private final Group everyone;

    // A round's messages. Each is a flag, and then entries.
    private long[] sent = new long[4];
    private MemorySegment sentView = MemorySegment.ofArray(sent);
    private long[] received = new long[4];
    private MemorySegment receivedView = MemorySegment.ofArray(received);
    private int receivedCount;

    private long[] entries = new long[4];
    private int length;
    private boolean anyCounted;

    public SparseSum(Context context, CallSequence sequence) {
        this.context = context;
        this.executor = new StepExecutor(context, sequence);
        this.everyone = Group.all(context.rank(), context.size());
    }

    /** Returns whether {@code handled} has reached {@code expected}. Sums are kept modulo 2^42. */
    public static boolean hasReached(long handled, long expected) {
        return ((handled - expected) & COUNT_MASK) <= COUNT_MASK / 2;
    }

    /** Adds to the count for a target, before {@link #sum}. */
    public void add(int target, long count) {
        append((long) Math.floorMod(target - everyone.rank(), everyone.size()) << COUNT_BITS | (count & COUNT_MASK));
    }

    /** Returns the sum of all ranks' counts for this one, and forgets the counts. */
    public long sum() {
        anyCounted = length > 0;
        try {
            for (int distance = 1; distance < everyone.size(); distance *= 2) {
                passOn(distance);
            }
            merge();
            return length == 0 ? 0 : entries[0] & COUNT_MASK;
        } finally {
            length = 0;
        }
    }

    /** Returns whether any rank had a count in the last {@link #sum}. All ranks give the same answer. */
    public boolean anyCounted() {
        return anyCounted;
    }

    public void barrier() {
        Movement.barrier(executor.steps, everyone);
        executor.run();
    }

    private void passOn(int distance) {
        merge();
        if (1 + length > sent.length) {
            sent = new long[2 * (1 + length)];
            sentView = MemorySegment.ofArray(sent);
        }
        sent[0] = anyCounted ? 1 : 0;
        long step = (long) distance << COUNT_BITS;
        int passed = 0;
        int kept = 0;
        for (int i = 0; i < length; i++) {
            if ((entries[i] & step) != 0) {
                sent[++passed] = entries[i] - step;
            } else {
                entries[kept++] = entries[i];
            }
        }
        length = kept;
        int source = Movement.after(everyone, -distance);
        executor.steps.send(Movement.after(everyone, distance), sentView, (1L + passed) * Long.BYTES);
        executor.steps.receive(source, Steps.NOTHING, this);
        executor.run();
        anyCounted |= received[0] != 0;
        for (int i = 1; i < receivedCount; i++) {
            long remaining = received[i] >>> COUNT_BITS;
            require(remaining < everyone.size() && (remaining & (2L * distance - 1)) == 0, source);
            append(received[i]);
        }
    }

    @Override
    public MemorySegment bufferFor(int source, long size) {
        require(size > 0 && size % Long.BYTES == 0 && size <= (1L + everyone.size()) * Long.BYTES, source);
        receivedCount = (int) (size / Long.BYTES);
        if (receivedCount > received.length) {
            received = new long[2 * receivedCount];
            receivedView = MemorySegment.ofArray(received);
        }
        return receivedView;
    }

    private void require(boolean valid, int source) {
        if (!valid) {
            throw context.malformed(source, "a fence's counts are out of place");
        }
    }

    private void append(long entry) {
        if (length == entries.length) {
            entries = Arrays.copyOf(entries, 2 * length);
        }
        entries[length++] = entry;
    }

    private void merge() {
        if (length < 2) {
            return;
        }
        Arrays.sort(entries, 0, length);
        int last = 0;
        for (int i = 1; i < length; i++) {
            if (entries[i] >>> COUNT_BITS == entries[last] >>> COUNT_BITS) {
                entries[last] = (entries[last] & ~COUNT_MASK) | ((entries[last] + entries[i]) & COUNT_MASK);
            } else {
                entries[++last] = entries[i];
            }
        }
        length = last + 1;
    }
}
