package io.rma4j.transport.shm;

import io.rma4j.transport.Receiver;
import java.lang.foreign.MemorySegment;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.ControlledMessageHandler;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RecordDescriptor;
import org.jspecify.annotations.Nullable;

/** The receiving end of a ring. Another process writes the ring, so every length in it is checked. */
final class RingReader implements ControlledMessageHandler {
    private static final int FRAMES_PER_POLL = 16;

    private final int peer;
    private final int maxFrame;
    private final MemorySegment memory;
    private final SegmentBuffer buffer;
    private final OneToOneRingBuffer ring;
    private final int capacity;

    /** Where the next record starts; with it, an empty poll is a single load from shared memory. */
    private int next;

    private @Nullable Receiver receiver;
    /** It stays set if an error gets out of a read. Nobody then knows whether the frame was handled, so reading stops. */
    private boolean reading;

    private boolean badFrame;
    private boolean refused;
    private boolean streaming;

    RingReader(int peer, MemorySegment memory, int maxFrame) {
        this.peer = peer;
        this.maxFrame = maxFrame;
        this.memory = memory;
        this.buffer = new SegmentBuffer(memory);
        this.ring = new OneToOneRingBuffer(buffer);
        this.capacity = ring.capacity();
    }

    boolean isEmpty() {
        return buffer.getIntVolatile(RecordDescriptor.lengthOffset(next)) <= 0;
    }

    /** Returns whether the receiver refused the next frame. */
    boolean isRefused() {
        return refused;
    }

    /** Returns why nothing more can be read, or null. */
    @Nullable
    String damage() {
        if (badFrame) {
            return "its shared-memory ring holds a damaged frame";
        }
        return reading ? "an error at the receiving rank cut short the reading of its frames" : null;
    }

    boolean isDamaged() {
        return badFrame || reading;
    }

    /** Delivers a bounded number of frames, and returns whether the ring's head moved. */
    boolean poll(Receiver to) {
        if (isEmpty()) {
            streaming = false;
            return false;
        }
        // A lone frame is probably awaited, and looking behind it would keep the caller for one more cache miss.
        int limit = streaming ? FRAMES_PER_POLL : 1;
        streaming = true;
        return read(to, limit);
    }

    private boolean read(Receiver to, int limit) {
        receiver = to;
        int records = 0;
        while (!isDamaged() && readRecord()) {
            if (++records == limit || isEmpty()) {
                break;
            }
        }
        return records > 0;
    }

    /** Reads one frame, so that the writer gets its room back before the next is copied out. */
    private boolean readRecord() {
        long before = ring.consumerPosition();
        reading = true;
        try {
            ring.controlledRead(this, 1);
        } catch (IndexOutOfBoundsException e) {
            badFrame = true;
        }
        long moved = ring.consumerPosition() - before;
        if (badFrame || moved < 0 || moved > capacity - next || moved % RingWriter.RECORD_ALIGNMENT != 0) {
            badFrame = true;
            return false;
        }
        next = (next + (int) moved) & (capacity - 1);
        reading = false;
        return moved > 0;
    }

    @Override
    public Action onMessage(int type, MutableDirectBuffer source, int index, int padded) {
        int length = type - 1;
        if (length < 0 || length > maxFrame || padded != RingWriter.paddedLength(length) || padded > capacity - index) {
            badFrame = true;
            return Action.ABORT;
        }
        refused = receiver == null || !receiver.onFrame(peer, memory, index, length);
        return refused ? Action.ABORT : Action.CONTINUE;
    }
}
