package io.rma4j;

import org.jspecify.annotations.Nullable;

/** A failure of communication, as opposed to a mistake in a call's arguments. */
public class RmaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes an exception with no cause. */
    public RmaException(String message) {
        super(message);
    }

    /** Makes an exception that wraps {@code cause}. */
    public RmaException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
