package io.rma4j.internal.message;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Buffer;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a communicator keeps about the messages to and from one rank. It needs the progress lock. */
final class Partner {
    final int rank;
    final int handle;
    final Peer peer;

    /** The cost of the eager messages to that rank whose credit has not come back. */
    long spent;

    /** The bytes that went to that rank with offers that it has not accepted. */
    long bytesOffered;

    /** The cost of its eager messages for which no credit has gone back, and the part of that which is received. */
    long held;

    long unreturned;

    /** Its offers that wait here, and the bytes that came with them. */
    int offersHeld;

    long offeredBytesHeld;

    /** An eager message from it that comes in several pieces, and how much of that is here. */
    MemorySegment assembly = Buffer.NONE.memory();

    long assembled;

    /** The receives that wait for its payloads, by the offer's number. */
    final Map<Long, Receive> accepted = new LinkedHashMap<>(0);

    Partner(Context context, int rank) {
        this.rank = rank;
        this.handle = context.handleAt(rank);
        this.peer = context.peer(rank);
    }
}
