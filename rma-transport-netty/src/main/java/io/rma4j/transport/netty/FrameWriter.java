package io.rma4j.transport.netty;

import io.rma4j.transport.netty.BufferPool.Buffer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.GatheringByteChannel;
import org.jspecify.annotations.Nullable;

/** Writes one peer's frames, each with one system call, and holds one buffer of what the socket has not taken. */
final class FrameWriter {
    /** Below this, copying a body costs less than a gathering write does. */
    private static final int GATHER_FROM = 16 << 10;

    private final BufferPool pool;

    private @Nullable GatheringByteChannel channel;
    private @Nullable Buffer backlog;
    private int start;
    private int end;

    /** It is set during a write, and stays set if an error gets out. Nobody then knows how much the socket took. */
    private boolean torn;

    FrameWriter(BufferPool pool) {
        this.pool = pool;
    }

    void attach(GatheringByteChannel socket) {
        channel = socket;
    }

    boolean isEmpty() {
        return backlog == null;
    }

    /** Returns whether an error has left the stream in the middle of a frame, so that nothing more can follow on it. */
    boolean isTorn() {
        return torn;
    }

    /**
     * Takes a whole frame or none of it. If the body cannot be read, nothing is sent, or the stream is torn.
     */
    boolean offer(MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength)
            throws IOException {
        if ((headLength | bodyLength) < 0 || bodyLength > Frames.MAX_LENGTH - headLength) {
            throw new IllegalArgumentException("a frame of " + headLength + " + " + bodyLength
                    + " bytes is outside the limit of " + Frames.MAX_LENGTH);
        }
        int size = Frames.HEADER + headLength + bodyLength;
        if (backlog != null || torn) {
            flush();
        }
        // Behind a backlog, a long body waits where it is rather than being copied.
        if (backlog != null && (bodyLength >= GATHER_FROM || size > backlog.capacity() - end)) {
            return false;
        }
        boolean first = backlog == null;
        Buffer buffer = backlog == null ? pool.take(size) : backlog;
        backlog = buffer;
        try {
            int bodyAt = end + Frames.HEADER + headLength;
            Frames.putHeader(buffer.headers(), end, headLength + bodyLength);
            buffer.copyIn(head, 0, end + Frames.HEADER, headLength);
            if (bodyLength >= GATHER_FROM
                    && channel != null
                    && body.isNative()
                    && gather(channel, buffer, bodyAt, body.asSlice(bodyOffset, bodyLength))) {
                return true;
            }
            if (bodyLength > 0) {
                buffer.copyIn(body, bodyOffset, bodyAt, bodyLength);
            }
            end += size;
            if (first && channel != null) {
                write(channel, buffer);
            }
            return true;
        } finally {
            releaseIfSent();
        }
    }

    /** Sends the body from where it is, and copies only what the socket leaves. Returns false if it sent nothing. */
    private boolean gather(GatheringByteChannel socket, Buffer buffer, int bodyAt, MemorySegment body) {
        // A file that was cut short under its mapping has lost its end. Reading that fails while the stream is whole.
        buffer.copyIn(body, body.byteSize() - 1, bodyAt, 1);
        ByteBuffer[] parts = {buffer.range(0, bodyAt), body.asByteBuffer()};
        int sent;
        torn = true;
        try {
            sent = (int) socket.write(parts);
        } catch (IOException _) {
            // The fault is the socket's or the body's. Copying the body and writing again will show which.
            torn = false;
            return false;
        }
        int bodySent = Math.max(0, sent - bodyAt);
        int left = (int) body.byteSize() - bodySent;
        if (left > 0) {
            buffer.copyIn(body, bodySent, bodyAt, left);
            start = sent - bodySent;
            end = bodyAt + left;
        }
        torn = false;
        return true;
    }

    /** Adds the last frame, or returns false if there is no room for it yet. */
    boolean offerGoodbye() {
        Buffer buffer = backlog == null ? pool.take(Frames.HEADER) : backlog;
        backlog = buffer;
        if (Frames.HEADER > buffer.capacity() - end) {
            return false;
        }
        Frames.putHeader(buffer.headers(), end, Frames.GOODBYE);
        end += Frames.HEADER;
        return true;
    }

    /** Writes as much of the backlog as the socket takes, and returns whether it took any. */
    boolean flush() throws IOException {
        if (torn) {
            throw new IOException("an error cut short an earlier write");
        }
        if (backlog == null || channel == null) {
            return false;
        }
        int sent = write(channel, backlog);
        releaseIfSent();
        return sent > 0;
    }

    private int write(GatheringByteChannel socket, Buffer buffer) throws IOException {
        ByteBuffer unsent = buffer.range(start, end);
        torn = true;
        int sent = socket.write(unsent);
        start += sent;
        torn = false;
        return sent;
    }

    private void releaseIfSent() {
        if (start == end) {
            discard();
        }
    }

    void discard() {
        Buffer spare = backlog;
        backlog = null;
        start = 0;
        end = 0;
        if (spare != null) {
            pool.give(spare);
        }
    }
}
