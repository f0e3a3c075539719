package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;

/** Element-by-element loops. Sums, the common case, have a loop for each wide type. */
public final class Kernels {
    private static final int CHUNK = 1 << 20;

    private Kernels() {}

    /** Sets {@code out} to {@code old} combined with {@code value}. It may be the same bytes as either of them. */
    public static void combine(
            Element element,
            Op op,
            MemorySegment old,
            long oldAt,
            MemorySegment value,
            long valueAt,
            MemorySegment out,
            long outAt,
            long bytes) {
        for (long done = 0; done < bytes; done += CHUNK) {
            int count = (int) Math.min(CHUNK, bytes - done) >> element.shift();
            long a = oldAt + done;
            long b = valueAt + done;
            long c = outAt + done;
            if (op != Op.SUM) {
                any(element, op, old, a, value, b, out, c, count);
                continue;
            }
            switch (element) {
                case DOUBLE -> sumDoubles(old, a, value, b, out, c, count);
                case FLOAT -> sumFloats(old, a, value, b, out, c, count);
                case LONG -> sumLongs(old, a, value, b, out, c, count);
                case INT -> sumInts(old, a, value, b, out, c, count);
                default -> any(element, op, old, a, value, b, out, c, count);
            }
        }
    }

    private static void any(
            Element element,
            Op op,
            MemorySegment x,
            long a,
            MemorySegment y,
            long b,
            MemorySegment z,
            long c,
            int count) {
        for (int i = 0; i < count; i++) {
            long at = (long) i << element.shift();
            long bits =
                    Scalars.combine(element, op, Scalars.load(element, x, a + at), Scalars.load(element, y, b + at));
            Scalars.store(element, z, c + at, bits);
        }
    }

    private static void sumDoubles(
            MemorySegment x, long a, MemorySegment y, long b, MemorySegment z, long c, int count) {
        for (int i = 0; i < count; i++) {
            long at = 8L * i;
            z.set(
                    JAVA_DOUBLE_UNALIGNED,
                    c + at,
                    x.get(JAVA_DOUBLE_UNALIGNED, a + at) + y.get(JAVA_DOUBLE_UNALIGNED, b + at));
        }
    }

    private static void sumFloats(
            MemorySegment x, long a, MemorySegment y, long b, MemorySegment z, long c, int count) {
        for (int i = 0; i < count; i++) {
            long at = 4L * i;
            z.set(
                    JAVA_FLOAT_UNALIGNED,
                    c + at,
                    x.get(JAVA_FLOAT_UNALIGNED, a + at) + y.get(JAVA_FLOAT_UNALIGNED, b + at));
        }
    }

    private static void sumLongs(MemorySegment x, long a, MemorySegment y, long b, MemorySegment z, long c, int count) {
        for (int i = 0; i < count; i++) {
            long at = 8L * i;
            z.set(JAVA_LONG_UNALIGNED, c + at, x.get(JAVA_LONG_UNALIGNED, a + at) + y.get(JAVA_LONG_UNALIGNED, b + at));
        }
    }

    private static void sumInts(MemorySegment x, long a, MemorySegment y, long b, MemorySegment z, long c, int count) {
        for (int i = 0; i < count; i++) {
            long at = 4L * i;
            z.set(JAVA_INT_UNALIGNED, c + at, x.get(JAVA_INT_UNALIGNED, a + at) + y.get(JAVA_INT_UNALIGNED, b + at));
        }
    }
}
