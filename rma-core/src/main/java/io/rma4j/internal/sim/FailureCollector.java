package io.rma4j.internal.sim;

import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.internal.sim.schedule.Scheduler;
import io.rma4j.sim.RaceException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects what went wrong in a run, and picks the original cause. */
final class FailureCollector {
    private final long seed;
    private final Scheduler scheduler;

    /** The first race, or the first exception that is not the echo of another rank's end. */
    private @Nullable RmaException original;

    private @Nullable RankFailedException kill;
    private @Nullable RankFailedException echo;
    private boolean echoesOnly;

    FailureCollector(long seed, Scheduler scheduler) {
        this.seed = seed;
        this.scheduler = scheduler;
    }

    /** Returns the words that tell a user how to repeat the run. */
    String seedText() {
        return "with seed " + seed
                + (scheduler.dependsOnRealTime()
                        ? " (which may not repeat it, as threads ran or waited outside the library)"
                        : "");
    }

    /** Makes the exception for a race. A decisive one fails the run even if the body catches it. */
    RaceException race(String description, boolean decisive) {
        RaceException race = new RaceException("race " + seedText() + ": " + description);
        if (decisive && original == null) {
            original = race;
        }
        return race;
    }

    void killed(int rank, String reason) {
        if (kill == null) {
            kill = new RankFailedException(
                    rank,
                    RankFailedException.Kind.LOST,
                    "rank " + rank + " failed " + seedText() + ": " + reason,
                    null);
        }
    }

    void threw(int rank, Throwable thrown) {
        if (thrown instanceof RankFailedException failure) {
            // A rank that failed without throwing, as by Communicator.fail, is the only one that has the cause.
            if (echo == null || (failure.rank() == rank && failure.getCause() != null && echoesOnly)) {
                echoesOnly = failure.rank() != rank || failure.getCause() == null;
                echo = failed(
                        failure.rank(),
                        failure.kind(),
                        echoesOnly ? thrown : Objects.requireNonNull(failure.getCause()));
            }
        } else if (original == null) {
            original =
                    thrown instanceof RaceException race ? race : failed(rank, RankFailedException.Kind.THREW, thrown);
        }
    }

    /** Returns what the run throws, or null if it passed. */
    @Nullable
    RmaException failure(boolean killsPass) {
        if (original != null) {
            return original;
        }
        if (kill != null) {
            return killsPass ? null : kill;
        }
        return echo;
    }

    private RankFailedException failed(int rank, RankFailedException.Kind kind, Throwable cause) {
        return new RankFailedException(rank, kind, "rank " + rank + " failed " + seedText() + ": " + cause, cause);
    }
}
