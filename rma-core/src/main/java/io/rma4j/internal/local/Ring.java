package io.rma4j.internal.local;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The frames from one rank to another, each after its length. One thread at a time writes, and one reads. It starts
 * small and grows when it has been too full, since most pairs in a large job exchange little.
 */
final class Ring {
    private static final int GROWTH = 8;
    private static final long WRAP = -1;
    private static final int FRAMES_PER_POLL = 16;

    final int sender;

    private final int limit;
    private final AtomicLong written = new AtomicLong();
    private final AtomicLong read = new AtomicLong();

    // The writer replaces these only while the ring is empty, and the reader uses them only while it is not.
    private MemorySegment memory;
    private int capacity;

    private boolean wasFull;
    private volatile long refusedAt = -1;

    /** Makes a ring of {@code capacity} bytes that may grow to {@code limit}. Both are powers of two. */
    Ring(int sender, int capacity, int limit) {
        this.sender = sender;
        this.limit = limit;
        this.capacity = capacity;
        this.memory = MemorySegment.ofArray(new long[capacity / Long.BYTES]);
    }

    static int maxFrame(int capacity) {
        return capacity / 4 - Long.BYTES;
    }

    boolean offer(MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        long size = entrySize((long) headLength + bodyLength);
        long position = written.getPlain();
        if (capacity < limit && (wasFull || size > capacity / 2) && position == read.getAcquire()) {
            int larger = (int) Math.min(limit, Math.max((long) GROWTH * capacity, 4 * Long.highestOneBit(size)));
            memory = MemorySegment.ofArray(new long[larger / Long.BYTES]);
            capacity = larger;
            wasFull = false;
        }
        long at = position & (capacity - 1);
        long skipped = at + size > capacity ? capacity - at : 0;
        if (position + skipped + size - read.getAcquire() > capacity) {
            wasFull = true;
            return false;
        }
        if (skipped > 0) {
            memory.set(JAVA_LONG, at, WRAP);
            at = 0;
        }
        memory.set(JAVA_LONG, at, (long) headLength + bodyLength);
        MemorySegment.copy(head, 0, memory, at + Long.BYTES, headLength);
        if (bodyLength > 0) {
            MemorySegment.copy(body, bodyOffset, memory, at + Long.BYTES + headLength, bodyLength);
        }
        // Volatile: a reader that sees this position must see the frame, and one that does not must be seen to sleep.
        written.set(position + skipped + size);
        return true;
    }

    boolean isEmpty() {
        return read.get() == written.get();
    }

    /** Returns whether a frame waits that the receiver has not refused. Any thread may call it. */
    boolean hasUnseen() {
        return !isEmpty() && refusedAt != read.get();
    }

    boolean poll(Receiver receiver) {
        int frames = 0;
        while (frames < FRAMES_PER_POLL && !isEmpty()) {
            long position = read.getPlain();
            long at = position & (capacity - 1);
            long length = memory.get(JAVA_LONG, at);
            if (length != WRAP && !receiver.onFrame(sender, memory, at + Long.BYTES, (int) length)) {
                refusedAt = position;
                break;
            }
            // Release: the writer must not reuse the bytes until they have been read.
            read.setRelease(position + (length == WRAP ? capacity - at : entrySize(length)));
            frames++;
        }
        return frames > 0;
    }

    private static long entrySize(long length) {
        return Long.BYTES + ((length + Long.BYTES - 1) & -Long.BYTES);
    }
}
