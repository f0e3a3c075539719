package io.rma4j.internal.window.epoch;

import io.rma4j.EpochException;
import io.rma4j.internal.window.route.EpochState;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The legal moves between a window's access epochs. Any thread may call it.
 *
 * <pre>
 * NONE, FENCE_IDLE, and PER_TARGET with no lock held, are at rest.
 * at rest      -fence-> FENCE_IDLE   -start-> STARTED   -lockAll-> ALL   -lock-> PER_TARGET
 * FENCE_IDLE   -operation-> FENCE_ACTIVE   -post-> NONE
 * FENCE_ACTIVE -fence-> FENCE_IDLE, or NONE with NO_SUCCEED
 * STARTED -complete-> NONE     ALL -unlockAll-> NONE     PER_TARGET -lock, unlock-> PER_TARGET
 * PER_TARGET -a tryLock that gives up-> FENCE_IDLE, if that is where the tryLock began
 * any -close-> CLOSED
 * </pre>
 */
@SuppressWarnings("EnumOrdinal") // The ordinals never leave this class.
public final class Epochs {
    public enum Mode {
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

    private static final Mode[] MODES = Mode.values();

    private final Routes routes;

    /** The ordinal of the mode. Changing a number costs less than changing a reference, to run and to compile. */
    private final AtomicInteger mode = new AtomicInteger(Mode.NONE.ordinal());

    public Epochs(Routes routes) {
        this.routes = routes;
    }

    Mode mode() {
        return MODES[mode.get()];
    }

    /** Throws unless an epoch gives access to the route. */
    public void admit(Route route) {
        Mode now = mode();
        if (now != Mode.ALL && now != Mode.FENCE_ACTIVE && (now == Mode.CLOSED || !route.epoch.allowsAccess())) {
            admitFirst(route);
        }
    }

    /** Throws unless this rank holds the route's lock. */
    public void requireLocked(Route route, String call) {
        if (mode() != Mode.ALL && !route.epoch.isLocked()) {
            throw misplaced(call + " needs the lock of rank " + route.rank + ", which this rank does not hold");
        }
    }

    public void requireAnyLock(String call) {
        if (mode() != Mode.ALL && !holdsTargetLock()) {
            throw misplaced(call + " needs a lock, but this rank holds none");
        }
    }

    /** Opens an epoch that excludes all others. */
    void open(Mode next, String call) {
        Mode now = mode();
        requireRest(now, call);
        move(now, next, call);
        // A thread in lock claims its target and then reads the mode, so one of the two sees what the other did.
        if (now == Mode.PER_TARGET && holdsTargetLock()) {
            move(next, now, call);
            throw misplaced(call + " is not allowed while this rank holds a lock; unlock first");
        }
    }

    /** Opens, or stays in, the epoch of locks on single targets. */
    void openPerTarget() {
        for (Mode now = mode(); now != Mode.PER_TARGET; now = mode()) {
            requireRest(now, "lock");
            var _ = tryMove(now, Mode.PER_TARGET);
        }
    }

    /** Goes back to the fence's epoch after a tryLock that gave up, unless another thread has taken a lock. */
    void resumeFence() {
        // Such a thread claims its target and then reads the mode, so one of the two sees what the other did.
        if (!holdsTargetLock() && tryMove(Mode.PER_TARGET, Mode.FENCE_IDLE) && holdsTargetLock()) {
            var _ = tryMove(Mode.FENCE_IDLE, Mode.PER_TARGET);
        }
    }

    /** Gives up an unused fence epoch. */
    void beforePost() {
        if (mode() == Mode.FENCE_ACTIVE) {
            requireRest(Mode.FENCE_ACTIVE, "post");
        }
        var _ = mode() == Mode.FENCE_IDLE && tryMove(Mode.FENCE_IDLE, Mode.NONE);
    }

    /** Returns the mode that the fence ends. */
    public Mode beforeFence(boolean noPrecede) {
        Mode now = mode();
        if (now != Mode.FENCE_ACTIVE || noPrecede) {
            requireRest(now, noPrecede ? "a fence with NO_PRECEDE" : "fence");
        }
        return now;
    }

    /** Moves on from a mode that the caller has seen, unless another thread has closed the window or interfered. */
    public void move(Mode from, Mode to, String call) {
        if (!tryMove(from, to)) {
            throw misplaced("another thread used the window's epoch during " + call);
        }
    }

    /** Returns the mode that closing ends. */
    public Mode close() {
        return MODES[mode.getAndSet(Mode.CLOSED.ordinal())];
    }

    /** Returns the error for a call that is out of place, or throws if the window is closed or the job has failed. */
    public EpochException misplaced(String why) {
        routes.checkOpen();
        return new EpochException("rank " + routes.context.rank() + ": " + why);
    }

    private boolean tryMove(Mode from, Mode to) {
        return mode.compareAndSet(from.ordinal(), to.ordinal());
    }

    private void admitFirst(Route route) {
        if (!tryMove(Mode.FENCE_IDLE, Mode.FENCE_ACTIVE) && mode() != Mode.FENCE_ACTIVE) {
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
            int state = route.epoch.state();
            if (state != EpochState.NONE && state != EpochState.STARTED) {
                return true;
            }
        }
        return false;
    }
}
