package io.rma4j.internal.memory;

import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An array of each element, through which data passes when a loop needs one. Each grows to the size that is asked. */
final class ArrayStages {
    /** No array is shorter than this. */
    static final int FEWEST_ENTRIES = 8;

    private final Object[] arrays = new Object[Element.COUNT];
    private final @Nullable MemorySegment[] segments = new MemorySegment[Element.COUNT];

    private @Nullable ByteBuffer bytes;

    /** Returns a segment over the element's array, which has at least this many bytes. */
    MemorySegment reserve(Element element, int bytes) {
        MemorySegment segment = segments[element.code()];
        if (segment == null || segment.byteSize() < bytes) {
            int powerOfTwo = Math.max(FEWEST_ENTRIES * element.bytes(), Integer.highestOneBit(2 * bytes - 1));
            Object array = Array.newInstance(element.layout().carrier(), powerOfTwo >> element.shift());
            segment = element.segmentOf(array);
            arrays[element.code()] = array;
            segments[element.code()] = segment;
            if (array instanceof byte[] made) {
                this.bytes = ByteBuffer.wrap(made).order(ByteOrder.nativeOrder());
            }
        }
        return segment;
    }

    /** Returns a buffer over the array of bytes, once that has been reserved. */
    ByteBuffer bytes() {
        return Objects.requireNonNull(bytes);
    }

    /** Returns the array behind the segment that {@link #reserve} returned last. */
    Object array(Element element) {
        return arrays[element.code()];
    }
}
