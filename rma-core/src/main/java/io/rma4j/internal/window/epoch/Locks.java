package io.rma4j.internal.window.epoch;

import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.window.epoch.Epochs.Mode;
import io.rma4j.internal.window.route.EpochState;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;

/**
 * The passive-target epochs at their origin. A ticket cannot be given back, so closing the window does not end a wait
 * for a lock: the waiter is served, releases, and then throws. Any thread may call it, without the progress lock.
 */
public final class Locks implements Condition {
    private final Context context;
    private final Engine engine;
    private final Routes routes;
    private final Epochs epochs;

    public Locks(Routes routes, Epochs epochs) {
        this.context = routes.context;
        this.engine = context.engine();
        this.routes = routes;
        this.epochs = epochs;
    }

    public void lock(Route route, boolean exclusive) {
        epochs.openPerTarget();
        EpochState epoch = route.epoch;
        if (!epoch.claim(EpochState.NONE)) {
            throw epochs.misplaced("this rank holds the lock of rank " + route.rank + " already");
        }
        // The claim is a full fence: either this sees a close, or the closer sees the claim and waits for its end.
        if (epochs.mode() == Mode.CLOSED) {
            epoch.set(EpochState.NONE);
            throw context.closedError();
        }
        if (route.synchroniser.requestLock(exclusive)) {
            route.beginAccess(true);
            epoch.set(exclusive ? EpochState.EXCLUSIVE : EpochState.SHARED);
        } else {
            lockSlowly(route, exclusive);
        }
    }

    public void unlock(Route route) {
        route.applyDeferred();
        int held = route.epoch.state();
        // The claim is also the full fence that completes direct writes.
        if (held < EpochState.SHARED || !route.epoch.claim(held)) {
            throw epochs.misplaced("unlock needs the lock of rank " + route.rank + ", taken by lock");
        }
        release(route, held);
    }

    public void lockAll() {
        epochs.open(Mode.CHANGING, "lockAll");
        // In ascending order: fair locks taken in different orders deadlock, even when shared.
        for (int rank = 0; rank < context.size(); rank++) {
            if (!routes.to(rank).synchroniser.requestLock(false)) {
                awaitGrant(rank);
            }
        }
        try {
            epochs.move(Mode.CHANGING, Mode.ALL, "lockAll");
        } catch (IllegalStateException closed) {
            releaseAll();
            throw closed;
        }
    }

    public void unlockAll() {
        if (epochs.mode() != Mode.ALL) {
            throw epochs.misplaced("unlockAll needs an epoch that lockAll has opened");
        }
        epochs.move(Mode.ALL, Mode.CHANGING, "unlockAll");
        routes.endAccess();
        routes.flushAll();
        releaseAll();
        epochs.move(Mode.CHANGING, Mode.NONE, "unlockAll");
    }

    /** Releases what this rank holds when it closes the window in the given mode. */
    public void dropAll(Mode last) {
        if (last == Mode.ALL) {
            releaseAll();
        }
        for (Route route = routes.latest(); route != null; route = route.earlier) {
            EpochState epoch = route.epoch;
            if (epoch.state() == EpochState.CHANGING) {
                engine.idleUntil(() -> epoch.state() != EpochState.CHANGING || !engine.isRunning());
            }
            drop(route);
        }
    }

    @Override
    public boolean isMet(long rank) {
        routes.checkNotReleased();
        return routes.to((int) rank).synchroniser.isLockGranted();
    }

    @Override
    public String describe(long rank) {
        return "the lock of " + context.name((int) rank);
    }

    private void lockSlowly(Route route, boolean exclusive) {
        route.epoch.publish(EpochState.WAITING);
        awaitGrant(route.rank);
        route.epoch.publish(exclusive ? EpochState.EXCLUSIVE : EpochState.SHARED);
        if (epochs.mode() == Mode.CLOSED) {
            drop(route);
            throw context.closedError();
        }
    }

    private void awaitGrant(int rank) {
        engine.lock();
        try {
            engine.await(this, rank);
        } finally {
            engine.unlock();
        }
    }

    private void drop(Route route) {
        int held = route.epoch.state();
        if (held >= EpochState.SHARED && route.epoch.claim(held)) {
            release(route, held);
        }
    }

    private static void release(Route route, int held) {
        route.endAccess();
        try {
            route.synchroniser.unlock(route, held == EpochState.EXCLUSIVE);
        } finally {
            route.epoch.set(EpochState.NONE);
        }
    }

    private void releaseAll() {
        for (int rank = 0; rank < context.size(); rank++) {
            Route route = routes.to(rank);
            route.synchroniser.unlock(route, false);
        }
    }
}
