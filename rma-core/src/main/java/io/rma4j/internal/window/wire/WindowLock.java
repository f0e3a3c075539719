package io.rma4j.internal.window.wire;

import io.rma4j.internal.memory.SharedWords;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;

/**
 * A reader-writer lock in shared memory that serves its waiters in order, and that a waiter can leave without a trace.
 * One word says who holds it, and alone keeps holders apart. A second counts the waiters, and numbers their tickets.
 * Each waiter shows its ticket in a slot of its own, and takes the lock only when no slot shows an earlier ticket that
 * conflicts with it. Nothing here waits.
 */
public final class WindowLock {
    /** What an empty slot shows. */
    public static final long NO_TICKET = 0;

    private static final int HOLDERS = 0;
    private static final int QUEUE = Long.BYTES;
    private static final int SLOTS = 2 * Long.BYTES;

    /** The holders' word has this value, or else the number of readers. */
    private static final long WRITER = -1;

    // The queue's word has the next ticket's number above the count of waiters. A ticket has two flags there instead.
    private static final long NEXT_TICKET = 1 << 24;
    private static final long WAITERS = NEXT_TICKET - 1;
    private static final long VALID = 2;
    private static final long EXCLUSIVE = 1;

    // Two views of the memory. Only that of bytes has atomic operations.
    private final ByteBuffer words;
    private final LongBuffer longs;

    /** Uses all of some zeroed native memory. */
    public WindowLock(MemorySegment memory) {
        this.words = SharedWords.view(memory);
        this.longs = words.asLongBuffer();
    }

    public static int bytes(int slots) {
        return SLOTS + slots * Long.BYTES;
    }

    public int slots() {
        return (words.capacity() - SLOTS) / Long.BYTES;
    }

    /** Takes the lock if that passes no waiter. */
    public boolean tryAcquire(boolean exclusive) {
        // Only waiters try again and again, and so gain from reading the word before they try to change it.
        return (SharedWords.getAcquire(longs, QUEUE) & WAITERS) == 0
                && (exclusive ? SharedWords.compareAndSet(words, HOLDERS, 0, WRITER) : take(false));
    }

    /** Joins the queue, and returns a ticket to {@link #show}. */
    public long enqueue(boolean exclusive) {
        return (SharedWords.getAndAdd(words, QUEUE, NEXT_TICKET + 1) & ~WAITERS) | VALID | (exclusive ? EXCLUSIVE : 0);
    }

    /** Leaves the queue, with the lock or without. The ticket must no longer be shown. */
    public void dequeue() {
        var _ = SharedWords.getAndAdd(words, QUEUE, -1);
    }

    public void show(int slot, long ticket) {
        SharedWords.setRelease(longs, SLOTS + slot * Long.BYTES, ticket);
    }

    /** Takes the lock if the ticket's turn has come. A writer waits for everyone before it, a reader for the writers. */
    public boolean tryAcquireInTurn(long ticket) {
        for (int at = SLOTS; at < words.capacity(); at += Long.BYTES) {
            long other = SharedWords.getAcquire(longs, at);
            // The difference orders tickets even after their numbers have wrapped.
            if (other != NO_TICKET && other - ticket < 0 && ((other | ticket) & EXCLUSIVE) != 0) {
                return false;
            }
        }
        return take((ticket & EXCLUSIVE) != 0);
    }

    public void release(boolean exclusive) {
        if (exclusive) {
            // Nobody else writes the word meanwhile. Release: the next holder must see all that this one did.
            SharedWords.setRelease(longs, HOLDERS, 0);
        } else {
            var _ = SharedWords.getAndAdd(words, HOLDERS, -1);
        }
    }

    private boolean take(boolean exclusive) {
        long holders;
        do {
            holders = SharedWords.getAcquire(longs, HOLDERS);
            if (exclusive ? holders != 0 : holders == WRITER) {
                return false;
            }
        } while (!SharedWords.compareAndSet(words, HOLDERS, holders, exclusive ? WRITER : holders + 1));
        return true;
    }
}
