package io.rma4j.internal.window;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;

/**
 * Takes this rank's lock on behalf of origins that cannot map it, in the same queue as those that can. Progress polls
 * their tickets, since a direct unlock sends nothing. The word of LOCK and UNLOCK is 1 for an exclusive lock. It needs
 * the progress lock.
 */
final class LockQueue {
    private final Context context;
    private final Engine engine;
    private final Routes routes;
    private final TicketLock lock;
    private final ArrayDeque<HandlerRoute> waiting = new ArrayDeque<>(0);
    private final BooleanSupplier poller = this::grant;
    private volatile boolean polled;

    LockQueue(Routes routes, TicketLock lock) {
        this.context = routes.context();
        this.engine = context.engine();
        this.routes = routes;
        this.lock = lock;
        context.on(MessageType.LOCK, this::onLock);
        context.on(MessageType.GRANTED, this::onGranted);
        context.on(MessageType.UNLOCK, this::onUnlock);
        context.closing().whenReleased(() -> {
            waiting.clear();
            engine.removePoller(poller);
        });
    }

    /** Returns whether an origin waits. It needs no lock. */
    boolean hasWaiters() {
        return polled;
    }

    /** Grants the lock to those whose turn has come, and returns whether there were any. */
    boolean grant() {
        boolean granted = false;
        while (!waiting.isEmpty() && isServed(waiting.getFirst().inbound)) {
            HandlerRoute route = waiting.removeFirst();
            route.inbound.lock = route.inbound.wantsExclusive ? Grant.EXCLUSIVE : Grant.SHARED;
            context.reply(route.rank, MessageType.GRANTED, 0, 0, 0);
            granted = true;
        }
        if (polled && waiting.isEmpty()) {
            polled = false;
            engine.removePoller(poller);
        } else if (!polled && !waiting.isEmpty()) {
            polled = true;
            engine.addPoller(poller);
        }
        return granted;
    }

    private boolean isServed(Inbound origin) {
        return lock.isServed(origin.ticket, origin.wantsExclusive);
    }

    private boolean onLock(Message message) {
        HandlerRoute route = routes.from(message);
        Inbound origin = route.inbound;
        Message.require(origin.lock == Grant.NONE, "it asks for a lock twice");
        origin.lock = Grant.CHANGING;
        origin.wantsExclusive = message.word(0) != 0;
        origin.ticket = lock.request(origin.wantsExclusive);
        waiting.add(route);
        var _ = grant();
        return true;
    }

    private boolean onGranted(Message message) {
        HandlerRoute route = routes.from(message);
        Message.require(route.outbound.lockRequested, "it grants a lock that was not asked for");
        route.outbound.lockRequested = false;
        return true;
    }

    private boolean onUnlock(Message message) {
        Inbound origin = routes.from(message).inbound;
        boolean exclusive = message.word(0) != 0;
        Message.require(origin.lock == (exclusive ? Grant.EXCLUSIVE : Grant.SHARED), "it releases a lock not its own");
        origin.lock = Grant.NONE;
        lock.release(exclusive);
        var _ = grant();
        return true;
    }
}
