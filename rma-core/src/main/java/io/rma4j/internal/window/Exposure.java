package io.rma4j.internal.window;

import io.rma4j.internal.engine.Message;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The memory that a rank's handlers serve. It needs the progress lock. */
interface Exposure {
    /** Memory whose first byte has the window's offset {@code start}. */
    record Region(long start, MemorySegment memory) {
        boolean holds(long low, long high) {
            return low >= start && low <= high && high - start <= memory.byteSize();
        }
    }

    /** Returns the region that holds all of the bytes from {@code low} to {@code high}, if one does. */
    @Nullable
    Region find(long low, long high);

    /** Serves one segment. Origins know its size, so a record that misses it is malformed. */
    static Exposure of(MemorySegment memory) {
        Region all = new Region(0, memory);
        return (low, high) -> {
            Message.require(all.holds(low, high), "an operation lies outside the window");
            return all;
        };
    }
}
