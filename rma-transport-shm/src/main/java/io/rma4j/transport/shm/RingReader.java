package io.rma4j.transport.shm;

import static org.agrona.concurrent.ringbuffer.RecordDescriptor.HEADER_LENGTH;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import org.agrona.concurrent.ringbuffer.RecordDescriptor;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a ring. Another process writes the ring, so every length in it is checked.
 *
 * <p>It follows the layout of Agrona's ring, whose writer clears the header after each record. Agrona's own reader would
 * load the head for every poll, and have the handler compiled anew into each of its layers.
 */
final class RingReader {
    private static final int FRAMES_PER_POLL = 16;

    private final int peer;
    private final int maxFrame;
    private final MemorySegment memory;
    private final SegmentBuffer buffer;
    private final int capacity;

    /** How many bytes of records have been delivered. */
    private long delivered;

    private @Nullable String damage;
    private boolean refused;
    private boolean streaming;

    RingReader(int peer, MemorySegment memory, int maxFrame) {
        this.peer = peer;
        this.maxFrame = maxFrame;
        this.memory = memory;
        this.buffer = new SegmentBuffer(memory);
        this.capacity = buffer.capacity() - RingBufferDescriptor.TRAILER_LENGTH;
    }

    private int indexOf(long position) {
        return (int) position & (capacity - 1);
    }

    boolean isEmpty() {
        return buffer.getIntVolatile(RecordDescriptor.lengthOffset(indexOf(delivered))) <= 0;
    }

    /** Returns whether the receiver refused the next frame. */
    boolean isRefused() {
        return refused;
    }

    /** Returns what the ring held that no writer of ours would put there, or null. */
    @Nullable
    String damage() {
        return damage;
    }

    boolean isDamaged() {
        return damage != null;
    }

    /** Delivers a bounded number of frames, and returns whether it passed any record. */
    boolean poll(Receiver receiver) {
        if (isEmpty()) {
            streaming = false;
            return false;
        }
        return deliver(receiver);
    }

    private boolean deliver(Receiver receiver) {
        long first = delivered;
        // A lone frame is probably awaited, and looking behind it would keep the caller for one more cache miss.
        int frames = streaming ? FRAMES_PER_POLL : 1;
        streaming = true;
        while (frames > 0 && damage == null) {
            long position = delivered;
            int index = indexOf(position);
            int size = buffer.getIntVolatile(RecordDescriptor.lengthOffset(index));
            if (size <= 0) {
                break;
            }
            int type = buffer.getInt(RecordDescriptor.typeOffset(index));
            int length = type - 1;
            boolean padding = type == RingBuffer.PADDING_MSG_TYPE_ID;
            boolean whole =
                    length >= 0 && length <= maxFrame && size == RingWriter.paddedLength(length) + HEADER_LENGTH;
            if (size > capacity - index || !(padding ? size % RingWriter.RECORD_ALIGNMENT == 0 : whole)) {
                damage = "a record of size " + size + " and type " + type + " at byte " + index;
                break;
            }
            // The frame counts as delivered first, so that it cannot come twice if an error gets out of the receiver.
            delivered = position + size;
            refused = !padding && !receiver.onFrame(peer, memory, (long) index + HEADER_LENGTH, length);
            if (refused) {
                delivered = position;
                break;
            }
            frames -= padding ? 0 : 1;
            // The writer may now use the record's room again.
            buffer.putLongRelease(capacity + RingBufferDescriptor.HEAD_POSITION_OFFSET, delivered);
        }
        return delivered != first;
    }
}
