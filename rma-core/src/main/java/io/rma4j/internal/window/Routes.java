package io.rma4j.internal.window;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Message;
import java.lang.invoke.VarHandle;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** A window's routes, each made on first use, so that a large job pays only for the pairs that talk. Any thread. */
final class Routes {
    private final Context context;
    private final WindowMemory memory;
    private final IntToLongFunction sizes;
    private final @Nullable Route[] byRank;
    private volatile @Nullable Route latest;
    private volatile boolean closed;

    Routes(Context context, WindowMemory memory, IntToLongFunction sizes) {
        this.context = context;
        this.memory = memory;
        this.sizes = sizes;
        this.byRank = new Route[context.size()];
    }

    Context context() {
        return context;
    }

    Route to(int rank) {
        // A racy read is enough: what a route starts with is final, or zero.
        Route route = rank >= 0 && rank < byRank.length ? byRank[rank] : null;
        return route != null ? route : make(rank);
    }

    long bytesAt(int rank) {
        return sizes.applyAsLong(rank);
    }

    /** Returns the route to a record's sender. */
    HandlerRoute from(Message message) {
        if (to(message.source()) instanceof HandlerRoute route) {
            return route;
        }
        throw new IllegalArgumentException("it sends an operation to memory that it has mapped");
    }

    /** Returns the head of the list of routes in use, which goes on through {@link Route#earlier}. */
    @Nullable
    Route latest() {
        return latest;
    }

    /** Returns whether every rank reaches every other's data directly. All ranks give the same answer. */
    boolean areAllDirect() {
        return memory.seats() == context.size() && memory.isDataMapped(0) && memory.isDataMapped(memory.seats() - 1);
    }

    /** Refuses further operations. It needs the lock. */
    void close() {
        closed = true;
    }

    void checkNotClosed() {
        if (closed) {
            throw context.closedError();
        }
    }

    /** Throws if the window is closed, or the job has failed. */
    void checkOpen() {
        checkNotClosed();
        context.engine().checkSound();
    }

    /** Flushes every route, with all round trips under way at once. */
    void flushAll() {
        settleAll();
        VarHandle.fullFence();
        if (areAllDirect()) {
            return;
        }
        Engine engine = context.engine();
        engine.lock();
        try {
            for (Route route = latest; route != null; route = route.earlier) {
                if (route instanceof HandlerRoute handled) {
                    handled.outbound.requestFlush();
                }
            }
            for (Route route = latest; route != null; route = route.earlier) {
                if (route instanceof HandlerRoute handled) {
                    handled.outbound.awaitFlush();
                }
            }
        } finally {
            engine.unlock();
        }
    }

    void settleAll() {
        for (Route route = latest; route != null; route = route.earlier) {
            route.settle();
        }
    }

    void reportRefusal() {
        for (Route route = latest; route != null; route = route.earlier) {
            route.reportRefusal();
        }
    }

    private synchronized Route make(int rank) {
        context.checkRank(rank, "target");
        Route route = byRank[rank];
        if (route == null) {
            int seat = memory.seatOf(rank);
            route = seat >= 0 && memory.isDataMapped(seat)
                    ? new DirectRoute(context, rank, memory, latest)
                    : new HandlerRoute(this, rank, sizes.applyAsLong(rank), memory, latest);
            latest = route;
            byRank[rank] = route;
        }
        return route;
    }
}
