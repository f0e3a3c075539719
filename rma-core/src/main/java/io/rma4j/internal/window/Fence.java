package io.rma4j.internal.window;

import io.rma4j.internal.collective.CallSequence;
import io.rma4j.internal.collective.CollectiveKind;
import io.rma4j.internal.collective.SparseSum;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import org.jspecify.annotations.Nullable;

/**
 * The synchronisation of a fence. When all routes are direct it is one barrier in shared memory. Otherwise ranks sum how
 * many writes each was sent, and each waits until it has handled that many. Counts are never reset.
 */
final class Fence {
    private final Context context;
    private final Routes routes;
    private final CallSequence sequence;
    private final SparseSum counts;
    private final @Nullable Header board;
    private final Condition allArrived;
    private final Condition allHandled;
    private int arrived;
    private long expected;

    Fence(Target target, WindowMemory memory) {
        this.context = target.context;
        this.routes = target.routes;
        this.sequence = new CallSequence(context);
        this.counts = new SparseSum(context, sequence);
        this.board = routes.areAllDirect() ? memory.header(0) : null;
        this.allArrived = Condition.of(this::haveArrived, _ -> context.name(arrived) + " in " + sequence);
        this.allHandled = Condition.of(
                count -> SparseSum.hasReached(target.handled(), count),
                count -> count - target.handled() + " more writes to arrive in " + sequence);
    }

    /** Returns how many fences this rank has been through. It needs the lock. */
    long finished() {
        return sequence.finished();
    }

    void synchronise() {
        sequence.enter(CollectiveKind.FENCE.signature());
        try {
            if (board != null) {
                meet(board);
            } else {
                count();
            }
        } finally {
            sequence.leave();
        }
    }

    private void meet(Header board) {
        arrived = 0;
        board.setFences(context.rank(), sequence.number());
        context.await(allArrived, sequence.number());
    }

    private boolean haveArrived(long number) {
        while (board != null && arrived < context.size() && board.fences(arrived) >= number) {
            arrived++;
        }
        if (arrived < context.size()) {
            sequence.check();
        }
        return arrived == context.size();
    }

    private void count() {
        for (Route route = routes.latest(); route != null; route = route.earlier) {
            if (route instanceof HandlerRoute handled) {
                handled.outbound.awaitLocalCompletion();
                long writes = handled.outbound.takeUntallied();
                if (writes > 0) {
                    counts.add(route.rank, writes);
                }
            }
        }
        expected += counts.sum();
        context.await(allHandled, expected);
        // A write of the next epoch must not pass, or be counted for, a third rank's write of this one. Between two
        // ranks, the order of records sees to that.
        if (context.size() > 2 && counts.anyCounted()) {
            counts.barrier();
        }
        for (Route route = routes.latest(); route != null; route = route.earlier) {
            if (route instanceof HandlerRoute handled) {
                handled.outbound.fenced();
            }
        }
    }
}
