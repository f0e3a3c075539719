package io.rma4j.internal.sim.schedule;

import io.rma4j.internal.observer.ObservedCall;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread that takes turns: a rank's body, a callback, a thread that a body made, or the supervisor. */
public final class SimThread {
    /** The rank of a thread that the run did not make, directly or through a body. */
    public static final int NO_RANK = -1;

    /** The rank whose body it is, or descends from. */
    public final int rank;

    /** Orders threads that come back at the same moment. */
    final long number;

    /** The innermost call of the user's that it is in. */
    public @Nullable ObservedCall call;

    /** How many of its loads and stores have let other threads go first, since its last call. */
    public int yields;

    /**
     * Whether it has taken the turn for a call and not gone back to the user's code. An error that cuts the end of a call
     * short leaves this set, so that the next call does not wait for a turn that the thread still has.
     */
    boolean entered;

    /** Whether it has given up its turn, and has not been made ready since. */
    boolean suspended;

    /** The time at which its suspension ends by itself. */
    long deadline;

    /** The time of its earliest timer. Later deadlines reuse that timer, so waits that end early leave few behind. */
    long timer = Long.MAX_VALUE;

    /** While it is away: whether it has run on for so long that nobody waits for it to block or call. */
    boolean longRunning;

    /** While it is away: whether it lost the turn as it waited to enter a monitor. */
    boolean awaitsMonitor;

    private volatile @Nullable Thread javaThread;
    private volatile boolean granted;

    SimThread(int rank, long number) {
        this.rank = rank;
        this.number = number;
    }

    /** Returns the Java thread. That of a thread which a body made is known from its first call on. */
    public Thread javaThread() {
        return Objects.requireNonNull(javaThread);
    }

    boolean isBound() {
        return javaThread != null;
    }

    SimThread bind(Thread thread) {
        javaThread = thread;
        return this;
    }

    /** The volatile write hands all of the simulator's state to this thread. */
    void grant() {
        granted = true;
        LockSupport.unpark(javaThread);
    }

    boolean takeTurn() {
        if (!granted) {
            return false;
        }
        granted = false;
        return true;
    }

    void awaitTurn() {
        boolean interrupted = false;
        while (!takeTurn()) {
            LockSupport.park(this);
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
