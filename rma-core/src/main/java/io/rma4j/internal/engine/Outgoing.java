package io.rma4j.internal.engine;

/** Something that waits in a peer's queue, and is written one record at a time under the progress lock. */
@FunctionalInterface
public interface Outgoing {
    /** What one attempt to write achieved. */
    enum Step {
        /** The last record is written. */
        DONE,
        /** A record is written, and more follow. */
        MORE,
        /** The transport is full. */
        NO_ROOM,
        /** It waits for credit, or for the thread that owns its buffer. */
        HELD
    }

    Step writeNext(Peer peer);
}
