package io.rma4j.internal.window;

import io.rma4j.RankFailedException.Kind;
import io.rma4j.internal.deadlock.BlockingCall;
import io.rma4j.internal.deadlock.WaitCycles;
import io.rma4j.internal.engine.Closing;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Failure;

/**
 * The wait of {@code free} for every rank to close the window. If it lasts, it tells {@link WaitCycles} whom it waits for.
 * A rank that waits for this one in a barrier then throws, and goes on to its own {@code free}. It needs the progress lock.
 */
final class FreeWait implements Condition, BlockingCall {
    private final Context context;
    private final Closing closing;
    private int timesLate;

    FreeWait(Context context) {
        this.context = context;
        this.closing = context.closing();
    }

    void await() {
        context.engine().await(this, 0);
    }

    @Override
    public boolean isMet(long unused) {
        return closing.isMet(0);
    }

    @Override
    public String describe(long unused) {
        return closing.describe(0);
    }

    /** Watching the others costs each rank a record for each of them, so a wait that is only a little late does not. */
    @Override
    public void whenLate(long unused) {
        if (++timesLate > 1) {
            closing.watchOthers();
        }
        if (timesLate > WaitCycles.LATE_BEFORE_BLOCKED) {
            WaitCycles.of(context.engine()).declare(this, timesLate);
        }
    }

    @Override
    public int blockedOn() {
        for (int rank = 0; rank < context.size() && !closing.haveAllClosed(); rank++) {
            if (rank != context.rank() && !closing.isGone(rank)) {
                return context.group().member(rank);
            }
        }
        return -1;
    }

    @Override
    public String describeCall() {
        return "Window.free";
    }

    @Override
    public int reluctance() {
        return FAILS_JOB;
    }

    /** The caller may release exposed memory next, which is safe only once nothing serves the window any more. */
    @Override
    public void giveUp(String reason, int culprit) {
        Engine engine = context.engine();
        engine.recordFailure(new Failure(engine.rank(), Kind.PROTOCOL, reason, null));
    }
}
