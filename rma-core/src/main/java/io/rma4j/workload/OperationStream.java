package io.rma4j.workload;

import java.lang.ref.Reference;

/**
 * One rank's operations, made as they are pulled. There is no rewind.
 *
 * <p>The skeleton runs on a virtual thread, but only while a call to this stream waits for it, and at most 256
 * operations ahead. So memory is constant even if the skeleton never ends, and the two never run at the same time.
 *
 * <p>That thread ends with the skeleton, on {@link #close}, or once the garbage collector finds the stream unreachable
 * (which it cannot while the skeleton itself refers to the stream).
 *
 * <p>One thread at a time may use a stream. Its waits ignore interrupts and keep the flag set.
 */
public final class OperationStream implements AutoCloseable {
    private final Coroutine coroutine;

    OperationStream(Workload workload, int rank) {
        coroutine = new Coroutine(workload, rank, this);
    }

    /**
     * Returns the next operation. After the last, it returns {@link Operation.End} every time. If the skeleton threw,
     * then once its earlier operations have been returned, every call throws as {@link Skeleton#run} says.
     *
     * @throws IllegalStateException if the stream is closed
     */
    public Operation next() {
        try {
            return coroutine.next();
        } finally {
            // Otherwise a caller's last pull could count as abandonment while it still waits for its operation.
            Reference.reachabilityFence(this);
        }
    }

    /** Stops the skeleton, and waits until its {@code finally} blocks have run. Closing twice is harmless. */
    @Override
    public void close() {
        coroutine.close();
    }
}
