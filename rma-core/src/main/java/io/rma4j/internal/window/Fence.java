package io.rma4j.internal.window;

import io.rma4j.internal.collective.Call;
import io.rma4j.internal.collective.Lockstep;
import io.rma4j.internal.collective.Tally;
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
    private final Lockstep lockstep;
    private final Tally tally;
    private final @Nullable Header board;
    private final Condition allArrived;
    private final Condition allHandled;
    private int arrived;
    private long expected;

    Fence(Target target, WindowMemory memory) {
        this.context = target.context;
        this.routes = target.routes;
        this.lockstep = new Lockstep(context);
        this.tally = new Tally(context, lockstep);
        this.board = routes.areAllDirect() ? memory.header(0) : null;
        this.allArrived = new Condition(this::haveArrived, _ -> context.name(arrived) + " in " + lockstep);
        this.allHandled = new Condition(
                count -> Tally.hasReached(target.handled(), count),
                count -> count - target.handled() + " more writes to arrive in " + lockstep);
    }

    /** Returns how many fences this rank has been through. It needs the lock. */
    long finished() {
        return lockstep.finished();
    }

    void synchronise() {
        lockstep.enter(Call.FENCE.signature());
        try {
            if (board != null) {
                meet(board);
            } else {
                count();
            }
        } finally {
            lockstep.leave();
        }
    }

    private void meet(Header board) {
        arrived = 0;
        board.setFences(context.rank(), lockstep.number());
        context.await(allArrived, lockstep.number());
    }

    private boolean haveArrived(long number) {
        while (board != null && arrived < context.size() && board.fences(arrived) >= number) {
            arrived++;
        }
        if (arrived < context.size()) {
            lockstep.check();
        }
        return arrived == context.size();
    }

    private void count() {
        for (Route route = routes.latest(); route != null; route = route.earlier) {
            if (route instanceof HandlerRoute handled) {
                handled.outbound.awaitLocalCompletion();
                long writes = handled.outbound.takeUntallied();
                if (writes > 0) {
                    tally.add(route.rank, writes);
                }
            }
        }
        expected += tally.sum();
        context.await(allHandled, expected);
        // A write of the next epoch must not pass, or be counted for, a third rank's write of this one. Between two
        // ranks, the order of records sees to that.
        if (context.size() > 2 && tally.anyCounted()) {
            tally.barrier();
        }
        for (Route route = routes.latest(); route != null; route = route.earlier) {
            if (route instanceof HandlerRoute handled) {
                handled.outbound.fenced();
            }
        }
    }
}
