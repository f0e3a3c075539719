package io.rma4j.internal.window;

import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.window.Epochs.Mode;

/**
 * The passive-target epochs at their origin. A ticket cannot be given back, so closing the window does not end a wait
 * for a lock: the waiter is served, releases, and then throws. Any thread may call it, without the progress lock.
 */
final class Locks {
    private final Context context;
    private final Engine engine;
    private final Routes routes;
    private final Epochs epochs;
    private final LockQueue queue;
    private final Condition ticketServed;
    private final Condition granted;

    Locks(Routes routes, Epochs epochs, WindowMemory memory) {
        this.context = routes.context();
        this.engine = context.engine();
        this.routes = routes;
        this.epochs = epochs;
        this.queue = new LockQueue(routes, memory.header(memory.seatOf(context.rank())).lock);
        this.ticketServed = Condition.of(rank -> isServed(routes.to((int) rank)), this::describe);
        this.granted = Condition.of(rank -> isGranted((HandlerRoute) routes.to((int) rank)), this::describe);
    }

    void lock(Route route, boolean exclusive) {
        epochs.openPerTarget();
        if (!route.grant.claim(Grant.NONE)) {
            throw epochs.misplaced("this rank holds the lock of rank " + route.rank + " already");
        }
        // The claim is a full fence: either this sees a close, or the closer sees the claim and waits for its end.
        if (epochs.mode() == Mode.CLOSED) {
            route.grant.set(Grant.NONE);
            throw context.closedError();
        }
        TicketLock lock = route.lock;
        long ticket = lock == null ? 0 : lock.request(exclusive);
        if (lock != null && lock.isServed(ticket, exclusive)) {
            route.openLocked();
            route.grant.set(exclusive ? Grant.EXCLUSIVE : Grant.SHARED);
        } else {
            lockSlowly(route, ticket, exclusive);
        }
    }

    private void lockSlowly(Route route, long ticket, boolean exclusive) {
        route.grant.publish(Grant.WAITING);
        awaitTurn(route, ticket, exclusive);
        route.grant.publish(exclusive ? Grant.EXCLUSIVE : Grant.SHARED);
        if (epochs.mode() == Mode.CLOSED) {
            drop(route);
            throw context.closedError();
        }
    }

    void unlock(Route route) {
        route.settle();
        int held = route.grant.state();
        if (held < Grant.SHARED || !route.grant.claim(held)) {
            throw epochs.misplaced("unlock needs the lock of rank " + route.rank + ", taken by lock");
        }
        // The claim was also the full fence that completes direct writes.
        route.shut();
        try {
            release(route, held == Grant.EXCLUSIVE);
        } finally {
            route.grant.set(Grant.NONE);
        }
        route.reportRefusal();
    }

    void lockAll() {
        epochs.open(Mode.CHANGING, "lockAll");
        // In ascending order: fair locks taken in different orders deadlock, even when shared.
        for (int rank = 0; rank < context.size(); rank++) {
            Route route = routes.to(rank);
            awaitTurn(route, route.lock == null ? 0 : route.lock.request(false), false);
        }
        try {
            epochs.move(Mode.CHANGING, Mode.ALL, "lockAll");
        } catch (IllegalStateException closed) {
            releaseAll();
            throw closed;
        }
    }

    void unlockAll() {
        if (epochs.mode() != Mode.ALL) {
            throw epochs.misplaced("unlockAll needs an epoch that lockAll has opened");
        }
        epochs.move(Mode.ALL, Mode.CHANGING, "unlockAll");
        routes.shutAll();
        routes.flushAll();
        releaseAll();
        epochs.move(Mode.CHANGING, Mode.NONE, "unlockAll");
        routes.reportRefusal();
    }

    /** Releases what this rank holds when it closes the window in the given mode. */
    void dropAll(Mode last) {
        if (last == Mode.ALL) {
            releaseAll();
        }
        for (Route route = routes.latest(); route != null; route = route.earlier) {
            Grant grant = route.grant;
            engine.idleUntil(() -> grant.state() != Grant.CHANGING || !engine.isRunning());
            drop(route);
        }
    }

    private void drop(Route route) {
        int held = route.grant.state();
        if (held >= Grant.SHARED && route.grant.claim(held)) {
            route.settle();
            release(route, held == Grant.EXCLUSIVE);
            route.grant.set(Grant.NONE);
        }
    }

    private void releaseAll() {
        for (int rank = 0; rank < context.size(); rank++) {
            release(routes.to(rank), false);
        }
    }

    /** Waits with the ticket if the lock is mapped here, and otherwise has the target take one. */
    private void awaitTurn(Route route, long ticket, boolean exclusive) {
        if (route.lock == null) {
            acquireByMessage((HandlerRoute) route, exclusive);
        } else if (!route.lock.isServed(ticket, exclusive)) {
            awaitTicket(route, ticket, exclusive);
        }
    }

    private void awaitTicket(Route route, long ticket, boolean exclusive) {
        engine.lock();
        try {
            route.grant.ticket = ticket;
            route.grant.wantsExclusive = exclusive;
            engine.await(ticketServed, route.rank);
        } finally {
            engine.unlock();
        }
    }

    private void acquireByMessage(HandlerRoute route, boolean exclusive) {
        engine.lock();
        try {
            route.outbound.lockRequested = true;
            context.request(route.rank, MessageType.LOCK, exclusive ? 1 : 0, 0, 0);
            engine.await(granted, route.rank);
        } finally {
            engine.unlock();
        }
    }

    private void release(Route route, boolean exclusive) {
        TicketLock lock = route.lock;
        if (lock == null) {
            releaseByMessage((HandlerRoute) route, exclusive);
            return;
        }
        if (route instanceof HandlerRoute) {
            route.flush();
        }
        lock.release(exclusive);
        if (route.own && queue.hasWaiters()) {
            engine.locked(() -> {
                var _ = engine.isRunning() && queue.grant();
                engine.push();
            });
        }
    }

    private void releaseByMessage(HandlerRoute route, boolean exclusive) {
        engine.lock();
        try {
            // A get reads the window until its reply has left, so it must end while the lock is held.
            route.outbound.awaitLocalCompletion();
            route.outbound.requestFlush();
            context.request(route.rank, MessageType.UNLOCK, exclusive ? 1 : 0, 0, 0);
            engine.push();
            route.outbound.awaitFlush();
        } finally {
            engine.unlock();
        }
    }

    private boolean isServed(Route route) {
        checkNotReleased();
        return route.lock != null && route.lock.isServed(route.grant.ticket, route.grant.wantsExclusive);
    }

    private boolean isGranted(HandlerRoute route) {
        checkNotReleased();
        return !route.outbound.lockRequested;
    }

    private void checkNotReleased() {
        if (context.closing().haveAllClosed()) {
            throw context.closedError();
        }
    }

    private String describe(long rank) {
        return "the lock of " + context.name((int) rank);
    }
}
