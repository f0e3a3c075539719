package io.rma4j.internal.sim;

import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.internal.sim.race.CallSite;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A request whose effects reach its rank only when the rank asks for them, or makes a call that covers it. */
final class SimRequest extends Request {
    /** Hears, once, that the request's rank has seen it end. */
    @FunctionalInterface
    interface Listener {
        void ended(SimRequest request, boolean succeeded);
    }

    /** The call that made a request. */
    record Origin(String method, int peer, CallSite site) {
        @Override
        public String toString() {
            return method + " with " + (peer == SimCall.NOBODY ? "any rank" : "rank " + peer) + " borrowed it, at "
                    + site;
        }
    }

    final Request inner;

    private final SimRank node;
    private final Origin origin;
    private final Listener listener;
    private List<BorrowedBuffer> buffers;
    private int denials;
    private boolean settled;

    SimRequest(SimRank node, Request inner, Origin origin, List<BorrowedBuffer> buffers, Listener listener) {
        this.node = node;
        this.inner = inner;
        this.origin = origin;
        this.buffers = buffers;
        this.listener = listener;
        denials = node.cluster.jitter.denials();
    }

    @Override
    public void await() {
        try (SimCall _ = node.call("await request", SimCall.NOBODY)) {
            finish();
        }
    }

    @Override
    public boolean isDone() {
        try (SimCall _ = node.poll("isDone", SimCall.NOBODY)) {
            if (!inner.isDone() || (!settled && denials-- > 0)) {
                return false;
            }
            finishQuietly(true);
            return true;
        }
    }

    @Override
    public Status status() {
        try (SimCall _ = node.call("await request", SimCall.NOBODY)) {
            finish();
            return inner.status();
        }
    }

    @Override
    public CompletableFuture<Void> toCompletableFuture() {
        CompletableFuture<Void> future = new CompletableFuture<>();
        CompletableFuture<Void> engines;
        try (SimCall _ = node.call("toCompletableFuture", SimCall.NOBODY)) {
            engines = inner.toCompletableFuture();
        }
        node.cluster.openFutures.incrementAndGet();
        var _ = engines.whenComplete((_, _) -> complete(future));
        return future;
    }

    private void complete(CompletableFuture<Void> future) {
        Throwable failure = null;
        try {
            await();
        } catch (RuntimeException | HaltError e) {
            failure = e;
        }
        node.cluster.openFutures.decrementAndGet();
        if (failure == null) {
            future.complete(null);
        } else {
            future.completeExceptionally(failure);
        }
    }

    @Override
    protected int awaitFirstOf(List<? extends Request> requests) {
        List<Request> inners = requests.stream().map(SimRequest::innerOf).toList();
        try (SimCall _ = node.call("awaitAny", SimCall.NOBODY)) {
            try {
                return Request.awaitAny(inners);
            } catch (RuntimeException e) {
                // The caller awaits the request that is returned, and so gets its failure.
                for (int i = 0; i < inners.size(); i++) {
                    if (inners.get(i).isDone()) {
                        return i;
                    }
                }
                throw e;
            }
        }
    }

    private static Request innerOf(Request request) {
        if (request instanceof SimRequest simulated) {
            return simulated.inner;
        }
        throw new IllegalArgumentException("awaitAny takes the requests of one rank, but one is not simulated");
    }

    private void finish() {
        try {
            inner.await();
        } catch (RuntimeException e) {
            settle(false, true);
            throw e;
        }
        settle(true, true);
    }

    /** Waits for the request, and keeps its failure for whoever awaits it. */
    void finishQuietly(boolean decisive) {
        boolean succeeded = true;
        try {
            inner.await();
        } catch (RuntimeException _) {
            succeeded = false;
        }
        settle(succeeded, decisive);
    }

    /**
     * Ends the buffers, and delivers the results.
     *
     * @param decisive whether a race decides the run. One that a close finds may be the mere result of an exception.
     */
    void settle(boolean succeeded, boolean decisive) {
        if (settled) {
            return;
        }
        settled = true;
        List<BorrowedBuffer> ended = buffers;
        buffers = List.of();
        listener.ended(this, succeeded);
        if (!succeeded) {
            return;
        }
        for (BorrowedBuffer borrowed : ended) {
            if (borrowed.isBroken()) {
                throw node.cluster.race(describe(borrowed), decisive);
            }
        }
        ended.forEach(BorrowedBuffer::deliver);
    }

    private String describe(BorrowedBuffer borrowed) {
        return "rank " + node.rank + (borrowed.isAlive() ? " changed" : " closed the arena of")
                + " a borrowed buffer of " + borrowed.size() + " bytes between these two calls:\n  " + origin
                + "\n  its request was done, at " + CallSite.ofCaller();
    }
}
