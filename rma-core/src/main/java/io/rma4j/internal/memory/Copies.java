package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One place for the copies of the handlers and collectives, and for reaching the array behind a segment. The JDK has its
 * own copy inlined into every caller, with loops for short lengths, and compiling those is much of a job's slow start.
 *
 * <p>Native memory, mapped memory and each kind of array have a class of segment each. Once a program has used three, the
 * JDK's copy makes six virtual calls, which take four times as long as copying 128 bytes. The casts here only tell the
 * compiler which family a segment is of, so that it can inline most of those calls.
 */
public final class Copies {
    private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();
    private static final Class<? extends MemorySegment> HEAP =
            MemorySegment.ofArray(new byte[0]).getClass().getSuperclass().asSubclass(MemorySegment.class);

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

    private static void withinNative(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, at, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void toHeap(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, at, HEAP.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void fromHeap(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(HEAP.cast(from), JAVA_BYTE, at, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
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
        return HEAP.isInstance(memory) ? HEAP.cast(memory).heapBase().orElse(null) : null;
    }

    /** Returns the array behind a segment, if it is one of this element, and an entry of it begins at the offset. */
    static @Nullable Object arrayOf(MemorySegment memory, long offset, Element element) {
        Object array = arrayOf(memory);
        return element.isArray(array) && ((memory.address() + offset) & (element.bytes() - 1)) == 0 ? array : null;
    }

    static int arrayIndex(MemorySegment memory, long offset, Element element) {
        return (int) ((memory.address() + offset) >> element.shift());
    }
}
