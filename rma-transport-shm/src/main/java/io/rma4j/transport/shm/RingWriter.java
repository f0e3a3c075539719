package io.rma4j.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.agrona.concurrent.ringbuffer.RecordDescriptor.HEADER_LENGTH;

import java.lang.foreign.MemorySegment;
import org.agrona.BitUtil;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RecordDescriptor;

/**
 * The sending end of a ring. Records fill whole pairs of cache lines, and a record's type is its frame's length plus one.
 *
 * <p>A claim writes to the line that the reader spins on, and to the line after the record. So after a small frame the
 * next record is claimed at once, while the reader is busy, and the next small frame moves only the lines that it fills.
 */
final class RingWriter {
    /** Processors fetch cache lines in pairs. */
    static final int RECORD_ALIGNMENT = 128;

    private static final int SMALL_FRAME = RECORD_ALIGNMENT - HEADER_LENGTH;
    private static final int NONE = -1;

    // A cast to one of these spares a copy its virtual calls. The engine's heads are arrays of longs.
    private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();
    private static final Class<? extends MemorySegment> LONGS =
            MemorySegment.ofArray(new long[0]).getClass();

    private final MemorySegment memory;
    private final SegmentBuffer buffer;
    private final OneToOneRingBuffer ring;
    private final int maxFrame;

    private int claimedAhead = NONE;

    /** A record that was being filled when its offer threw. It would hide every later frame, such as the failure's news. */
    private int unfinished = NONE;

    RingWriter(MemorySegment memory, int maxFrame) {
        this.maxFrame = maxFrame;
        this.memory = memory;
        this.buffer = new SegmentBuffer(memory);
        this.ring = new OneToOneRingBuffer(buffer);
    }

    /** Returns the longest frame of a ring: Agrona limits a record to an eighth of it. */
    static int maxFrame(int ringBytes) {
        return ringBytes / 8 - HEADER_LENGTH;
    }

    /** Returns how many bytes follow the header in the record of a frame. */
    static int paddedLength(int frameLength) {
        return BitUtil.align(frameLength + HEADER_LENGTH, RECORD_ALIGNMENT) - HEADER_LENGTH;
    }

    /** The form with layouts lacks the other's loops for short copies, and so compiles sooner. */
    private void copyIn(MemorySegment from, long offset, int index, int length) {
        MemorySegment.copy(from, JAVA_BYTE, offset, NATIVE.cast(memory), JAVA_BYTE, index, length);
    }

    private void copyLongsIn(MemorySegment from, int index, int length) {
        MemorySegment.copy(LONGS.cast(from), JAVA_BYTE, 0, NATIVE.cast(memory), JAVA_BYTE, index, length);
    }

    /** Publishes one frame, or returns false if the ring is full. */
    boolean offer(MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        if ((headLength | bodyLength) < 0 || bodyLength > maxFrame - headLength) {
            throw new IllegalArgumentException(
                    "a frame of " + headLength + " + " + bodyLength + " bytes is outside the limit of " + maxFrame
                            + " that a ring of " + ring.capacity() + " bytes has");
        }
        if (unfinished != NONE) {
            // A record's length is negative until it is committed.
            if (buffer.getInt(RecordDescriptor.lengthOffset(unfinished - HEADER_LENGTH)) < 0) {
                ring.abort(unfinished);
            }
            unfinished = NONE;
        }
        int length = headLength + bodyLength;
        int index = claimedAhead;
        claimedAhead = NONE;
        if (index >= 0 && length <= SMALL_FRAME) {
            unfinished = index;
            buffer.putInt(RecordDescriptor.typeOffset(index - HEADER_LENGTH), length + 1);
        } else {
            if (index >= 0) {
                unfinished = index;
                ring.abort(index);
                unfinished = NONE;
            }
            index = ring.tryClaim(length + 1, paddedLength(length));
            if (index < 0) {
                return false;
            }
            unfinished = index;
        }
        if (LONGS.isInstance(head)) {
            copyLongsIn(head, index, headLength);
        } else {
            copyIn(head, 0, index, headLength);
        }
        if (bodyLength > 0) {
            copyIn(body, bodyOffset, index + headLength, bodyLength);
        }
        ring.commit(index);
        unfinished = NONE;
        if (length <= SMALL_FRAME) {
            claimedAhead = ring.tryClaim(1, SMALL_FRAME);
        }
        return true;
    }
}
