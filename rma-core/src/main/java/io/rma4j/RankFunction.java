package io.rma4j;

import org.jspecify.annotations.Nullable;

/**
 * What every rank of a job runs, when each has a result.
 *
 * @param <T> the type of a rank's result
 */
@FunctionalInterface
public interface RankFunction<T extends @Nullable Object> {
    /** Runs one rank. An exception fails the whole job. */
    T apply(Communicator world) throws Exception;
}
