package io.rma4j.internal.window.wire;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.internal.collective.SharedBarrier;
import io.rma4j.internal.memory.Stripes;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * What stands before one rank's data, and is mapped by the other ranks of its host: its locks, and counters that they
 * advance. A <em>local rank</em> is a rank's place among those that share memory.
 */
public final class WindowHeader {
    private static final long PAGE = 4096;
    private static final long LINE_PAIR = 128;
    private static final long LOCK = Stripes.BYTES;
    private static final long BARRIER = LOCK + LINE_PAIR;

    public final Stripes stripes;
    public final TicketLock lock;

    private final MemorySegment memory;
    private final int localRanks;

    public WindowHeader(MemorySegment memory, int localRanks) {
        this.memory = memory;
        this.localRanks = localRanks;
        this.stripes = new Stripes(memory);
        this.lock = new TicketLock(memory.asSlice(LOCK, TicketLock.BYTES));
    }

    /** Returns a header's size: whole pages, so that the data starts on one. */
    public static long bytes(int localRanks) {
        return (countersAt(localRanks) + localRanks * LINE_PAIR + PAGE - 1) & -PAGE;
    }

    /** Returns the memory for the {@link SharedBarrier} of fences. Only the first local rank's is used. */
    public MemorySegment barrier() {
        return memory.asSlice(BARRIER, SharedBarrier.bytes(localRanks));
    }

    /** Returns the counters of one direction between this header's rank and a local rank that is not lower. */
    public Counters countersWith(int localRank, boolean fromHere) {
        long line = countersAt(localRanks) + localRank * LINE_PAIR;
        return new Counters(memory, fromHere ? line : line + Counters.BYTES);
    }

    private static long countersAt(int localRanks) {
        return (BARRIER + SharedBarrier.bytes(localRanks) + LINE_PAIR - 1) & -LINE_PAIR;
    }

    /**
     * How often one rank has posted to another, and completed at it. The two directions of a pair share a cache line,
     * so a rank that fetches the line to answer gets the other's news with it.
     */
    public static final class Counters {
        public static final int POSTS = 0;
        public static final int COMPLETES = Long.BYTES;

        private static final long BYTES = 2 * Long.BYTES;
        private static final VarHandle COUNTER = JAVA_LONG.varHandle();

        private final MemorySegment memory;
        private final long offset;

        private Counters(MemorySegment memory, long offset) {
            this.memory = memory;
            this.offset = offset;
        }

        public void set(int counter, long count) {
            // Release: a rank that sees this count must also see all that was written before it.
            COUNTER.setRelease(memory, offset + counter, count);
        }

        public long get(int counter) {
            return (long) COUNTER.getAcquire(memory, offset + counter);
        }
    }
}
