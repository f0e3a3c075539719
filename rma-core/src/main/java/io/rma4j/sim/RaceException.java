package io.rma4j.sim;

import io.rma4j.RmaException;

/**
 * The simulator saw two conflicting accesses that no synchronisation orders, or a change to a borrowed buffer. The
 * message gives the seed, the ranks, their operations, the ranges and the source lines.
 */
public final class RaceException extends RmaException {
    private static final long serialVersionUID = 1;

    /** Makes an exception with no cause. */
    public RaceException(String message) {
        super(message);
    }
}
