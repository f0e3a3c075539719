package io.rma4j.internal.observer;

import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.internal.memory.Buffer;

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

    /** Says which message a blocking receive has taken, or a probe has seen. */
    public void found(Status status) {}

    /** Says that a mailbox's handler is about to run on the next message from a rank. The handler may make calls. */
    public void handles(int source) {}

    /** Says that a blocking call reads or writes one of the user's buffers. */
    public void uses(Buffer buffer, boolean written) {}

    /** Says that an {@code Async} call borrows a buffer, and returns the buffer that the call must use in its place. */
    public Buffer borrows(Buffer buffer, boolean written) {
        return buffer;
    }

    /** Says that a blocking call has done what it was asked. One that gives up, as a {@code tryLock} may, has not. */
    public void succeeded() {}

    /** Says that an {@code Async} call has started, and returns the request to give to the user. */
    public Request started(Request request) {
        return request;
    }

    /** Returns whether a request that is done should still deny it, as it could if it had been slower. */
    public boolean hidesCompletion() {
        return false;
    }

    /** Ends the call, and may delay the thread. The caller holds no lock. */
    @Override
    public void close() {}
}
