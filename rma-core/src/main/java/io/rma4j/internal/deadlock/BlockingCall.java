package io.rma4j.internal.deadlock;

/** A thread's wait that only a call at another rank can end. Its methods are called under the progress lock. */
public interface BlockingCall {
    /** The {@link #reluctance} of a call that programs make in a {@code finally} block. */
    int CLEANS_UP = 1;

    /** The {@link #reluctance} of such a call that can give up only by failing the job. */
    int FAILS_JOB = 2;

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
     * @param culprit the rank in the world whose call is more {@linkplain #reluctance reluctant}, or -1
     */
    void giveUp(String reason, int culprit);

    /**
     * Returns how much harm giving up would do. Throwing in a {@code finally} block would displace the exception that led
     * to the cycle. So only the least reluctant calls on a cycle give up, and they blame the rank of the most reluctant.
     */
    default int reluctance() {
        return 0;
    }
}
