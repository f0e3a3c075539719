package io.rma4j.sim;

import io.rma4j.RmaException;

/** No rank of a simulated job can go on. The message gives the seed, and what each rank waits for and where. */
public final class DeadlockException extends RmaException {
    private static final long serialVersionUID = 1;

    /** Makes an exception with no cause. */
    public DeadlockException(String message) {
        super(message);
    }
}
