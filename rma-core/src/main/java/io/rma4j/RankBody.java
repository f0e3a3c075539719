package io.rma4j;

/** What every rank of a job runs. */
@FunctionalInterface
public interface RankBody {
    /** Runs one rank. An exception fails the whole job. */
    void accept(Communicator world) throws Exception;
}
