package io.rma4j.internal.local;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;

/** The frames from one rank to another, each after its length. One thread at a time writes, and one reads. */
final class Ring {
    private static final long WRAP = -1;
    private static final int FRAMES_PER_POLL = 16;

    final int sender;

    private final MemorySegment memory;
    private final int capacity;
    private final AtomicLong written = new AtomicLong();
    private final AtomicLong read = new AtomicLong();

    Ring(int sender, int capacity) {
        this.sender = sender;
        this.capacity = capacity;
        this.memory = MemorySegment.ofArray(new long[capacity / Long.BYTES]);
    }

    static int maxFrame(int capacity) {
        return capacity / 4 - Long.BYTES;
    }

    boolean offer(MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        long size = entrySize((long) headLength + bodyLength);
        long position = written.getPlain();
        long at = position & (capacity - 1);
        long skipped = at + size > capacity ? capacity - at : 0;
        if (position + skipped + size - read.getAcquire() > capacity) {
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
        // Release: a reader that sees this position must also see the frame before it.
        written.setRelease(position + skipped + size);
        return true;
    }

    boolean isEmpty() {
        return read.getPlain() == written.getAcquire();
    }

    boolean poll(Receiver receiver) {
        int frames = 0;
        while (frames < FRAMES_PER_POLL && !isEmpty()) {
            long position = read.getPlain();
            long at = position & (capacity - 1);
            long length = memory.get(JAVA_LONG, at);
            if (length != WRAP && !receiver.onFrame(sender, memory, at + Long.BYTES, (int) length)) {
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
