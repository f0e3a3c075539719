package io.rma4j.internal.deadlock;

/** A thread's wait that only a call at another rank can end. Its methods are called under the progress lock. */
public interface BlockingCall {
    /**
     * Returns the rank in the world whose call it needs. It returns -1 once the wait that was {@linkplain
     * WaitCycles#declare declared} is over, and while that can go on unaided.
     */
    int blockedOn();

    /** Names the call, to follow "waits in". */
    String describeCall();

    /**
     * Makes the call throw an exception that gives this reason.
     *
     * @param culprit the rank in the world that is {@linkplain #isCleaningUp cleaning up}, or -1
     */
    void giveUp(String reason, int culprit);

    /**
     * Returns whether the call is one that programs make in a {@code finally} block. Throwing there would displace the
     * exception that led to the cycle, so it goes on waiting, and the other calls on the cycle blame its rank.
     */
    default boolean isCleaningUp() {
        return false;
    }
}
