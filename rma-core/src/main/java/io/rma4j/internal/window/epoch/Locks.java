package io.rma4j.internal.window.epoch;

import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Platform;
import io.rma4j.internal.window.epoch.Epochs.Mode;
import io.rma4j.internal.window.route.EpochState;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;

/** The passive-target epochs at their origin. Any thread may call it, without the progress lock. */
public final class Locks implements Condition {
    /** How long a rank that gives up waits to learn whether the target had already granted its request. */
    private static final long ANSWER_NANOS = 1_000_000_000;

    private final Context context;
    private final Engine engine;
    private final Routes routes;
    private final Epochs epochs;

    /** Whether the present lockAll has taken the locks. The mode publishes it. */
    private boolean holdsAll;

    public Locks(Routes routes, Epochs epochs) {
        this.context = routes.context;
        this.engine = context.engine();
        this.routes = routes;
        this.epochs = epochs;
    }

    /** Takes a mapped lock if that needs no waiting and no change of epoch, and otherwise does nothing. */
    public boolean lockIfFree(Route route, boolean exclusive) {
        EpochState epoch = route.epoch;
        try {
            if (!epoch.claim(EpochState.NONE)) {
                return false;
            }
            if (epochs.mode() != Mode.PER_TARGET || !route.synchroniser.lockIfFree(exclusive)) {
                epoch.set(EpochState.NONE);
                return false;
            }
            route.beginAccess(true);
            epoch.set(exclusive ? EpochState.EXCLUSIVE : EpochState.SHARED);
            return true;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    /** Returns whether the lock was granted within the limit, which may be {@link Platform#FOREVER}. */
    public boolean lock(Route route, boolean exclusive, long limitNanos) {
        EpochState epoch = route.epoch;
        Mode before = epochs.mode();
        if (before != Mode.PER_TARGET) {
            epochs.openPerTarget();
        }
        if (!epoch.claim(EpochState.NONE)) {
            throw epochs.misplaced("this rank holds the lock of rank " + route.rank + " already");
        }
        // The claim is a full fence: either this sees a close, or the closer sees the claim and waits for its end.
        if (epochs.mode() != Mode.PER_TARGET) {
            epoch.set(EpochState.NONE);
            return lock(route, exclusive, limitNanos);
        }
        int held = exclusive ? EpochState.EXCLUSIVE : EpochState.SHARED;
        if (!route.synchroniser.requestLock(exclusive)) {
            return lockSlowly(route, held, limitNanos, before);
        }
        route.beginAccess(true);
        epoch.set(held);
        return true;
    }

    public void unlock(Route route) {
        route.applyDeferred();
        if (!drop(route)) {
            throw epochs.misplaced("unlock needs the lock of rank " + route.rank + ", taken by lock");
        }
    }

    /** Opens access to every rank, and takes their shared locks unless the caller has promised that none is needed. */
    public void lockAll(boolean takesLocks) {
        epochs.open(Mode.CHANGING, "lockAll");
        holdsAll = takesLocks;
        try {
            for (int rank = takesLocks ? tryAll() : context.size(); rank < context.size(); rank++) {
                Route route = routes.to(rank);
                var _ = route.synchroniser.requestLock(false) || awaitGrant(route, Platform.FOREVER);
            }
            // With no first operation left to check, the JIT can leave the checks out of the caller's loops.
            for (Route route = routes.latest(); route != null; route = route.earlier) {
                route.beginAccess(true);
            }
            epochs.move(Mode.CHANGING, Mode.ALL, "lockAll");
        } catch (IllegalStateException closed) {
            engine.lock();
            try {
                abandon(0, context.size());
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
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
            var _ = drop(route);
        }
    }

    @Override
    public boolean isMet(long rank) {
        routes.checkNotClosed();
        return routes.to((int) rank).synchroniser.isLockAnswered();
    }

    @Override
    public String describe(long rank) {
        return "the lock of " + context.name((int) rank);
    }

    private boolean lockSlowly(Route route, int held, long limitNanos, Mode before) {
        route.epoch.publish(EpochState.WAITING);
        boolean granted = false;
        try {
            granted = awaitGrant(route, limitNanos);
        } finally {
            route.epoch.publish(granted ? held : EpochState.NONE);
        }
        if (epochs.mode() == Mode.CLOSED) {
            var _ = drop(route);
            throw context.closedError();
        }
        if (!granted && before == Mode.FENCE_IDLE) {
            epochs.resumeFence();
        }
        return granted;
    }

    /**
     * Asks for all shared locks at once, and waits in no queue. Fair locks that are awaited in different orders deadlock,
     * even when shared. So it keeps only those below the first rank that denied its lock, and returns that rank.
     */
    private int tryAll() {
        boolean allGranted = true;
        for (int rank = 0; rank < context.size(); rank++) {
            allGranted &= routes.to(rank).synchroniser.requestLock(false);
        }
        if (allGranted) {
            return context.size();
        }
        engine.lock();
        try {
            routes.checkNotClosed();
            for (int rank = 0; rank < context.size(); rank++) {
                routes.to(rank).synchroniser.withdrawLock(false);
            }
            int rank = 0;
            while (rank < context.size() && context.await(this, rank, Platform.FOREVER) && isGranted(rank)) {
                rank++;
            }
            abandon(rank, context.size());
            return rank;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    private boolean awaitGrant(Route route, long limitNanos) {
        engine.lock();
        try {
            boolean answered = false;
            try {
                answered = context.await(this, route.rank, limitNanos);
                if (!answered) {
                    // If the lock is this rank's own, the record that releases it may have arrived.
                    engine.pollAndYield();
                    routes.checkNotClosed();
                    route.synchroniser.withdrawLock(false);
                    answered = context.await(this, route.rank, ANSWER_NANOS);
                }
            } finally {
                abandon(route.rank, answered ? route.rank : route.rank + 1);
            }
            return answered && isGranted(route.rank);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    private boolean isGranted(int rank) {
        return routes.to(rank).synchroniser.isLockGranted();
    }

    /** Undoes the requests to a range of ranks, unless nobody can be waiting for them. It needs the progress lock. */
    private void abandon(int first, int end) {
        for (int rank = first;
                rank < end && engine.isRunning() && !context.closing().haveAllClosed();
                rank++) {
            routes.to(rank).synchroniser.withdrawLock(true);
        }
        engine.push();
    }

    /** Releases the route's lock, and returns whether this rank held it. */
    private boolean drop(Route route) {
        EpochState epoch = route.epoch;
        int held = epoch.state();
        try {
            // The claim is also the full fence that completes direct writes.
            if (held < EpochState.SHARED || !epoch.claim(held)) {
                return false;
            }
            route.endAccess();
            try {
                route.synchroniser.unlock(route);
            } finally {
                epoch.set(EpochState.NONE);
            }
            return true;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    private void releaseAll() {
        for (int rank = 0; holdsAll && rank < context.size(); rank++) {
            Route route = routes.to(rank);
            route.synchroniser.unlock(route);
        }
    }
}
