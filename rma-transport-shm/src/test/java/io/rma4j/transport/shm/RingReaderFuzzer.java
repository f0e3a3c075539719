package io.rma4j.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.transport.Receiver;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import org.agrona.concurrent.ringbuffer.RecordDescriptor;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/**
 * Writes, reads, refuses and damages a ring's records in any order. An undamaged ring must give the frames that were
 * written; a damaged one may give any, but only from inside the ring, and without an exception.
 */
public final class RingReaderFuzzer implements Receiver {
    private static final int RING = 4096;
    private static final int MAX_FRAME = RingWriter.maxFrame(RING);
    private static final int STEP_BYTES = 3;

    private final ArrayDeque<Integer> unread = new ArrayDeque<>();
    private boolean damaged;
    private boolean refusing;

    private RingReaderFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        try (Arena arena = Arena.ofConfined()) {
            new RingReaderFuzzer().run(ByteBuffer.wrap(input), arena);
        }
    }

    private void run(ByteBuffer steps, Arena arena) {
        MemorySegment ring = arena.allocate(RING + RingBufferDescriptor.TRAILER_LENGTH, Long.BYTES);
        MemorySegment frame = arena.allocate(MAX_FRAME);
        RingWriter writer = new RingWriter(ring, MAX_FRAME);
        RingReader reader = new RingReader(1, ring, MAX_FRAME);
        while (steps.remaining() >= STEP_BYTES && !reader.isDamaged()) {
            int kind = Byte.toUnsignedInt(steps.get());
            int value = steps.getChar();
            if (kind < 128) {
                int length = value % (MAX_FRAME + 1);
                if (!damaged && writer.offer(frame.fill((byte) length), length, frame, 0, 0)) {
                    unread.add(length);
                }
            } else if (kind < 248) {
                refusing = value % 4 == 0;
                reader.poll(this);
            } else {
                damaged = true;
                long header = (long) (value >> 8) * RingWriter.RECORD_ALIGNMENT % RING;
                ring.set(JAVA_BYTE, header + kind % RecordDescriptor.HEADER_LENGTH, (byte) value);
            }
        }
        refusing = false;
        for (int i = 0; i < RING / RingWriter.RECORD_ALIGNMENT && !reader.isDamaged(); i++) {
            reader.poll(this);
        }
        if (!damaged && (reader.isDamaged() || !unread.isEmpty())) {
            throw new AssertionError("a valid ring kept the frames " + unread);
        }
    }

    @Override
    public boolean onFrame(int peer, MemorySegment buffer, long offset, int length) {
        if (offset < 0 || length < 0 || length > MAX_FRAME || offset + length > RING) {
            throw new AssertionError("a frame of " + length + " bytes at " + offset);
        }
        if (refusing || damaged) {
            return !refusing;
        }
        if (!Objects.equals(unread.poll(), length)
                || (length > 0 && buffer.get(JAVA_BYTE, offset + length - 1) != (byte) length)) {
            throw new AssertionError("a frame of " + length + " bytes is not the next that was written");
        }
        return true;
    }

    @Override
    public void onLost(int peer, String reason) {
        throw new AssertionError("a ring cannot lose a peer");
    }
}
