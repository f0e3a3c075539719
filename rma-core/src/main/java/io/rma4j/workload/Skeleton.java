package io.rma4j.workload;

/**
 * The calls that one rank of an application makes, written as ordinary blocking code.
 *
 * <p>A skeleton is run afresh for each stream, count and replay, for several ranks at once and on any thread. So it
 * keeps its state in local variables, and makes the same calls whenever it runs for the same rank.
 */
@FunctionalInterface
public interface Skeleton {
    /**
     * Makes one rank's calls. An unchecked exception reaches the consumer as it is, and a checked one as the cause of an
     * {@link io.rma4j.RmaException}. When the consumer gives up, the call in progress throws an {@link Error}, which the
     * skeleton must let pass.
     */
    void run(Rank rank) throws Exception;
}
