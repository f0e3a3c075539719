package io.rma4j.internal.collective;

import io.rma4j.internal.memory.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Working memory for one collective at a time. A modest amount is kept for the next. */
final class WorkBuffer {
    private static final long KEPT = 8 << 20;

    private MemorySegment memory = Buffer.NONE.memory();
    private @Nullable Arena large;

    /** Returns at least {@code size} bytes. They keep their contents until a larger size is asked for. */
    @SuppressWarnings("MustBeClosedChecker") // trim closes it.
    MemorySegment take(long size) {
        if (size > memory.byteSize()) {
            trim();
            large = size > KEPT ? Arena.ofShared() : null;
            memory = large != null
                    ? large.allocate(size, Long.BYTES)
                    : Arena.ofAuto().allocate(Math.max(64, Long.highestOneBit(2 * size - 1)), Long.BYTES);
        }
        return memory;
    }

    MemorySegment slice(long size) {
        return take(size).asSlice(0, size);
    }

    /** Frees memory that is too large to keep. */
    void trim() {
        if (large != null) {
            memory = Buffer.NONE.memory();
            large.close();
            large = null;
        }
    }
}
