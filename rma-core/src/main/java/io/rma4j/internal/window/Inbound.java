package io.rma4j.internal.window;

import io.rma4j.internal.memory.Buffer;
import java.lang.foreign.MemorySegment;

/** What a target keeps about one origin's operations. It needs the progress lock. */
final class Inbound {
    final TypeCache.Received types = new TypeCache.Received();

    /** The origin's writes whose last byte has landed, or that were refused. */
    long handled;

    /** How much of the current piece was done when a busy stripe interrupted it, and what it has fetched so far. */
    long partial;

    MemorySegment partialReply = Buffer.NONE.memory();

    /** The replies that are queued for it, which it must keep within its limits. */
    int queuedGets;

    long queuedFetchBytes;

    /** Whether its latest write was refused, so that a signal must not announce it. */
    boolean lastRefused;

    /** Its first refused write since its last flush; none if the size is 0. */
    long refusedOffset;

    long refusedSize;

    /** Its place in the queue for this rank's lock, as one of {@link Grant}'s states. */
    int lock = Grant.NONE;

    boolean wantsExclusive;
    long ticket;
}
