package io.rma4j.internal.window.epoch;

import io.rma4j.internal.collective.CallSequence;
import io.rma4j.internal.collective.CollectiveKind;
import io.rma4j.internal.collective.SharedBarrier;
import io.rma4j.internal.collective.SparseSum;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import io.rma4j.internal.window.target.Target;
import io.rma4j.internal.window.wire.WindowHeader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The synchronisation of a fence. When all data is mapped it is one barrier in shared memory. Otherwise ranks sum how
 * many writes each was sent, and each waits until it has handled that many. Counts are never reset.
 */
public final class Fence implements Condition {
    private final Context context;
    private final Routes routes;
    private final CallSequence sequence;
    private final @Nullable Target target;
    private final @Nullable SharedBarrier barrier;
    private final @Nullable SparseSum counts;
    private long expected;

    /** Takes the rank's handlers, or if it has none, the header that all ranks use for their barrier. */
    public Fence(Routes routes, @Nullable Target target, @Nullable WindowHeader first) {
        this.context = routes.context;
        this.routes = routes;
        this.sequence = new CallSequence(context);
        this.target = target;
        this.barrier = target == null && first != null ? new SharedBarrier(context, sequence, first.barrier()) : null;
        this.counts = target == null ? null : new SparseSum(context, sequence);
    }

    /** Returns how many fences this rank has been through. It needs the lock. */
    public long finished() {
        return sequence.finished();
    }

    public void synchronise() {
        Engine engine = context.engine();
        engine.lock();
        try {
            sequence.begin(CollectiveKind.FENCE.signature(), 0);
            try {
                if (barrier != null) {
                    barrier.barrier();
                } else {
                    count(Objects.requireNonNull(counts));
                }
            } finally {
                sequence.end();
            }
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    @Override
    public boolean isMet(long count) {
        return SparseSum.hasReached(Objects.requireNonNull(target).handled(), count);
    }

    @Override
    public String describe(long count) {
        return count - Objects.requireNonNull(target).handled() + " more writes to arrive in " + sequence;
    }

    private void count(SparseSum counts) {
        for (Route route = routes.latest(); route != null; route = route.earlier) {
            long writes = route.drain();
            if (writes > route.epoch.fencedWrites) {
                counts.add(route.rank, writes - route.epoch.fencedWrites);
                route.epoch.fencedWrites = writes;
            }
        }
        expected += counts.sum();
        context.await(this, expected);
        // A write of the next epoch must not pass, or be counted for, a third rank's write of this one. Between two
        // ranks, the order of records sees to that.
        if (context.size() > 2 && counts.anyCounted()) {
            counts.barrier();
        }
        for (Route route = routes.latest(); route != null; route = route.earlier) {
            route.confirm(route.epoch.fencedWrites);
        }
    }
}
