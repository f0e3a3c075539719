package io.rma4j.internal.window.route;

import io.rma4j.internal.engine.Message;

/**
 * The seam for synchronising with one rank: its lock, and the posts and completes that pass between it and this rank.
 * Counts are cumulative. Methods need the progress lock unless they say otherwise.
 */
public interface Synchroniser {
    /** Takes the lock if that needs no record and no waiting. It is called without the progress lock. */
    default boolean lockIfFree(boolean exclusive) {
        return false;
    }

    /** Asks for the lock, and returns whether this rank holds it already. It is called without the progress lock. */
    boolean requestLock(boolean exclusive);

    /** Returns whether the request has been granted or denied. */
    boolean isLockAnswered();

    /** Returns whether the answer was to grant it. */
    boolean isLockGranted();

    /**
     * Has the request denied if it still waits. An {@code abandoned} request is undone even if it has been granted, and
     * its answer need not be awaited.
     */
    void withdrawLock(boolean abandoned);

    /** Flushes the route, and releases the lock. It is called without the progress lock. */
    void unlock(Route route);

    /** Tells the rank that this one has posted to it {@code count} times. */
    void post(long count);

    /** Returns how often the rank has posted to this one. */
    long posts();

    /** Tells the rank that this one has completed {@code count} times, and has sent it {@code writes} writes. */
    void complete(long count, long writes);

    /** Returns how often the rank has completed, with its writes in this rank's memory. */
    long completes();

    /** Handles a record from the rank's synchroniser. */
    void handle(Route route, Message message);
}
