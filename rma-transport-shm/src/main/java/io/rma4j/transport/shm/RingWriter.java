package io.rma4j.transport.shm;

import java.lang.foreign.MemorySegment;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;

/** The sending end of a ring. */
final class RingWriter {
    static final int FRAME_TYPE = 1;

    private final MemorySegment memory;
    private final OneToOneRingBuffer ring;

    RingWriter(MemorySegment memory) {
        this.memory = memory;
        this.ring = new OneToOneRingBuffer(new SegmentBuffer(memory));
    }

    /** Publishes one frame, or returns false if the ring is full. */
    boolean offer(MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        int index = ring.tryClaim(FRAME_TYPE, headLength + bodyLength);
        if (index < 0) {
            return false;
        }
        try {
            MemorySegment.copy(head, 0, memory, index, headLength);
            if (bodyLength > 0) {
                MemorySegment.copy(body, bodyOffset, memory, (long) index + headLength, bodyLength);
            }
        } catch (RuntimeException | Error e) {
            // An open claim would hide every later frame, the news of this failure among them.
            ring.abort(index);
            throw e;
        }
        ring.commit(index);
        return true;
    }
}
