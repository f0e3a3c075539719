package io.rma4j.bootstrap;

import java.io.IOException;
import java.util.List;

/**
 * How the ranks of a job exchange their addresses before any transport exists. A host program that has an all-gather
 * of its own implements the three abstract methods and passes the result to {@code Job.join}.
 *
 * <p>One thread at a time calls a bootstrap, except that any thread may call {@link #abort}. The job's secret travels
 * through it, so it must be private to the job, unless every rank also sets {@code rma.secret}.
 */
public interface Bootstrap extends AutoCloseable {
    /** Returns this process's rank, from 0. */
    int rank();

    /** Returns the number of ranks. */
    int size();

    /**
     * Gives {@code mine}, which may be empty, to every rank. It returns once all ranks have called it.
     *
     * @return every rank's bytes, in rank order
     * @throws IOException if a rank or the launcher is lost
     * @throws io.rma4j.RankFailedException instead, if it is known which rank was lost
     */
    List<byte[]> allGather(byte[] mine) throws IOException;

    /** Asks the launcher, if there is one, to end every rank. The caller ends its own JVM afterwards. */
    default void abort(int status, String reason) throws IOException {}

    /** Lets go after a failure, without waiting for other ranks. It is called instead of {@link #close}. */
    default void abandon() {}

    /** Tells the launcher that this rank has finished in good order, and lets go. */
    @Override
    default void close() throws IOException {}
}
