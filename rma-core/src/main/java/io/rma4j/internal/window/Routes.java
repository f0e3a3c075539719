package io.rma4j.internal.window;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.type.Element;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** A window's routes, each made on first use, so that a large job pays only for the pairs that talk. Any thread. */
final class Routes {
    private final Context context;
    private final WindowMemory memory;
    private final IntToLongFunction sizes;
    private final Element element;
    private final @Nullable Route[] byRank;
    private final @Nullable DirectRoute[] usable;
    private boolean unusable;
    private volatile @Nullable Route latest;
    private volatile boolean closed;

    Routes(Context context, WindowMemory memory, Element element, IntToLongFunction sizes) {
        this.context = context;
        this.memory = memory;
        this.sizes = sizes;
        this.element = element;
        this.byRank = new Route[context.size()];
        // A rank that is alone on its host would keep a long table for one entry.
        this.usable = new DirectRoute[memory.seats() > 1 || context.size() == 1 ? context.size() : 0];
        context.whenEnded(this::withdraw);
    }

    /** Returns the table of direct routes by rank. It may be short, and it empties when the window or job ends. */
    @Nullable
    DirectRoute[] usable() {
        return usable;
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
        withdraw();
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
        context.engine().checkRunning();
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

    void shutAll() {
        for (Route route = latest; route != null; route = route.earlier) {
            route.shut();
        }
    }

    void reportRefusal() {
        for (Route route = latest; route != null; route = route.earlier) {
            route.reportRefusal();
        }
    }

    private synchronized void withdraw() {
        unusable = true;
        Arrays.fill(usable, null);
    }

    private synchronized Route make(int rank) {
        context.checkRank(rank, "target");
        Route route = byRank[rank];
        if (route == null) {
            int seat = memory.seatOf(rank);
            route = seat >= 0 && memory.isDataMapped(seat)
                    ? new DirectRoute(context, rank, memory, element, latest)
                    : new HandlerRoute(this, rank, sizes.applyAsLong(rank), memory, latest);
            latest = route;
            byRank[rank] = route;
            if (route instanceof DirectRoute direct && rank < usable.length && !unusable) {
                usable[rank] = direct;
            }
        }
        return route;
    }
}
