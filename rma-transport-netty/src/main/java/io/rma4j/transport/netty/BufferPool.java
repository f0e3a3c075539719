package io.rma4j.transport.netty;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;

/**
 * Lends native buffers to peers for as long as they hold bytes. So an idle peer costs none, and a busy one keeps
 * getting the buffer that is already in the cache. A peer borrows at most one for each direction.
 */
final class BufferPool {
    static final int SMALL = 4 << 10;
    static final int MEDIUM = (256 << 10) + 2 * SMALL;
    static final int LARGE = Frames.HEADER + Frames.MAX_LENGTH + SMALL;

    private static final int CACHE_LINE = 64;

    private final Arena arena;
    private final ArrayDeque<Buffer> small = new ArrayDeque<>();
    private final ArrayDeque<Buffer> medium = new ArrayDeque<>();
    private final ArrayDeque<Buffer> large = new ArrayDeque<>();

    /** Three views of the same bytes: one to copy through, one for headers, and one whose range is set for sockets. */
    record Buffer(MemorySegment memory, ByteBuffer headers, ByteBuffer bytes) {
        int capacity() {
            return bytes.capacity();
        }

        /** The form with layouts lacks the other's loops for short copies, and so compiles sooner. */
        void copyIn(MemorySegment from, long offset, int index, int length) {
            MemorySegment.copy(from, JAVA_BYTE, offset, memory, JAVA_BYTE, index, length);
        }

        ByteBuffer range(int from, int to) {
            return bytes.limit(to).position(from);
        }
    }

    BufferPool(Arena arena) {
        this.arena = arena;
    }

    Buffer take(int bytes) {
        Buffer spare = spares(bytes).poll();
        if (spare != null) {
            return spare;
        }
        MemorySegment memory = arena.allocate(bytes <= SMALL ? SMALL : bytes <= MEDIUM ? MEDIUM : LARGE, CACHE_LINE);
        return new Buffer(memory, memory.asByteBuffer().order(ByteOrder.nativeOrder()), memory.asByteBuffer());
    }

    void give(Buffer buffer) {
        spares(buffer.capacity()).push(buffer);
    }

    private ArrayDeque<Buffer> spares(int bytes) {
        return bytes <= SMALL ? small : bytes <= MEDIUM ? medium : large;
    }
}
