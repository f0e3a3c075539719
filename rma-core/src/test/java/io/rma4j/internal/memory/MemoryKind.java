package io.rma4j.internal.memory;

import io.rma4j.internal.type.Element;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Every kind of memory that a loop may meet: native or an array of some element, and a number of bytes into it. */
public enum MemoryKind {
    NATIVE(null, 0),
    UNALIGNED_NATIVE(null, 3),
    BYTES(Element.BYTE, 1),
    SHORTS(Element.SHORT, 8),
    CHARS(Element.CHAR, 0),
    INTS(Element.INT, 8),
    FLOATS(Element.FLOAT, 0),
    LONGS(Element.LONG, 0),
    DOUBLES(Element.DOUBLE, 16),
    UNALIGNED_LONGS(Element.LONG, 5);

    private final @Nullable Element element;
    private final int skipped;

    MemoryKind(@Nullable Element element, int skipped) {
        this.element = element;
        this.skipped = skipped;
    }

    /** Returns new memory that holds exactly these bytes. */
    public MemorySegment holding(byte[] bytes) {
        int size = skipped + bytes.length;
        MemorySegment whole = element == null
                ? Arena.ofAuto().allocate(size, Long.BYTES)
                : element.segmentOf(Array.newInstance(element.layout().carrier(), Math.ceilDiv(size, element.bytes())));
        return whole.asSlice(skipped, bytes.length).copyFrom(MemorySegment.ofArray(bytes));
    }

    public static MemoryKind random(Random random) {
        return values()[random.nextInt(values().length)];
    }
}
