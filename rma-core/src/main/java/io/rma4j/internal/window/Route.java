package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The way to one rank's part of a window. Offsets count bytes, and are checked before they come here. Any thread may
 * call it, without the progress lock unless a method says so.
 */
abstract sealed class Route permits DirectRoute, HandlerRoute {
    final int rank;

    /** The size of the rank's memory. */
    final long bytes;

    /** Whether it leads to this very rank. */
    final boolean own;

    /** The rank's lock, if it is mapped here, which it may be though the data is not. */
    final @Nullable TicketLock lock;

    /** The route that was made before this one. */
    final @Nullable Route earlier;

    final Grant grant = new Grant();
    final PostStart.Counts counts;

    Route(int rank, long bytes, WindowMemory memory, @Nullable Route earlier) {
        this.rank = rank;
        this.bytes = bytes;
        int seat = memory.seatOf(rank);
        this.own = rank == memory.rank();
        this.lock = seat < 0 ? null : memory.header(seat).lock;
        this.earlier = earlier;
        this.counts = new PostStart.Counts(memory.counters(memory.rank(), rank), memory.counters(rank, memory.rank()));
    }

    abstract void put(long offset, Element element, long bits);

    abstract long get(long offset, Element element);

    abstract void accumulate(long offset, Element element, long bits, Op op);

    abstract long getAndAccumulate(long offset, Element element, long bits, Op op);

    abstract long compareAndExchange(long offset, Element element, long expected, long bits);

    abstract void put(long offset, MemorySegment source);

    abstract void get(long offset, MemorySegment destination);

    abstract void putSignal(long offset, MemorySegment source, long signalOffset, long signal, Op op);

    /** Runs a bulk operation until it is done with its buffers. */
    abstract void perform(Plan plan);

    abstract Request begin(Plan plan);

    /** Waits until this rank's operations are done, here and at the target. */
    abstract void flush();

    /** Notes that an epoch admits operations, until {@link #shut}. */
    void open() {}

    /** Notes that this rank holds the lock, until {@link #shut}. */
    void openLocked() {}

    /** Forgets what was noted of an epoch that is ending. */
    void shut() {}

    /** Applies the direct operations that were put off. */
    void settle() {}

    /** Throws, once, if the target has reported a write to memory that was not attached. */
    abstract void reportRefusal();
}
