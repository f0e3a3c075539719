package io.rma4j.internal.message;

import io.rma4j.Communicator;
import io.rma4j.Status;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A message that has arrived before its receive. */
final class Envelope {
    /** The {@link #id} of an eager message, whose sender waits for nothing. */
    static final long EAGER = -1;

    /** The bits of a pattern, which says what a receive leaves open. Each of the four has its own keys. */
    static final int ANY_SOURCE = 1;

    static final int ANY_TAG = 2;
    static final int PATTERNS = 4;

    final Partner sender;
    final int tag;
    final long size;

    /** The sender's number for an offer. */
    final long id;

    /** Null while the bytes are still with the sender. */
    final @Nullable MemorySegment data;

    /** Its place in the queue of each pattern that is in use. */
    @SuppressWarnings("unchecked")
    final KeyedQueues.@Nullable Entry<Envelope>[] entries =
            (KeyedQueues.Entry<Envelope>[]) new KeyedQueues.Entry<?>[PATTERNS];

    Envelope(Partner sender, int tag, long size, long id, @Nullable MemorySegment data) {
        this.sender = sender;
        this.tag = tag;
        this.size = size;
        this.id = id;
        this.data = data;
    }

    static int patternOf(int source, int tag) {
        return (source == Communicator.ANY_SOURCE ? ANY_SOURCE : 0) | (tag == Communicator.ANY_TAG ? ANY_TAG : 0);
    }

    /** Returns the key that a message shares with the receives of one pattern that match it. */
    static long key(int pattern, int source, int tag) {
        long high = (pattern & ANY_SOURCE) != 0 ? Communicator.ANY_SOURCE : source;
        return (high << 32) | Integer.toUnsignedLong((pattern & ANY_TAG) != 0 ? Communicator.ANY_TAG : tag);
    }

    long key(int pattern) {
        return key(pattern, sender.rank, tag);
    }

    Status status() {
        return new Status(sender.rank, tag, size);
    }
}
