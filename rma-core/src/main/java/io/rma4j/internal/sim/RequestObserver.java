package io.rma4j.internal.sim;

import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.sim.memory.BorrowedBuffer;
import java.util.List;

/** Watches a request, whose effects reach its rank only when the rank asks for them, or makes a call that covers it. */
final class RequestObserver implements Observer {
    private final ContextCall origin;
    private final SimRank rank;
    private final Completion request;
    private final List<BorrowedBuffer> buffers;
    private int denials;
    private boolean ended;

    RequestObserver(ContextCall origin, Completion request, List<BorrowedBuffer> buffers) {
        this.origin = origin;
        this.request = request;
        this.buffers = buffers;
        rank = origin.rank;
        denials = rank.cluster.jitter.denials();
        request.reportTo(this);
    }

    @Override
    public ObservedCall begin(CallType type, String name, int peer) {
        if (!SimCall.takeTurn(rank, type)) {
            return ObservedCall.NONE;
        }
        SimCall call = new RequestCall(type, name);
        call.admit();
        return call;
    }

    /** Ends the request on behalf of a flush or the like, which would wait for it anyway. */
    void cover(SimCall call, boolean decisive) {
        // Such a call also waits for a source to be sent, and its thread cannot change the source meanwhile.
        end(call, buffers.stream().anyMatch(BorrowedBuffer::isResult), decisive);
    }

    /**
     * Gives the buffers back, and delivers the results. A failure is kept for whoever awaits the request.
     *
     * @param decisive whether a race decides the run. One that a close finds may be the mere result of an exception.
     */
    void end(SimCall call, boolean awaits, boolean decisive) {
        call.unobserved(() -> {
            boolean succeeded = !awaits || awaitQuietly();
            if (!ended) {
                ended = true;
                origin.requestEnded(this, request, succeeded);
                if (succeeded) {
                    deliver(decisive);
                }
            }
        });
    }

    private boolean awaitQuietly() {
        try {
            request.await();
            return true;
        } catch (RuntimeException _) {
            return false;
        }
    }

    private void deliver(boolean decisive) {
        for (BorrowedBuffer buffer : buffers) {
            String change = buffer.findChange(rank.number);
            if (change != null) {
                throw rank.cluster.failures.race(change, decisive);
            }
        }
        buffers.forEach(BorrowedBuffer::deliver);
        buffers.clear();
    }

    private final class RequestCall extends SimCall {
        private boolean denied;

        RequestCall(CallType type, String name) {
            super(RequestObserver.this.rank, type, name, EVERYONE);
        }

        @Override
        public boolean hidesCompletion() {
            denied = !ended && denials-- > 0;
            return denied;
        }

        @Override
        public void givesFuture() {
            rank.cluster.scheduler.expectBlocking();
        }

        @Override
        void conclude() {
            if (request.isFinished() && !denied && !rank.isHalted()) {
                end(this, true, true);
            }
        }
    }
}
