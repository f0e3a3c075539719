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

    /** Its own checks give clearer messages, and make it too long to inline, so that the copies are compiled once and not in each caller. */
    public static void bulk(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        if ((at | toAt | bytes) < 0 || bytes > from.byteSize() - at || bytes > to.byteSize() - toAt) {
            throw new IndexOutOfBoundsException("a copy of " + bytes + " bytes from offset " + at + " of "
                    + from.byteSize() + " bytes to offset " + toAt + " of " + to.byteSize() + " bytes is out of range");
        }
        if (to.isReadOnly()) {
            throw new IllegalArgumentException("a copy of " + bytes + " bytes cannot write to the read-only " + to);
        }
        if (isNative(from) && isNative(to)) {
            MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, at, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
        } else if (isNative(from) && HEAP.isInstance(to)) {
            MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, at, HEAP.cast(to), JAVA_BYTE, toAt, bytes);
        } else if (HEAP.isInstance(from) && isNative(to)) {
            MemorySegment.copy(HEAP.cast(from), JAVA_BYTE, at, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
        } else {
            MemorySegment.copy(from, JAVA_BYTE, at, to, JAVA_BYTE, toAt, bytes);
        }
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
