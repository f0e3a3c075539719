package io.rma4j.internal.topology;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.Transport;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries a rank's frames to itself, one at a time, so that protocols need no special case for it. */
final class Loopback implements Transport {
    private static final int FRAME = 16 << 10;

    private final int rank;
    private @Nullable MemorySegment frame;
    private int length;

    Loopback(int rank) {
        this.rank = rank;
    }

    @Override
    public byte[] address() {
        return new byte[0];
    }

    @Override
    public void connect(List<byte[]> addresses) {}

    @Override
    public int maxFrame() {
        return FRAME;
    }

    @Override
    public boolean offer(
            int peer, MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        if (length > 0) {
            return false;
        }
        if (frame == null) {
            frame = Arena.ofAuto().allocate(FRAME, Long.BYTES);
        }
        MemorySegment.copy(head, 0, frame, 0, headLength);
        MemorySegment.copy(body, bodyOffset, frame, headLength, bodyLength);
        length = headLength + bodyLength;
        return true;
    }

    @Override
    public boolean poll(Receiver receiver) {
        if (length == 0 || frame == null || !receiver.onFrame(rank, frame, 0, length)) {
            return false;
        }
        length = 0;
        return true;
    }

    @Override
    public void monitor(int peer) {}

    @Override
    public void close(boolean orderly) {}
}
