package io.rma4j.internal.file.storage;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Native memory for one call on one thread, which grows to the most that the call needs at a time. */
public final class IoBuffer implements AutoCloseable {
    private @Nullable Arena arena;
    private MemorySegment memory = MemorySegment.NULL;

    /** Returns so many bytes of any content, valid until the next request. */
    @SuppressWarnings("MustBeClosedChecker") // The arena is closed with this.
    public MemorySegment take(long bytes) {
        if (bytes > memory.byteSize()) {
            close();
            arena = Arena.ofConfined();
            // The margin spares a second allocation when sizes differ by a piece or two.
            memory = arena.allocate(bytes + bytes / 16, Long.BYTES);
        }
        return memory.asSlice(0, bytes);
    }

    @Override
    public void close() {
        if (arena != null) {
            arena.close();
            arena = null;
            memory = MemorySegment.NULL;
        }
    }
}
