package io.rma4j.internal.window.route;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The seam for moving data: the way to one rank's part of a window. Offsets count bytes, and all arguments are checked
 * before they come here. One thread's operations take effect in the order of its calls. Any thread may call a route,
 * without the progress lock unless a method says that it needs it.
 */
public abstract class Route {
    public final int rank;

    /** The size of the rank's memory. */
    public final long bytes;

    public final Synchroniser synchroniser;
    public final EpochState epoch = new EpochState();

    /** The route that was made before this one. */
    public final @Nullable Route earlier;

    protected Route(Routes routes, int rank, Synchroniser synchroniser) {
        this.rank = rank;
        this.bytes = routes.bytesAt(rank);
        this.synchroniser = synchroniser;
        this.earlier = routes.latest();
    }

    /**
     * Operates on one element, held as its bits sign-extended to a long, and returns the old bits if the kind fetches.
     * Only a compare-and-exchange uses {@code expected}.
     */
    public abstract long scalar(OperationKind kind, long offset, Element element, Op op, long bits, long expected);

    /** Starts a bulk operation. It returns null if that is done with its buffers, as it must be unless it is async. */
    public abstract @Nullable Request transfer(Transfer transfer);

    /** Performs a put, and then combines a signal into a long, with no other write of this rank between the two. */
    public abstract void putSignal(Transfer put, long signalOffset, long signal, Op op);

    /** Waits until this rank's operations are done, here and at the target. The caller adds a memory fence. */
    public abstract void flush();

    /** Sends what the next {@link #flush} will wait for, so that round trips can overlap. It needs the lock. */
    public void startFlush() {}

    /**
     * Waits until every operation is done, or is a write whose records precede any that this rank sends next. Returns
     * how many writes have ever gone as records, which is what the target's handlers count. It needs the lock.
     */
    public long drain() {
        return 0;
    }

    /** Learns from a fence that the target has handled the first {@code writes} writes. It needs the lock. */
    public void confirm(long writes) {}

    /** Applies the operations that the route has put off. */
    public void applyDeferred() {}

    /** Notes that an epoch admits operations, until {@link #endAccess}, and whether this rank holds the lock. */
    public void beginAccess(boolean locked) {}

    public void endAccess() {}

    /** Returns the rank's memory, if loads and stores can reach it. */
    public @Nullable MemorySegment mapped() {
        return null;
    }

    /** Returns, once, the error for a write that the target has refused because nothing was attached there. */
    public @Nullable RuntimeException takeRefusal() {
        return null;
    }

    /** Returns the handler of the rank's replies to this route's records. It needs the lock. */
    protected Handler replies() {
        throw Message.malformed("it answers an operation that was never sent");
    }
}
