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

    FrameWriter(BufferPool pool) {
        this.pool = pool;
    }

    void attach(GatheringByteChannel socket) {
        channel = socket;
    }

    boolean isEmpty() {
        return backlog == null;
    }

    /**
     * Takes a whole frame or none of it. If the body cannot be read, nothing is sent.
     *
     * @throws TornFrameException if the body became unreadable after a part of it was sent
     */
    boolean offer(MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength)
            throws IOException {
        int size = Frames.HEADER + headLength + bodyLength;
        flush();
        // Behind a backlog, a long body waits where it is rather than being copied.
        if (backlog != null && (bodyLength >= GATHER_FROM || size > backlog.capacity() - end)) {
            return false;
        }
        boolean first = backlog == null;
        Buffer buffer = reserve(size);
        try {
            int bodyAt = end + Frames.HEADER + headLength;
            Frames.putHeader(buffer.memory(), end, headLength + bodyLength);
            buffer.copyIn(head, 0, end + Frames.HEADER, headLength);
            if (channel != null && bodyLength >= GATHER_FROM && body.isNative()) {
                gather(channel, buffer, bodyAt, body.asSlice(bodyOffset, bodyLength));
                return true;
            }
            if (bodyLength > 0) {
                buffer.copyIn(body, bodyOffset, bodyAt, bodyLength);
            }
            end += size;
            if (first) {
                flush();
            }
            return true;
        } finally {
            releaseIfSent();
        }
    }

    private Buffer reserve(int size) {
        if (backlog == null) {
            backlog = pool.take(size);
        }
        return backlog;
    }

    /** Sends the body from where it is, and copies only what the socket leaves. */
    private void gather(GatheringByteChannel socket, Buffer buffer, int bodyAt, MemorySegment body) throws IOException {
        int sent = (int) socket.write(new ByteBuffer[] {buffer.range(0, bodyAt), body.asByteBuffer()});
        int bodySent = Math.max(0, sent - bodyAt);
        int left = (int) body.byteSize() - bodySent;
        if (left > 0) {
            try {
                buffer.copyIn(body, bodySent, bodyAt, left);
            } catch (IllegalStateException e) {
                throw new TornFrameException(e);
            }
            start = sent - bodySent;
            end = bodyAt + left;
        }
    }

    /** Adds the last frame, or returns false if there is no room for it yet. */
    boolean offerGoodbye() {
        Buffer buffer = reserve(Frames.HEADER);
        if (Frames.HEADER > buffer.capacity() - end) {
            return false;
        }
        Frames.putHeader(buffer.memory(), end, Frames.GOODBYE);
        end += Frames.HEADER;
        return true;
    }

    /** Writes as much of the backlog as the socket takes, and returns whether it took any. */
    boolean flush() throws IOException {
        if (backlog == null || channel == null) {
            return false;
        }
        int sent = channel.write(backlog.range(start, end));
        start += sent;
        releaseIfSent();
        return sent > 0;
    }

    private void releaseIfSent() {
        if (start == end) {
            discard();
        }
    }

    void discard() {
        if (backlog != null) {
            pool.give(backlog);
            backlog = null;
        }
        start = 0;
        end = 0;
    }

    /** A body's arena was closed in the middle of its frame, so nothing more can follow on this stream. */
    static final class TornFrameException extends IllegalStateException {
        private static final long serialVersionUID = 1;

        TornFrameException(IllegalStateException cause) {
            super(cause.getMessage(), cause);
        }
    }
}
