package io.rma4j.internal.engine;

import io.rma4j.RankFailedException;
import io.rma4j.RankFailedException.Kind;
import org.jspecify.annotations.Nullable;

/**
 * Why a job has failed.
 *
 * @param rank the rank to blame, in the world
 * @param reason what became of it, in words that stand alone
 * @param isEcho whether the cause only passes on a failure that the library had reported
 */
public record Failure(
        int rank, Kind kind, String reason, @Nullable Throwable cause, boolean isEcho) {
    private static final int MAX_CAUSES = 64;

    /**
     * Blames {@code rank} for an exception, unless it or one of its causes blames a rank of the same job.
     *
     * @param mayEcho whether this job has blamed anyone at that rank; if not, any blame is that of another job
     */
    public static Failure of(int rank, int size, Throwable thrown, boolean mayEcho) {
        Throwable link = mayEcho ? thrown : null;
        for (int depth = 0; link != null && depth < MAX_CAUSES; link = link.getCause(), depth++) {
            if (link instanceof RankFailedException blamed && blamed.rank() >= 0 && blamed.rank() < size) {
                return new Failure(blamed.rank(), blamed.kind(), String.valueOf(blamed.getMessage()), thrown, true);
            }
        }
        return new Failure(rank, Kind.THREW, "rank " + rank + " failed: " + thrown, thrown);
    }

    static Failure malformed(int sender, int receiver, @Nullable String problem, @Nullable Throwable cause) {
        return new Failure(
                sender,
                Kind.PROTOCOL,
                "rank " + sender + " sent rank " + receiver + " a malformed message: " + problem,
                cause);
    }

    public Failure(int rank, Kind kind, String reason, @Nullable Throwable cause) {
        this(rank, kind, reason, cause, false);
    }

    /** Returns a new exception each time, since try-with-resources cannot suppress an exception under itself. */
    public RankFailedException toException() {
        return new RankFailedException(rank, kind, reason, cause);
    }
}
