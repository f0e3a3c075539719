package io.rma4j.internal.observer;

/** How a call orders the accesses before it and after it. The call's name tells calls of one type apart. */
public enum CallType {
    /** Orders nothing by itself. What it sends, receives or accesses is reported to its {@link ObservedCall}. */
    OTHER,
    /** Like {@link #OTHER}, for a call that changes nothing, so that a program which only repeats it is stuck. */
    POLL,
    /** A collective from which no rank returns before all have entered. */
    ALL_TO_ALL,
    /** A collective in which the other ranks wait only for the root. */
    FROM_ROOT,
    /** A collective in which only the root waits for the others. */
    TO_ROOT,
    /** A collective in which each rank waits for the ranks below it. */
    SCAN,
    /** A collective that also waits for the handlers that other ranks run within it. */
    DRAIN,
    FENCE,
    POST,
    START,
    COMPLETE,
    AWAIT,
    LOCK_SHARED,
    LOCK_EXCLUSIVE,
    UNLOCK,
    FLUSH,
    SYNC,
    AWAIT_SIGNAL,
    /** The simulator's stand-in for the program's own work. */
    COMPUTE,
    FREE,
    CLOSE;

    /** Returns whether it is one of a communicator's collectives, which may be a step of another call. */
    public boolean isCollective() {
        return this == ALL_TO_ALL || this == FROM_ROOT || this == TO_ROOT || this == SCAN;
    }
}
