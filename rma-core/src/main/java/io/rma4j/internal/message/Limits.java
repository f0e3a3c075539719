package io.rma4j.internal.message;

/** The bounds on what one rank can make another hold. */
final class Limits {
    /** The bytes of eager messages that one rank may have unreceived at another, in each communicator. */
    static final long CREDIT = 1 << 20;

    /** The same for the bytes that travel with offers. */
    static final long OFFERED_BYTES = 256 << 10;

    /** An offer carries its bytes if they are at most this many times the eager limit. */
    static final int OFFER_FACTOR = 16;

    /** The most unfinished sends, and the most unfinished receives, in each communicator, given enough heap. */
    static final int UNFINISHED = 1 << 20;

    /** Several times what a request takes at both its ends, so that the limit comes before the heap is full. */
    private static final int HEAP_PER_REQUEST = 2 << 10;

    private static final long UNFINISHED_HERE =
            Math.min(UNFINISHED, Runtime.getRuntime().maxMemory() / HEAP_PER_REQUEST);

    private static final long ENVELOPE_COST = 96;

    private Limits() {}

    static long cost(long size) {
        return size + ENVELOPE_COST;
    }

    static void checkUnfinished(int rank, int count, String what) {
        if (count >= UNFINISHED_HERE) {
            throw new IllegalStateException(
                    "rank " + rank + ": " + count + " " + what + " are unfinished, which is the limit"
                            + (count < UNFINISHED ? " with this much heap" : "") + "; await some first");
        }
    }
}
