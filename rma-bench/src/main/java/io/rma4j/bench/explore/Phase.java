package io.rma4j.bench.explore;

/** A part of a random program, which all ranks run. Its {@code toString} describes it. It never changes once made. */
interface Phase {
    /** Makes one rank's calls, and throws {@link AssertionError} for a result that differs from the model's. */
    void run(RankState rank);
}
