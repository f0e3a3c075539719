package io.rma4j.transport.netty;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.netty.BufferPool.Buffer;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ReadableByteChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Cuts one peer's stream into frames, and delivers them from the buffer that they were read into. */
final class FrameReader {
    private static final int READ_BYTES = 64 << 10;

    /** Reading just past a long frame finds the next one's length, yet leaves little to move to the front. */
    private static final int LOOK_AHEAD = 256;

    /** When a frame lacks fewer bytes, copying them costs less than asking the receiver for their place. */
    private static final int PLACE_FROM = 16 << 10;

    private final int peer;
    private final BufferPool pool;

    private @Nullable Rest rest;
    private @Nullable Buffer buffer;
    private int start;
    private int end;

    /** The size, header included, of the incomplete frame at {@link #start}; zero if not yet known. */
    private int awaited;

    private boolean refused;
    private boolean saidGoodbye;

    /** It stays set if an error gets out of a poll. Nobody then knows what was read or handled, so reading stops. */
    private boolean polling;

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
        if (polling) {
            throw new IOException("an error at the receiving rank cut short the reading of its frames");
        }
        Buffer held = withRoom();
        polling = true;
        int count = 0;
        if (!refused) {
            if (start > 0) {
                held.copyIn(held.memory(), start, 0, end - start);
                end -= start;
                start = 0;
            }
            count = awaited - end >= PLACE_FROM && rest().offer(channel, held, receiver)
                    ? rest().count
                    : channel.read(held.range(end, Math.max(READ_BYTES, awaited + LOOK_AHEAD)));
            if (count < 0) {
                throw new EOFException("it closed the connection without closing the job");
            }
            end += count;
        }
        int first = start;
        refused = false;
        awaited = 0;
        while (end - start >= Frames.HEADER && awaited == 0 && !refused) {
            int length = Frames.checkedLength(held.headers(), start);
            if (length == Frames.GOODBYE) {
                saidGoodbye = true;
                start = end;
            } else if (end - start < Frames.HEADER + length) {
                awaited = Frames.HEADER + length;
            } else if (receiver.onFrame(peer, held.memory(), (long) start + Frames.HEADER, length)) {
                start += Frames.HEADER + length;
            } else {
                refused = true;
            }
        }
        boolean moved = start != first || (count > 0 && !refused);
        if (start == end) {
            discard();
        }
        polling = false;
        return moved;
    }

    /** Returns a buffer that can hold the awaited frame. */
    private Buffer withRoom() {
        if (buffer == null) {
            buffer = pool.take(READ_BYTES);
        } else if (awaited + LOOK_AHEAD > buffer.capacity()) {
            Buffer larger = pool.take(awaited + LOOK_AHEAD);
            larger.copyIn(buffer.memory(), start, 0, end - start);
            Buffer spare = buffer;
            buffer = larger;
            end -= start;
            start = 0;
            pool.give(spare);
        }
        return buffer;
    }

    void discard() {
        Buffer spare = buffer;
        buffer = null;
        start = 0;
        end = 0;
        awaited = 0;
        refused = false;
        if (spare != null) {
            pool.give(spare);
        }
    }

    private Rest rest() {
        if (rest == null) {
            rest = new Rest();
        }
        return rest;
    }

    /** Reads into the receiver's memory, and keeps the socket's trouble from it. */
    private final class Rest implements Receiver.Rest {
        private @Nullable ReadableByteChannel channel;
        private boolean failed;
        private int count;

        /**
         * Returns whether the receiver did the reading, and without a fault. A fault is the socket's or the memory's, as
         * when a mapped file was cut short. Reading into our own buffer, which the receiver then copies, shows which.
         */
        boolean offer(ReadableByteChannel from, Buffer held, Receiver receiver) {
            channel = from;
            count = 0;
            failed = false;
            int received = end - Frames.HEADER;
            return receiver.onPartialFrame(peer, held.memory(), Frames.HEADER, received, awaited - Frames.HEADER, this)
                    && !failed;
        }

        @Override
        public int read(MemorySegment into) {
            MemorySegment inFrame = into.asSlice(0, Math.min(into.byteSize(), awaited - end));
            try {
                count = Objects.requireNonNull(channel).read(inFrame.asByteBuffer());
            } catch (IOException _) {
                failed = true;
            }
            return Math.max(count, 0);
        }
    }
}
