package io.rma4j.transport.netty;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.netty.BufferPool.Buffer;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.channels.ReadableByteChannel;
import org.jspecify.annotations.Nullable;

/** Cuts one peer's stream into frames, and delivers them from the buffer that they were read into. */
final class FrameReader {
    private static final int READ_BYTES = 64 << 10;

    /** Reading just past a long frame finds the next one's length, yet leaves little to move to the front. */
    private static final int LOOK_AHEAD = 256;

    private final int peer;
    private final BufferPool pool;

    private @Nullable Buffer buffer;
    private int start;
    private int end;

    /** The size, header included, of the incomplete frame at {@link #start}; zero if not yet known. */
    private int awaited;

    private boolean refused;
    private boolean saidGoodbye;

    FrameReader(int peer, BufferPool pool) {
        this.peer = peer;
        this.pool = pool;
    }

    /** Returns whether the receiver refused the next frame; nothing more is read until it takes it. */
    boolean isRefused() {
        return refused;
    }

    boolean saidGoodbye() {
        return saidGoodbye;
    }

    /**
     * Reads at most once, delivers the whole frames, and returns whether anything moved.
     *
     * @throws IOException if the stream is broken or has ended, after every whole frame has been taken
     */
    boolean poll(ReadableByteChannel channel, Receiver receiver) throws IOException {
        if (buffer == null) {
            buffer = pool.take(BufferPool.LARGE);
        }
        Buffer held = buffer;
        boolean moved = refused ? deliver(held, receiver) : read(channel, held, receiver);
        if (start == end) {
            discard();
        }
        return moved;
    }

    private boolean read(ReadableByteChannel channel, Buffer held, Receiver receiver) throws IOException {
        if (start > 0) {
            MemorySegment.copy(held.memory(), start, held.memory(), 0, end - start);
            end -= start;
            start = 0;
        }
        int count = channel.read(held.range(end, Math.max(READ_BYTES, awaited + LOOK_AHEAD)));
        if (count < 0) {
            throw new EOFException("it closed the connection without closing the job");
        }
        if (count == 0) {
            return false;
        }
        end += count;
        return deliver(held, receiver) || !refused;
    }

    private boolean deliver(Buffer held, Receiver receiver) throws ProtocolException {
        int first = start;
        refused = false;
        awaited = 0;
        while (end - start >= Frames.HEADER) {
            int length = Frames.checkedLength(held.memory(), start);
            if (length == Frames.GOODBYE) {
                saidGoodbye = true;
                start = end;
            } else if (end - start < Frames.HEADER + length) {
                awaited = Frames.HEADER + length;
                break;
            } else if (receiver.onFrame(peer, held.memory(), (long) start + Frames.HEADER, length)) {
                start += Frames.HEADER + length;
            } else {
                refused = true;
                break;
            }
        }
        return start != first;
    }

    void discard() {
        if (buffer != null) {
            pool.give(buffer);
            buffer = null;
        }
        start = 0;
        end = 0;
        refused = false;
    }
}
