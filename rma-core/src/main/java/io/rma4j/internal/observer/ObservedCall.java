package io.rma4j.internal.observer;

import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.internal.memory.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * One call that an {@link Observer} follows, used by the calling thread. The methods here do nothing, and outside the
 * simulator no subclass is loaded, so the compiler removes them.
 *
 * <p>A call describes itself before it does anything. The description takes effect when the call first waits, or else at
 * {@link #succeeded}. A call that is closed before either was refused, and counts for nothing.
 */
public class ObservedCall implements AutoCloseable {
    /** Stands for every call that nobody observes. */
    public static final ObservedCall NONE = new ObservedCall();

    protected ObservedCall() {}

    /** Gives the ranks that a post or a start names. */
    public void names(int[] ranks) {}

    /** Says that the call sends one message. */
    public void sends(int target, int tag) {}

    /** Says that the call starts a receive. */
    public void receives(int source, int tag) {}

    /** Says that a blocking receive has succeeded in taking this message, or a probe in seeing it, and returns it. */
    public Status found(Status status) {
        return status;
    }

    /** Says that a mailbox's handler is about to run on the next message from a rank. The handler may make calls. */
    public void handles(int source) {}

    /** Says that an operation, which has passed its checks, is about to access the window of the call's peer. */
    public void accesses(AccessType type, Footprint footprint) {}

    /**
     * Returns whether the call is to give its write, of this many bytes, to {@link #hold} instead of issuing it. Every
     * write that brings no result asks, after it has reported its accesses.
     */
    public boolean holdsWrite(long bytes) {
        return false;
    }

    /**
     * Takes a write to issue later, on any thread, but before this rank's next operation on the target.
     *
     * @param flush waits until the target has applied it; null if it must be issued within its epoch
     */
    public void hold(long bytes, Runnable write, @Nullable Runnable flush) {}

    /** Says that the call has read the signal at this offset in this rank's own part of the window. */
    public void saw(long offset) {}

    /** Says that the memory at this offset is no longer part of a dynamic window. */
    public void detached(long offset) {}

    /** Says that a call which often only polls, such as a compare-and-exchange, has changed something. */
    public void madeProgress() {}

    /** Says that a blocking call reads or writes one of the user's buffers. */
    public void uses(Buffer buffer, boolean written) {}

    /** Says that an {@code Async} call borrows a buffer, and returns the buffer that the call must use in its place. */
    public Buffer borrows(Buffer buffer, boolean written) {
        return buffer;
    }

    /** Says that a blocking call has done what it was asked. One that gives up, as a {@code tryLock} may, has not. */
    public void succeeded() {}

    /** Says that a blocking call has {@link #succeeded} with this result, and returns the result. */
    public final <T extends @Nullable Object> T returning(T result) {
        succeeded();
        return result;
    }

    /** Says that an {@code Async} call has started, and returns the request to give to the user. */
    public Request started(Request request) {
        return request;
    }

    /** Returns whether a request that is done should still deny it, as it could if it had been slower. */
    public boolean hidesCompletion() {
        return false;
    }

    /** Says that the call returns a future, on which the program may then wait outside the library. */
    public void givesFuture() {}

    /** Ends the call, and may delay the thread. The caller holds no lock. */
    @Override
    public void close() {}
}
