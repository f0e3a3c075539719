package io.rma4j;

import org.jspecify.annotations.Nullable;

/** A rank threw, exited, fell silent, or closed without making a call that this rank waits for. */
public final class RankFailedException extends RmaException {
    private static final long serialVersionUID = 1;

    private final int rank;

    /** Makes an exception that blames {@code rank}, numbered as in the world. */
    public RankFailedException(int rank, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.rank = rank;
    }

    /** Returns the rank that failed, numbered as in the world. */
    public int rank() {
        return rank;
    }
}
