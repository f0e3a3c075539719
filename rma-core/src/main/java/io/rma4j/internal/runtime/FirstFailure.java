package io.rma4j.internal.runtime;

import io.rma4j.RankFailedException;
import io.rma4j.internal.engine.Failure;
import org.jspecify.annotations.Nullable;

/** Picks, from all that the ranks of a job threw, the exception that began the failure. Any thread may call it. */
final class FirstFailure {
    private static final int ECHO = 1;
    private static final int SELF_BLAMED = 2;
    private static final int ORIGINAL = 3;

    private @Nullable Failure first;
    private int weight;

    synchronized void threw(int rank, Failure failure) {
        int candidate = !failure.isEcho() ? ORIGINAL : failure.rank() == rank ? SELF_BLAMED : ECHO;
        if (candidate > weight) {
            first = failure;
            weight = candidate;
        }
    }

    /** Returns what the job throws, or null if no rank threw. */
    synchronized @Nullable RankFailedException failure() {
        return first == null ? null : first.toException();
    }
}
