package io.rma4j.internal.window.target;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.memory.ElementMemory;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The memory that a rank's handlers serve. It needs the progress lock. */
public interface Exposure {
    /** Returns the region that holds all of the bytes from {@code low} to {@code high}, if one does. */
    @Nullable
    Region find(long low, long high);

    /** Memory whose first byte has the window's offset {@code start}. It may be all that a rank exposes. */
    final class Region implements Exposure {
        public final long start;
        public final MemorySegment memory;
        private @Nullable ElementMemory elements;

        public Region(long start, MemorySegment memory) {
            this.start = start;
            this.memory = memory;
        }

        /** Origins know the size of a window that is one region, so a record that misses it is malformed. */
        @Override
        public Region find(long low, long high) {
            Message.require(holds(low, high), "an operation lies outside the window");
            return this;
        }

        boolean holds(long low, long high) {
            return low >= start && low <= high && high - start <= memory.byteSize();
        }

        ElementMemory elements() {
            if (elements == null) {
                elements = new ElementMemory(memory);
            }
            return elements;
        }
    }
}
