package io.rma4j;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A rank threw, exited, fell silent, or closed without making a call that this rank waits for. */
public final class RankFailedException extends RmaException {
    private static final long serialVersionUID = 1;

    /** What became of the rank. */
    public enum Kind {
        /** It threw, called {@link Communicator#fail}, or met a fault of its own, such as a full heap. */
        THREW,
        /** It called {@link Communicator#abort}, or the host of the job ended it, as on a timeout. */
        ABORTED,
        /** Its process ended, or its connection broke. */
        LOST,
        /** Nothing came from it for {@code rma.peer.timeout}. */
        SILENT,
        /** It sent a malformed message, or closed without making a call that another rank waits for. */
        PROTOCOL,
        /** A waiting thread was interrupted, with {@code rma.interrupt=fail}. */
        INTERRUPTED
    }

    private final int rank;
    private final Kind kind;

    /** Makes an exception of the kind {@link Kind#THREW} that blames {@code rank}, numbered as in the world. */
    public RankFailedException(int rank, String message, @Nullable Throwable cause) {
        this(rank, Kind.THREW, message, cause);
    }

    /** Makes an exception that blames {@code rank}, numbered as in the world. */
    public RankFailedException(int rank, Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.rank = rank;
        this.kind = Objects.requireNonNull(kind, "kind");
    }

    /** Returns the rank that failed, numbered as in the world. */
    public int rank() {
        return rank;
    }

    /** Returns what became of that rank. */
    public Kind kind() {
        return kind;
    }
}
