package io.rma4j.internal.engine;

import io.rma4j.RankFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Why a job has failed.
 *
 * @param rank the rank to blame, in the world
 * @param reason what became of it, in words that stand alone
 */
public record Failure(int rank, String reason, @Nullable Throwable cause) {
    /** Blames {@code rank} for an exception, unless the exception blames another. */
    public static Failure of(int rank, Throwable thrown) {
        return thrown instanceof RankFailedException blamed
                ? new Failure(blamed.rank(), String.valueOf(blamed.getMessage()), thrown)
                : new Failure(rank, "rank " + rank + " failed: " + thrown, thrown);
    }

    /** Returns a new exception each time, since try-with-resources cannot suppress an exception under itself. */
    public RankFailedException toException() {
        return new RankFailedException(rank, reason, cause);
    }
}
