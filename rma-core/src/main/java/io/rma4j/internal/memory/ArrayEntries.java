package io.rma4j.internal.memory;

import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The Java array behind a segment, whose entries are held as {@link Scalars} says. A segment's own accessors make several
 * virtual calls once a program has used three classes of segment. Callers have checked their offsets.
 */
@SuppressWarnings("IfChainToSwitch") // Linking a switch on types takes milliseconds.
final class ArrayEntries {
    private final Object array;
    private final int shift;
    private final long start;

    private ArrayEntries(Object array, Element element, long start) {
        this.array = array;
        this.shift = element.shift();
        this.start = start;
    }

    /** Returns null for memory that is native or read-only. */
    static @Nullable ArrayEntries of(MemorySegment memory) {
        Object array = Copies.arrayOf(memory);
        Element element = Element.ofArray(array);
        return array == null || element == null ? null : new ArrayEntries(array, element, memory.address());
    }

    /** Returns whether the element at an offset in the segment is exactly one entry. */
    boolean isEntry(Element element, long offset) {
        return element.shift() == shift && ((start + offset) & ((1 << shift) - 1)) == 0;
    }

    long load(long offset) {
        int index = (int) ((start + offset) >> shift);
        if (array instanceof long[] longs) {
            return longs[index];
        } else if (array instanceof double[] doubles) {
            return Double.doubleToRawLongBits(doubles[index]);
        } else if (array instanceof int[] ints) {
            return ints[index];
        } else if (array instanceof float[] floats) {
            return Float.floatToRawIntBits(floats[index]);
        } else if (array instanceof short[] shorts) {
            return shorts[index];
        }
        return array instanceof char[] chars ? (short) chars[index] : ((byte[]) array)[index];
    }

    void store(long offset, long bits) {
        int index = (int) ((start + offset) >> shift);
        if (array instanceof long[] longs) {
            longs[index] = bits;
        } else if (array instanceof double[] doubles) {
            doubles[index] = Double.longBitsToDouble(bits);
        } else if (array instanceof int[] ints) {
            ints[index] = (int) bits;
        } else if (array instanceof float[] floats) {
            floats[index] = Float.intBitsToFloat((int) bits);
        } else if (array instanceof short[] shorts) {
            shorts[index] = (short) bits;
        } else if (array instanceof char[] chars) {
            chars[index] = (char) bits;
        } else {
            ((byte[]) array)[index] = (byte) bits;
        }
    }
}
