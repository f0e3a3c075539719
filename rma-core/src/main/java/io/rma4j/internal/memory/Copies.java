package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One place for the copies of the handlers and collectives, and for reaching the array behind a segment. The JDK has its
 * own copy inlined into every caller, with loops for short lengths, and compiling those is much of a job's slow start.
 *
 * <p>Native memory, mapped memory and each kind of array have a class of segment each. Once a program has used three, the
 * JDK's copy makes six virtual calls, which take four times as long as copying 128 bytes. The casts here only tell the
 * compiler the class of a segment, or its family, so that it can inline those calls. Each pair of classes has a method of
 * its own, which is compiled only if the program uses it.
 */
public final class Copies {
    private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();
    private static final Class<? extends MemorySegment> HEAP =
            MemorySegment.ofArray(new byte[0]).getClass().getSuperclass().asSubclass(MemorySegment.class);

    private static final Class<? extends MemorySegment> LONGS =
            MemorySegment.ofArray(new long[0]).getClass();
    private static final Class<? extends MemorySegment> DOUBLES =
            MemorySegment.ofArray(new double[0]).getClass();
    private static final Class<? extends MemorySegment> INTS =
            MemorySegment.ofArray(new int[0]).getClass();
    private static final Class<? extends MemorySegment> FLOATS =
            MemorySegment.ofArray(new float[0]).getClass();
    private static final Class<? extends MemorySegment> BYTES =
            MemorySegment.ofArray(new byte[0]).getClass();

    private Copies() {}

    public static void bulk(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        if (isNative(from) && isNative(to)) {
            withinNative(from, at, to, toAt, bytes);
        } else if (isNative(from)) {
            toHeap(from, at, to, toAt, bytes);
        } else if (isNative(to)) {
            fromHeap(from, at, to, toAt, bytes);
        } else {
            withinHeap(from, at, to, toAt, bytes);
        }
    }

    /** Copies a few longs to the start of an array by single loads, which end sooner than a bulk copy would. */
    public static void fewWords(MemorySegment from, long at, long[] to, int count) {
        for (int i = 0; i != count; i++) {
            long offset = at + (long) i * Long.BYTES;
            to[i] = isNative(from)
                    ? NATIVE.cast(from).get(JAVA_LONG_UNALIGNED, offset)
                    : from.get(JAVA_LONG_UNALIGNED, offset);
        }
    }

    private static void withinNative(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, at, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void toHeap(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        if (LONGS.isInstance(to)) {
            toLongs(from, at, to, toAt, bytes);
        } else if (DOUBLES.isInstance(to)) {
            toDoubles(from, at, to, toAt, bytes);
        } else if (INTS.isInstance(to)) {
            toInts(from, at, to, toAt, bytes);
        } else if (FLOATS.isInstance(to)) {
            toFloats(from, at, to, toAt, bytes);
        } else if (BYTES.isInstance(to)) {
            toBytes(from, at, to, toAt, bytes);
        } else {
            MemorySegment.copy(from, JAVA_BYTE, at, to, JAVA_BYTE, toAt, bytes);
        }
    }

    private static void toLongs(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, at, LONGS.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void toDoubles(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, at, DOUBLES.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void toInts(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, at, INTS.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void toFloats(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, at, FLOATS.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void toBytes(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, at, BYTES.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void fromHeap(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        if (LONGS.isInstance(from)) {
            fromLongs(from, at, to, toAt, bytes);
        } else if (DOUBLES.isInstance(from)) {
            fromDoubles(from, at, to, toAt, bytes);
        } else if (INTS.isInstance(from)) {
            fromInts(from, at, to, toAt, bytes);
        } else if (FLOATS.isInstance(from)) {
            fromFloats(from, at, to, toAt, bytes);
        } else if (BYTES.isInstance(from)) {
            fromBytes(from, at, to, toAt, bytes);
        } else {
            MemorySegment.copy(from, JAVA_BYTE, at, to, JAVA_BYTE, toAt, bytes);
        }
    }

    private static void fromLongs(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(LONGS.cast(from), JAVA_BYTE, at, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void fromDoubles(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(DOUBLES.cast(from), JAVA_BYTE, at, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void fromInts(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(INTS.cast(from), JAVA_BYTE, at, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void fromFloats(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(FLOATS.cast(from), JAVA_BYTE, at, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void fromBytes(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(BYTES.cast(from), JAVA_BYTE, at, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void withinHeap(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(HEAP.cast(from), JAVA_BYTE, at, HEAP.cast(to), JAVA_BYTE, toAt, bytes);
    }

    /** Returns true only for native memory, without a virtual call. */
    static boolean isNative(MemorySegment memory) {
        return NATIVE.isInstance(memory);
    }

    /** Returns the array behind a segment, unless it is native or read-only. */
    static @Nullable Object arrayOf(MemorySegment memory) {
        if (LONGS.isInstance(memory)) {
            return LONGS.cast(memory).heapBase().orElse(null);
        } else if (DOUBLES.isInstance(memory)) {
            return DOUBLES.cast(memory).heapBase().orElse(null);
        } else if (INTS.isInstance(memory)) {
            return INTS.cast(memory).heapBase().orElse(null);
        } else if (FLOATS.isInstance(memory)) {
            return FLOATS.cast(memory).heapBase().orElse(null);
        }
        return HEAP.isInstance(memory) ? HEAP.cast(memory).heapBase().orElse(null) : null;
    }

    /** Returns whether the array behind a segment is one of this element, and an entry of it begins at the offset. */
    static boolean isEntry(@Nullable Object array, MemorySegment memory, long offset, Element element) {
        return element.isArray(array) && ((memory.address() + offset) & (element.bytes() - 1)) == 0;
    }

    static int arrayIndex(MemorySegment memory, long offset, Element element) {
        return (int) ((memory.address() + offset) >> element.shift());
    }
}
