package io.rma4j.internal.message;

/** The bounds on what one rank can make another hold. */
final class Limits {
    /** The bytes of eager messages that one rank may have unreceived at another, in each communicator. */
    static final long CREDIT = 1 << 20;

    /** The most unfinished sends, and the most unfinished receives, in each communicator. */
    static final int UNFINISHED = 1 << 20;

    private static final long ENVELOPE_COST = 96;

    private Limits() {}

    static long cost(long size) {
        return size + ENVELOPE_COST;
    }

    static void checkUnfinished(int rank, int count, String what) {
        if (count >= UNFINISHED) {
            throw new IllegalStateException("rank " + rank + ": " + UNFINISHED + " " + what
                    + " are unfinished, which is the limit; await some first");
        }
    }
}
