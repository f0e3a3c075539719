package io.rma4j.internal.type;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Copies evenly spaced blocks. Common short lengths have loops of their own, as a bulk copy costs more than they do. */
final class Strided {
    private Strided() {}

    static void copy(
            MemorySegment from,
            long fromOffset,
            long fromStride,
            MemorySegment to,
            long toOffset,
            long toStride,
            long length,
            long blocks) {
        if (length == 8) {
            copy8(from, fromOffset, fromStride, to, toOffset, toStride, blocks);
        } else if (length == 4) {
            copy4(from, fromOffset, fromStride, to, toOffset, toStride, blocks);
        } else if (length == 16) {
            copy16(from, fromOffset, fromStride, to, toOffset, toStride, blocks);
        } else {
            for (long i = 0; i < blocks; i++) {
                MemorySegment.copy(from, fromOffset + i * fromStride, to, toOffset + i * toStride, length);
            }
        }
    }

    private static void copy4(
            MemorySegment from, long source, long fromStride, MemorySegment to, long target, long toStride, long n) {
        for (long i = 0; i < n; i++, source += fromStride, target += toStride) {
            to.set(JAVA_INT_UNALIGNED, target, from.get(JAVA_INT_UNALIGNED, source));
        }
    }

    private static void copy8(
            MemorySegment from, long source, long fromStride, MemorySegment to, long target, long toStride, long n) {
        for (long i = 0; i < n; i++, source += fromStride, target += toStride) {
            to.set(JAVA_LONG_UNALIGNED, target, from.get(JAVA_LONG_UNALIGNED, source));
        }
    }

    private static void copy16(
            MemorySegment from, long source, long fromStride, MemorySegment to, long target, long toStride, long n) {
        for (long i = 0; i < n; i++, source += fromStride, target += toStride) {
            long first = from.get(JAVA_LONG_UNALIGNED, source);
            long second = from.get(JAVA_LONG_UNALIGNED, source + 8);
            to.set(JAVA_LONG_UNALIGNED, target, first);
            to.set(JAVA_LONG_UNALIGNED, target + 8, second);
        }
    }
}
