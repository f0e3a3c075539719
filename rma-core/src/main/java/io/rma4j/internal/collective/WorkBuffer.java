package io.rma4j.internal.collective;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Working memory for one collective at a time. A modest amount is kept for the next. */
final class WorkBuffer {
    private static final long KEPT = 8 << 20;

    private MemorySegment memory = Steps.NOTHING;
    private MemorySegment taken = Steps.NOTHING;
    private @Nullable Arena large;

    /** Returns {@code size} bytes, which are valid until a larger size is asked for. */
    @SuppressWarnings("MustBeClosedChecker") // trim closes it.
    MemorySegment take(long size) {
        if (size > memory.byteSize()) {
            trim();
            large = size > KEPT ? Arena.ofShared() : null;
            memory = large != null
                    ? large.allocate(size, Long.BYTES)
                    : Arena.ofAuto().allocate(Math.max(64, Long.highestOneBit(2 * size - 1)), Long.BYTES);
        }
        if (size != taken.byteSize()) {
            taken = memory.asSlice(0, size);
        }
        return taken;
    }

    /** Frees memory that is too large to keep. */
    void trim() {
        if (large != null) {
            memory = Steps.NOTHING;
            taken = Steps.NOTHING;
            large.close();
            large = null;
        }
    }
}
