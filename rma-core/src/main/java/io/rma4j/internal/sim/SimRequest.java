package io.rma4j.internal.sim;

import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.internal.sim.race.Site;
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
    record Origin(String method, int peer, Site site) {
        @Override
        public String toString() {
            return method + " with " + (peer == Call.NOBODY ? "any rank" : "rank " + peer) + " borrowed it, at " + site;
        }
    }

    final Request inner;

    private final Node node;
    private final Origin origin;
    private final Listener listener;
    private List<Loan> loans;
    private int denials;
    private boolean settled;

    SimRequest(Node node, Request inner, Origin origin, List<Loan> loans, Listener listener) {
        this.node = node;
        this.inner = inner;
        this.origin = origin;
        this.loans = loans;
        this.listener = listener;
        denials = node.machine.jitter.denials();
    }

    @Override
    public void await() {
        try (Call _ = node.call("await request", Call.NOBODY)) {
            finish();
        }
    }

    @Override
    public boolean isDone() {
        try (Call _ = node.poll("isDone", Call.NOBODY)) {
            if (!inner.isDone() || (!settled && denials-- > 0)) {
                return false;
            }
            finishQuietly(true);
            return true;
        }
    }

    @Override
    public Status status() {
        try (Call _ = node.call("await request", Call.NOBODY)) {
            finish();
            return inner.status();
        }
    }

    @Override
    public CompletableFuture<Void> toCompletableFuture() {
        CompletableFuture<Void> future = new CompletableFuture<>();
        CompletableFuture<Void> engines;
        try (Call _ = node.call("toCompletableFuture", Call.NOBODY)) {
            engines = inner.toCompletableFuture();
        }
        node.machine.openFutures.incrementAndGet();
        var _ = engines.whenComplete((_, _) -> complete(future));
        return future;
    }

    private void complete(CompletableFuture<Void> future) {
        Throwable failure = null;
        try {
            await();
        } catch (RuntimeException | Halt e) {
            failure = e;
        }
        node.machine.openFutures.decrementAndGet();
        if (failure == null) {
            future.complete(null);
        } else {
            future.completeExceptionally(failure);
        }
    }

    @Override
    protected int awaitFirstOf(List<? extends Request> requests) {
        List<Request> inners = requests.stream().map(SimRequest::innerOf).toList();
        try (Call _ = node.call("awaitAny", Call.NOBODY)) {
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
     * Ends the loans, and delivers the results.
     *
     * @param decisive whether a race decides the run. One that a close finds may be the mere result of an exception.
     */
    void settle(boolean succeeded, boolean decisive) {
        if (settled) {
            return;
        }
        settled = true;
        List<Loan> ended = loans;
        loans = List.of();
        listener.ended(this, succeeded);
        if (!succeeded) {
            return;
        }
        for (Loan loan : ended) {
            if (loan.isBroken()) {
                throw node.machine.race(describe(loan), decisive);
            }
        }
        ended.forEach(Loan::deliver);
    }

    private String describe(Loan loan) {
        return "rank " + node.rank + (loan.isAlive() ? " changed" : " closed the arena of")
                + " a borrowed buffer of " + loan.size() + " bytes between these two calls:\n  " + origin
                + "\n  its request was done, at " + Site.ofCaller();
    }
}
