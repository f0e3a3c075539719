package io.rma4j.internal.sim.schedule;

import io.rma4j.internal.observer.ObservedCall;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread that takes turns: a rank's body, a callback, a thread that a body started, or the supervisor. */
public final class SimThread {
    public final Thread javaThread;

    /** Orders threads that come back at the same moment. */
    final long number;

    /** The innermost call of the user's that it is in. */
    public @Nullable ObservedCall call;

    /** Whether it has given up its turn, and has not been made ready since. */
    boolean suspended;

    /** The time at which its suspension ends by itself. */
    long deadline;

    /** The time of its earliest timer. Later deadlines reuse that timer, so waits that end early leave few behind. */
    long timer = Long.MAX_VALUE;

    /** Whether it has run on for so long without the turn that nobody waits for it to settle. */
    boolean longRunning;

    private volatile boolean granted;

    SimThread(Thread javaThread, long number) {
        this.javaThread = javaThread;
        this.number = number;
    }

    /** The volatile write hands all of the simulator's state to this thread's thread. */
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
