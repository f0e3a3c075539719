package io.rma4j.internal.window.wire;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * A reader-writer lock in shared memory that serves its waiters in order. One word counts requests and another counts
 * releases, each with readers in its high half and writers in its low half. Nothing here waits.
 */
public final class TicketLock {
    public static final int BYTES = 2 * Long.BYTES;

    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private static final long REQUESTS = 0;
    private static final long RELEASES = Long.BYTES;
    private static final long WRITER = 1;
    private static final long READER = 1L << Integer.SIZE;

    private final MemorySegment memory;

    public TicketLock(MemorySegment memory) {
        this.memory = memory;
    }

    /** Joins the queue, and returns a ticket. There is no way out but to be served and release. */
    public long request(boolean exclusive) {
        return (long) WORD.getAndAdd(memory, REQUESTS, exclusive ? WRITER : READER);
    }

    /** A writer waits for everyone before it, and a reader only for the writers. */
    public boolean isServed(long ticket, boolean exclusive) {
        long releases = (long) WORD.getAcquire(memory, RELEASES);
        return exclusive ? releases == ticket : (int) releases == (int) ticket;
    }

    public void release(boolean exclusive) {
        if (exclusive) {
            // Nobody else writes the word meanwhile. Release: the next holder must see all that this one did.
            WORD.setRelease(memory, RELEASES, (long) WORD.get(memory, RELEASES) + WRITER);
        } else {
            var _ = (long) WORD.getAndAdd(memory, RELEASES, READER);
        }
    }
}
