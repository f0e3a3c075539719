package io.rma4j.transport.shm;

import static org.agrona.concurrent.ringbuffer.RecordDescriptor.HEADER_LENGTH;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.ControlledMessageHandler;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RecordDescriptor;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a ring. Another process writes the ring, so every length in it is checked.
 *
 * <p>Frames are delivered from where they lie, and Agrona's reader follows now and then to give their room back. So a
 * small frame costs two loads from shared memory, and its handler is not compiled anew into each layer of that reader.
 */
final class RingReader implements ControlledMessageHandler {
    private static final int FRAMES_PER_POLL = 16;
    private static final int RELEASE_BYTES = 16 << 10;

    private final int peer;
    private final int maxFrame;
    private final MemorySegment memory;
    private final SegmentBuffer buffer;
    private final OneToOneRingBuffer ring;
    private final int capacity;
    private final int releaseBytes;

    /** How many bytes of records have been delivered, and how many of those the writer may use again. */
    private long delivered;

    private long released;
    private @Nullable String damage;
    private boolean refused;
    private boolean streaming;

    RingReader(int peer, MemorySegment memory, int maxFrame) {
        this.peer = peer;
        this.maxFrame = maxFrame;
        this.memory = memory;
        this.buffer = new SegmentBuffer(memory);
        this.ring = new OneToOneRingBuffer(buffer);
        this.capacity = ring.capacity();
        // A writer needs a quarter of the ring for its longest record and the padding before it.
        this.releaseBytes = Math.min(RELEASE_BYTES, capacity / 8);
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
            if (delivered - released >= releaseBytes) {
                release();
            }
        }
        return delivered != first;
    }

    /** Moves the ring's head over what has been delivered. After an error it can be called again. */
    private void release() {
        try {
            // One read stops at the end of the buffer.
            for (int pass = 0; pass < 2; pass++) {
                released = ring.consumerPosition();
                ring.controlledRead(this);
            }
        } catch (IndexOutOfBoundsException _) {
            // The head then lags, which is reported below.
        }
        released = ring.consumerPosition();
        // The head also moves over any padding that follows.
        long ahead = released - delivered;
        if (ahead < 0 || ahead > capacity || ahead % RingWriter.RECORD_ALIGNMENT != 0) {
            damage = "records that changed after they were read";
        } else {
            delivered = released;
        }
    }

    @Override
    public Action onMessage(int type, MutableDirectBuffer source, int index, int length) {
        long position = released + index - HEADER_LENGTH - indexOf(released);
        return position < delivered ? Action.CONTINUE : Action.ABORT;
    }
}
