package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.internal.memory.Stripes;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * What stands before one rank's data, and is mapped by the other ranks of its host: its locks, and counters that they
 * advance. A <em>seat</em> is a rank's place among those that share memory.
 */
final class Header {
    private static final VarHandle COUNTER = JAVA_LONG.varHandle();
    private static final long PAGE = 4096;
    private static final long LINE_PAIR = 128;
    private static final long LOCK = Stripes.BYTES;
    private static final long FENCES = LOCK + LINE_PAIR;

    final Stripes stripes;
    final TicketLock lock;

    private final MemorySegment memory;
    private final long pairs;

    Header(MemorySegment memory, int seats) {
        this.memory = memory;
        this.stripes = new Stripes(memory);
        this.lock = new TicketLock(memory.asSlice(LOCK, TicketLock.BYTES));
        this.pairs = pairsAt(seats);
    }

    /** Returns a header's size: whole pages, so that the data starts on one. */
    static long bytes(int seats) {
        return (pairsAt(seats) + seats * LINE_PAIR + PAGE - 1) & -PAGE;
    }

    /** Says how many fences a seat has entered. They share lines, so the last to arrive sees the others for free. */
    void setFences(int seat, long count) {
        set(FENCES + (long) seat * Long.BYTES, count);
    }

    long fences(int seat) {
        return get(FENCES + (long) seat * Long.BYTES);
    }

    /** Returns the counters between this header's rank and a seat that is not lower. */
    Pair pairWith(int seat, boolean fromHere) {
        long line = pairs + seat * LINE_PAIR;
        return new Pair(fromHere ? line : line + Pair.BYTES);
    }

    /** What one rank of a pair tells the other. Both directions share a line, so an answer travels with the news. */
    final class Pair {
        private static final long BYTES = 2 * Long.BYTES;

        private final long offset;

        private Pair(long offset) {
            this.offset = offset;
        }

        void setPosts(long count) {
            set(offset, count);
        }

        long posts() {
            return get(offset);
        }

        void setCompletes(long count) {
            set(offset + Long.BYTES, count);
        }

        long completes() {
            return get(offset + Long.BYTES);
        }
    }

    private static long pairsAt(int seats) {
        return (FENCES + (long) seats * Long.BYTES + LINE_PAIR - 1) & -LINE_PAIR;
    }

    private void set(long offset, long count) {
        // Release: a rank that sees this count must also see all that was written before it.
        COUNTER.setRelease(memory, offset, count);
    }

    private long get(long offset) {
        return (long) COUNTER.getAcquire(memory, offset);
    }
}
