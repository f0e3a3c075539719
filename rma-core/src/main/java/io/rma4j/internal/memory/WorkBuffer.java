package io.rma4j.internal.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Working memory for one collective at a time. A modest amount is kept for the next. */
public final class WorkBuffer {
    private static final long KEPT = 8 << 20;
    private static final long PAGE = 4096;

    private MemorySegment memory = Buffer.NONE.memory();
    private MemorySegment taken = Buffer.NONE.memory();
    private @Nullable Arena large;

    /** Returns {@code size} bytes, which are valid until a larger size is asked for. */
    @SuppressWarnings("MustBeClosedChecker") // trim closes it.
    public MemorySegment take(long size) {
        if (size > memory.byteSize()) {
            trim();
            large = size > KEPT ? Arena.ofShared() : null;
            long capacity = large != null ? size : Math.max(64, Long.highestOneBit(2 * size - 1));
            // Aligned for any element of the user's that fits.
            memory = (large != null ? large : Arena.ofAuto()).allocate(capacity, Math.min(capacity, PAGE));
        }
        if (size != taken.byteSize()) {
            taken = memory.asSlice(0, size);
        }
        return taken;
    }

    /** Frees memory that is too large to keep. */
    public void trim() {
        if (large != null) {
            memory = Buffer.NONE.memory();
            taken = Buffer.NONE.memory();
            large.close();
            large = null;
        }
    }
}
