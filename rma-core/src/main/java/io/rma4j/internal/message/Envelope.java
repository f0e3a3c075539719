package io.rma4j.internal.message;

import io.rma4j.Communicator;
import io.rma4j.Status;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A message that has arrived.
 *
 * @param data the bytes of an eager message, or null for an offer, whose bytes are still with the sender
 * @param id the sender's number for an offer
 */
record Envelope(Status status, @Nullable MemorySegment data, long id) {
    static boolean matches(int wantedSource, int wantedTag, int source, int tag) {
        return (wantedSource == Communicator.ANY_SOURCE || wantedSource == source)
                && (wantedTag == Communicator.ANY_TAG || wantedTag == tag);
    }

    boolean matches(int source, int tag) {
        return matches(source, tag, status.source(), status.tag());
    }
}
