package io.rma4j.internal.window;

import io.rma4j.EpochException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The legal moves between a window's access epochs. Any thread may call it.
 *
 * <pre>
 * NONE, FENCE_IDLE, and PER_TARGET with no lock held, are at rest.
 * at rest      -fence-> FENCE_IDLE   -start-> STARTED   -lockAll-> ALL   -lock-> PER_TARGET
 * FENCE_IDLE   -operation-> FENCE_ACTIVE   -post-> NONE
 * FENCE_ACTIVE -fence-> FENCE_IDLE, or NONE with NO_SUCCEED
 * STARTED -complete-> NONE     ALL -unlockAll-> NONE     PER_TARGET -lock, unlock-> PER_TARGET
 * any -close-> CLOSED
 * </pre>
 */
final class Epochs {
    enum Mode {
        NONE,
        FENCE_IDLE,
        FENCE_ACTIVE,
        STARTED,
        PER_TARGET,
        /** A thread is in {@code lockAll} or {@code unlockAll}. */
        CHANGING,
        ALL,
        CLOSED
    }

    private static final VarHandle MODE;

    static {
        try {
            MODE = MethodHandles.lookup().findVarHandle(Epochs.class, "mode", Mode.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private final Routes routes;
    private volatile Mode mode = Mode.NONE;

    Epochs(Routes routes) {
        this.routes = routes;
    }

    Mode mode() {
        return mode;
    }

    /** Throws unless an epoch gives access to the route. */
    void admit(Route route) {
        Mode now = mode;
        if (now != Mode.ALL && now != Mode.FENCE_ACTIVE && (now == Mode.CLOSED || !route.grant.allowsAccess())) {
            admitFirst(route);
        }
    }

    /** Throws unless this rank holds the route's lock. */
    void requireLocked(Route route, String call) {
        if (mode != Mode.ALL && !route.grant.isLocked()) {
            throw misplaced(call + " needs the lock of rank " + route.rank + ", which this rank does not hold");
        }
    }

    void requireAnyLock(String call) {
        if (mode != Mode.ALL && !holdsTargetLock()) {
            throw misplaced(call + " needs a lock, but this rank holds none");
        }
    }

    /** Opens an epoch that excludes all others. */
    void open(Mode next, String call) {
        Mode now = mode;
        requireRest(now, call);
        move(now, next, call);
    }

    /** Opens, or stays in, the epoch of locks on single targets. */
    void openPerTarget() {
        for (Mode now = mode; now != Mode.PER_TARGET; now = mode) {
            requireRest(now, "lock");
            var _ = MODE.compareAndSet(this, now, Mode.PER_TARGET);
        }
    }

    /** Gives up an unused fence epoch. */
    void beforePost() {
        if (mode == Mode.FENCE_ACTIVE) {
            requireRest(Mode.FENCE_ACTIVE, "post");
        }
        var _ = mode == Mode.FENCE_IDLE && MODE.compareAndSet(this, Mode.FENCE_IDLE, Mode.NONE);
    }

    /** Returns the mode that the fence ends. */
    Mode beforeFence(boolean noPrecede) {
        Mode now = mode;
        if (now != Mode.FENCE_ACTIVE || noPrecede) {
            requireRest(now, noPrecede ? "a fence with NO_PRECEDE" : "fence");
        }
        return now;
    }

    /** Moves on from a mode that the caller has seen, unless another thread has closed the window or interfered. */
    void move(Mode from, Mode to, String call) {
        if (!MODE.compareAndSet(this, from, to)) {
            throw misplaced("another thread used the window's epoch during " + call);
        }
    }

    /** Returns the mode that closing ends. */
    Mode close() {
        return (Mode) MODE.getAndSet(this, Mode.CLOSED);
    }

    /** Returns the error for a call that is out of place, or throws if the window is closed or the job has failed. */
    EpochException misplaced(String why) {
        routes.checkOpen();
        return new EpochException("rank " + routes.context().rank() + ": " + why);
    }

    private void admitFirst(Route route) {
        if (!MODE.compareAndSet(this, Mode.FENCE_IDLE, Mode.FENCE_ACTIVE) && mode != Mode.FENCE_ACTIVE) {
            throw misplaced(
                    "no epoch gives access to rank " + route.rank + "; call fence, start, lock or lockAll first");
        }
    }

    private void requireRest(Mode now, String call) {
        String obstacle = switch (now) {
            case NONE, FENCE_IDLE -> null;
            case PER_TARGET -> holdsTargetLock() ? "this rank holds a lock; unlock first" : null;
            case FENCE_ACTIVE -> "this rank has operations that no fence has ended";
            case STARTED -> "this rank has started; complete first";
            case CHANGING, ALL -> "this rank holds every lock; unlockAll first";
            case CLOSED -> "the window is closed";
        };
        if (obstacle != null) {
            throw misplaced(call + " is not allowed while " + obstacle);
        }
    }

    private boolean holdsTargetLock() {
        for (Route route = routes.latest(); route != null; route = route.earlier) {
            int state = route.grant.state();
            if (state != Grant.NONE && state != Grant.STARTED) {
                return true;
            }
        }
        return false;
    }
}
