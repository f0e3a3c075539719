package io.rma4j.workload;

import io.rma4j.RmaException;
import io.rma4j.internal.platform.Threads;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayDeque;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A skeleton's thread and its consumer, taking turns. Only the one whose turn it is touches the fields, and each
 * hand-over orders them.
 *
 * <p>The skeleton waits for its turn on a reference queue. The consumer wakes it by adding a blank reference, and the
 * garbage collector by adding {@link #stop} when the stream is dropped. So an abandoned skeleton ends with no timer, and
 * without the lasting thread that a {@link java.lang.ref.Cleaner} needs.
 */
final class Coroutine {
    private static final int LARGEST_BATCH = 256;

    private final Workload workload;
    private final int rank;
    private final ArrayDeque<Operation> batch = new ArrayDeque<>();
    private final Semaphore consumersTurn = new Semaphore(0);
    private final ReferenceQueue<Object> skeletonsTurn = new ReferenceQueue<>();
    private final Reference<Object> stop;

    // A hand-over costs far more than an operation, so batches grow; the first is small, in case few are pulled.
    private int batchSize = 1;
    private @Nullable Thread thread;
    private @Nullable Throwable failure;
    private boolean finished;
    private boolean stopping;
    private boolean closed;

    /** Unwinds a skeleton whose stream is gone. It is an error, so that {@code catch (Exception e)} lets it pass. */
    private static final class Abandoned extends Error {
        private static final long serialVersionUID = 1;

        Abandoned() {
            super("the stream of this skeleton was closed or dropped", null, false, false);
        }
    }

    Coroutine(Workload workload, int rank, Object owner) {
        this.workload = workload;
        this.rank = rank;
        stop = new PhantomReference<>(owner, skeletonsTurn);
    }

    Operation next() {
        if (closed) {
            throw new IllegalStateException("rank " + rank + ": the stream of " + workload.name() + " is closed");
        }
        if (batch.isEmpty() && !finished) {
            resume();
        }
        if (!batch.isEmpty()) {
            return batch.remove();
        }
        return switch (failure) {
            case null -> new Operation.End();
            case RuntimeException e -> throw e;
            case Error e -> throw e;
            default -> throw new RmaException("rank " + rank + ": " + workload.name() + " threw " + failure, failure);
        };
    }

    void close() {
        closed = true;
        batch.clear();
        if (thread != null) {
            stop.enqueue();
            Threads.join(thread);
        }
    }

    private void resume() {
        if (thread == null) {
            thread = Thread.ofVirtual()
                    .name("rma-skeleton-" + workload.name() + "-" + rank)
                    .inheritInheritableThreadLocals(false)
                    .unstarted(this::runSkeleton);
            thread.start();
        } else {
            new PhantomReference<>(null, skeletonsTurn).enqueue();
        }
        consumersTurn.acquireUninterruptibly();
    }

    private void runSkeleton() {
        try {
            workload.run(rank, this::add);
        } catch (Throwable e) {
            failure = e;
        } finally {
            finished = true;
            consumersTurn.release();
        }
    }

    private void add(Operation operation) {
        if (!stopping) {
            batch.add(operation);
            if (batch.size() < batchSize) {
                return;
            }
            batchSize = Math.min(2 * batchSize, LARGEST_BATCH);
            consumersTurn.release();
            stopping = stop.equals(awaitTurn());
        }
        if (stopping) {
            throw new Abandoned();
        }
    }

    private Reference<?> awaitTurn() {
        return Threads.uninterrupted(Long.MAX_VALUE, _ -> skeletonsTurn.remove());
    }
}
