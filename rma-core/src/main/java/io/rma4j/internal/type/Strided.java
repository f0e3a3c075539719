package io.rma4j.internal.type;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Copies evenly spaced blocks. Blocks of 4, 8 and 16 bytes have loops of their own, as a bulk copy costs more than they do.
 *
 * <p>Those loops stand four times on purpose. The compiler inlines a segment's accessor only at a call site that has met
 * at most two classes of segment, and native memory, mapped memory and each kind of array have a class each. One shared
 * loop runs ten times slower for everybody once a program has used three.
 */
public final class Strided {
    private static final ValueLayout.OfInt INT = JAVA_INT_UNALIGNED;
    private static final ValueLayout.OfLong LONG = JAVA_LONG_UNALIGNED;

    /** From here on the copy without layouts is no faster, and it takes far longer to compile. */
    static final int LONG_BLOCK = 64;

    private Strided() {}

    public static void copy(
            MemorySegment from,
            long fromOffset,
            long fromStride,
            MemorySegment to,
            long toOffset,
            long toStride,
            long length,
            long blocks) {
        boolean bothNative = from.isNative() && to.isNative();
        if (bothNative && NativeBlocks.suits(fromStride, toStride, length, blocks)) {
            NativeBlocks.copy(
                    from, fromOffset, (int) fromStride, to, toOffset, (int) toStride, (int) length, (int) blocks);
        } else if (length >= LONG_BLOCK) {
            longBlocks(from, fromOffset, fromStride, to, toOffset, toStride, length, blocks);
        } else if (length != 8 && length != 4 && length != 16) {
            shortBlocks(from, fromOffset, fromStride, to, toOffset, toStride, length, blocks);
        } else if (bothNative) {
            nativeToNative(from, fromOffset, fromStride, to, toOffset, toStride, length, blocks);
        } else if (from.isNative()) {
            nativeToHeap(from, fromOffset, fromStride, to, toOffset, toStride, length, blocks);
        } else if (to.isNative()) {
            heapToNative(from, fromOffset, fromStride, to, toOffset, toStride, length, blocks);
        } else {
            heapToHeap(from, fromOffset, fromStride, to, toOffset, toStride, length, blocks);
        }
    }

    private static void longBlocks(
            MemorySegment from, long at, long step, MemorySegment to, long toAt, long toStep, long length, long n) {
        for (long i = 0; i < n; i++, at += step, toAt += toStep) {
            MemorySegment.copy(from, JAVA_BYTE, at, to, JAVA_BYTE, toAt, length);
        }
    }

    private static void shortBlocks(
            MemorySegment from, long at, long step, MemorySegment to, long toAt, long toStep, long length, long n) {
        for (long i = 0; i < n; i++, at += step, toAt += toStep) {
            MemorySegment.copy(from, at, to, toAt, length);
        }
    }

    private static void nativeToNative(
            MemorySegment from, long at, long step, MemorySegment to, long toAt, long toStep, long length, long n) {
        if (length == 8) {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                to.set(LONG, toAt, from.get(LONG, at));
            }
        } else if (length == 4) {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                to.set(INT, toAt, from.get(INT, at));
            }
        } else {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                long second = from.get(LONG, at + 8);
                to.set(LONG, toAt, from.get(LONG, at));
                to.set(LONG, toAt + 8, second);
            }
        }
    }

    private static void nativeToHeap(
            MemorySegment from, long at, long step, MemorySegment to, long toAt, long toStep, long length, long n) {
        if (length == 8) {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                to.set(LONG, toAt, from.get(LONG, at));
            }
        } else if (length == 4) {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                to.set(INT, toAt, from.get(INT, at));
            }
        } else {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                long second = from.get(LONG, at + 8);
                to.set(LONG, toAt, from.get(LONG, at));
                to.set(LONG, toAt + 8, second);
            }
        }
    }

    private static void heapToNative(
            MemorySegment from, long at, long step, MemorySegment to, long toAt, long toStep, long length, long n) {
        if (length == 8) {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                to.set(LONG, toAt, from.get(LONG, at));
            }
        } else if (length == 4) {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                to.set(INT, toAt, from.get(INT, at));
            }
        } else {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                long second = from.get(LONG, at + 8);
                to.set(LONG, toAt, from.get(LONG, at));
                to.set(LONG, toAt + 8, second);
            }
        }
    }

    private static void heapToHeap(
            MemorySegment from, long at, long step, MemorySegment to, long toAt, long toStep, long length, long n) {
        if (length == 8) {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                to.set(LONG, toAt, from.get(LONG, at));
            }
        } else if (length == 4) {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                to.set(INT, toAt, from.get(INT, at));
            }
        } else {
            for (long i = 0; i < n; i++, at += step, toAt += toStep) {
                long second = from.get(LONG, at + 8);
                to.set(LONG, toAt, from.get(LONG, at));
                to.set(LONG, toAt + 8, second);
            }
        }
    }
}
