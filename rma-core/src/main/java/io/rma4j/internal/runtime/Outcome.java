package io.rma4j.internal.runtime;

import io.rma4j.RankFailedException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Picks, from all that the ranks of a job threw, the exception that began the failure. Any thread may call it. */
public final class Outcome {
    private static final int ECHO = 1;
    private static final int SELF_BLAMED = 2;
    private static final int ORIGINAL = 3;

    private @Nullable Throwable thrown;
    private int thrower;
    private int weight;

    public synchronized void threw(int rank, Throwable exception) {
        RankFailedException blame = blameIn(exception);
        int candidate = blame == null ? ORIGINAL : blame.rank() == rank ? SELF_BLAMED : ECHO;
        if (candidate > weight) {
            thrown = exception;
            thrower = rank;
            weight = candidate;
        }
    }

    /** Returns what the job throws, or null if no rank threw. */
    public synchronized @Nullable RankFailedException failure() {
        if (thrown == null) {
            return null;
        }
        RankFailedException blame = blameIn(thrown);
        return blame == null
                ? new RankFailedException(thrower, "rank " + thrower + " failed: " + thrown, thrown)
                : new RankFailedException(blame.rank(), String.valueOf(blame.getMessage()), thrown);
    }

    private static @Nullable RankFailedException blameIn(Throwable exception) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable link = exception; link != null && seen.add(link); link = link.getCause()) {
            if (link instanceof RankFailedException blame) {
                return blame;
            }
        }
        return null;
    }
}
