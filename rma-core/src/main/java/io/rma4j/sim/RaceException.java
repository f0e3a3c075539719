package io.rma4j.sim;

import io.rma4j.RmaException;

/**
 * The simulator saw two conflicting accesses that no synchronisation orders, in a window or in a borrowed buffer. The
 * message gives the seed, the synchronisation that is missing, and each access with its rank, elements and source line.
 */
public final class RaceException extends RmaException {
    private static final long serialVersionUID = 1;

    /** Makes an exception with no cause. */
    public RaceException(String message) {
        super(message);
    }
}
