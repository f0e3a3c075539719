package io.rma4j;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * An operation that has started, and borrows its buffers until it is done. Being done is local: a source may be
 * overwritten and a result may be read, but a write may not have reached its target yet.
 *
 * <p>Any thread may use a request, any number of times. It need not be awaited if a fence, flush, unlock or complete
 * covers it. Only the library makes requests.
 */
public abstract class Request {
    /** For the library's own subclasses. */
    protected Request() {}

    /**
     * Waits until the operation is done, and throws its failure if it has one. An interrupt is kept, and ignored
     * unless {@code rma.interrupt} is {@code fail}.
     *
     * @throws CancellationException if it was cancelled
     * @throws RankFailedException if a rank fails, or closes without matching the operation
     */
    public abstract void await();

    /**
     * Waits like {@link #await()}, but returns false once the limit has passed. The request then stays usable, and still
     * borrows its buffers. A limit of zero or less only looks.
     */
    public boolean await(Duration limit) {
        long start = System.nanoTime();
        while (!isDone()) {
            if (System.nanoTime() - start >= TimeUnit.NANOSECONDS.convert(limit)) {
                return false;
            }
        }
        await();
        return true;
    }

    /**
     * Cancels a receive that has not matched a message. It then takes none, is done with its buffer, and {@link #await()}
     * throws {@link CancellationException}.
     *
     * @return whether this call cancelled it; false for any other request, which goes on as if nothing had happened
     */
    public boolean cancel() {
        return false;
    }

    /** Makes some progress without waiting, and returns whether the operation is done or has failed. */
    public abstract boolean isDone();

    /**
     * Waits like {@link #await()}, and returns the envelope of the message received.
     *
     * @throws IllegalStateException if this request is not a receive
     */
    public abstract Status status();

    /**
     * Returns a future that completes with this request. Its callbacks never run under the progress lock, so they may
     * block and call the library. Cancelling the future of a receive does what {@link #cancel} does, and fails if that
     * does. Cancelling any other future leaves its operation running.
     */
    public abstract CompletableFuture<Void> toCompletableFuture();

    /** Waits until one of {@code requests}, which include this one, is done or has failed, and returns its index. */
    protected abstract int awaitFirstOf(List<? extends Request> requests);

    /** Waits for every request, then throws the first failure if there was one. */
    public static void awaitAll(Request... requests) {
        awaitAll(List.of(requests));
    }

    /** Waits for every request, then throws the first failure if there was one. */
    public static void awaitAll(Iterable<? extends Request> requests) {
        RuntimeException first = null;
        for (Request request : requests) {
            try {
                request.await();
            } catch (RuntimeException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    /** Waits like {@link #awaitAny(List)}. */
    public static int awaitAny(Request... requests) {
        return awaitAny(List.of(requests));
    }

    /**
     * Waits until one of a rank's requests is done, and returns its index, or throws its failure. A request stays done,
     * so remove it before waiting again.
     *
     * @throws IllegalArgumentException if there is no request
     */
    public static int awaitAny(List<? extends Request> requests) {
        if (requests.isEmpty()) {
            throw new IllegalArgumentException("awaitAny needs at least one request");
        }
        int index = requests.getFirst().awaitFirstOf(requests);
        requests.get(index).await();
        return index;
    }
}
