package io.rma4j.internal.window.route;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A window's routes, each made on first use, so that a large job pays only for the pairs that talk. It hands each reply
 * or synchronising record to the route of its sender. Any thread may call it.
 */
public abstract class Routes implements Handler {
    public final Context context;
    public final Element element;

    /** Whether every rank has mapped every other's data, so that no operation is a record. All ranks agree on it. */
    public final boolean allMapped;

    private final @Nullable Route[] byRank;
    private volatile @Nullable Route latest;
    private volatile boolean closed;

    protected Routes(Context context, Element element, boolean allMapped) {
        this.context = context;
        this.element = element;
        this.allMapped = allMapped;
        this.byRank = new Route[context.size()];
    }

    /** Returns the size of a rank's memory. */
    public abstract long bytesAt(int rank);

    /** Makes the route to a rank, once, while holding this object's monitor. */
    protected abstract Route create(int rank);

    public final Route to(int rank) {
        // A racy read is enough: what a route starts with is final, or zero.
        Route route = rank >= 0 && rank < byRank.length ? byRank[rank] : null;
        return route != null ? route : add(rank);
    }

    /** Returns the head of the list of routes in use, which goes on through {@link Route#earlier}. */
    public final @Nullable Route latest() {
        return latest;
    }

    @Override
    public final boolean handle(Message message) {
        Route route = to(message.source());
        MessageType type = message.type();
        if (type == MessageType.SCALAR_REPLY
                || type == MessageType.FLUSHED
                || type == MessageType.BULK_REPLY
                || type == MessageType.REFUSED) {
            return route.replies().handle(message);
        }
        route.synchroniser.handle(route, message);
        return true;
    }

    @Override
    public final @Nullable MemorySegment placeOf(Message message) {
        return message.type() == MessageType.BULK_REPLY
                ? to(message.source()).replies().placeOf(message)
                : null;
    }

    /** Refuses further operations. It needs the lock. */
    public void close() {
        closed = true;
    }

    public final void checkNotClosed() {
        if (closed) {
            throw context.closedError();
        }
    }

    /** Throws if the window is closed, or the job has failed. */
    public final void checkOpen() {
        checkNotClosed();
        context.engine().checkRunning();
    }

    /** Throws once all ranks have closed the window, since no handler will then answer this rank. It needs the lock. */
    public final void checkNotReleased() {
        if (context.closing().haveAllClosed()) {
            throw context.closedError();
        }
    }

    /** Flushes every route, with all round trips under way at once. */
    public final void flushAll() {
        if (!allMapped) {
            Engine engine = context.engine();
            engine.lock();
            try {
                for (Route route = latest; route != null; route = route.earlier) {
                    route.startFlush();
                }
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
        }
        for (Route route = latest; route != null; route = route.earlier) {
            route.flush();
        }
        VarHandle.fullFence();
    }

    public final void applyDeferred() {
        for (Route route = latest; route != null; route = route.earlier) {
            route.applyDeferred();
        }
    }

    public final void endAccess() {
        for (Route route = latest; route != null; route = route.earlier) {
            route.endAccess();
        }
    }

    /** Throws if targets have refused writes. One exception tells of them all, so that the next call starts afresh. */
    public final void reportRefusals() {
        RuntimeException first = null;
        for (Route route = latest; route != null; route = route.earlier) {
            RuntimeException refusal = route.takeRefusal();
            if (first == null) {
                first = refusal;
            } else if (refusal != null) {
                first.addSuppressed(refusal);
            }
        }
        if (first != null) {
            throw first;
        }
    }

    public static void reportRefusal(Route route) {
        RuntimeException refusal = route.takeRefusal();
        if (refusal != null) {
            throw refusal;
        }
    }

    private synchronized Route add(int rank) {
        context.checkRank(rank, "target");
        Route route = byRank[rank];
        if (route == null) {
            route = create(rank);
            latest = route;
            byRank[rank] = route;
        }
        return route;
    }
}
