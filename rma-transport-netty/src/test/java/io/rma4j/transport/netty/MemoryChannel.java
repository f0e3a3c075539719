package io.rma4j.transport.netty;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;

/** Gives out prepared bytes a few at a time, then the end of the stream, and keeps what is written. */
final class MemoryChannel implements ByteChannel {
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private final int piece;
    private ByteBuffer input = ByteBuffer.allocate(0);

    MemoryChannel(int piece) {
        this.piece = piece;
    }

    void feed(byte[] bytes) {
        input = ByteBuffer.wrap(bytes);
    }

    boolean hasInput() {
        return input.hasRemaining();
    }

    byte[] takeWritten() {
        byte[] bytes = written.toByteArray();
        written.reset();
        return bytes;
    }

    @Override
    public int read(ByteBuffer into) {
        if (!input.hasRemaining()) {
            return -1;
        }
        byte[] bytes = new byte[Math.min(piece, Math.min(input.remaining(), into.remaining()))];
        input.get(bytes);
        into.put(bytes);
        return bytes.length;
    }

    @Override
    public int write(ByteBuffer from) {
        byte[] bytes = new byte[from.remaining()];
        from.get(bytes);
        written.writeBytes(bytes);
        return bytes.length;
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void close() {}
}
