package io.rma4j.internal.loops;

import static io.rma4j.internal.loops.ElementLoops.COUNT_MASK;
import static io.rma4j.internal.loops.ElementLoops.START_MASK;
import static io.rma4j.internal.loops.LongLoops.at;
import static io.rma4j.internal.loops.LongLoops.store;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.nio.LongBuffer;

/**
 * The loops on buffers for ints and narrower integers, of which a long holds several. Only ints have a product and
 * extremes. Loops on an {@code IntBuffer} are no alternative: the JDK's class loading uses one without an arena, which
 * leaves a test in its accessors that keeps the compiler from vectorising.
 */
final class NarrowLoops {
    private static final long HIGH_HALF = -1L << Integer.SIZE;

    private NarrowLoops() {}

    /** Takes any operation but SUM. */
    static void withArray(Op op, LongBuffer x, int o, long[] y, int p, int n) {
        if (op == Op.PRODUCT) {
            product(x, o, y, p, n);
        } else if (op == Op.MIN || op == Op.MAX) {
            extreme(x, o, y, p, n, op == Op.MAX ? -1 : 0);
        } else {
            LongLoops.withArray(op, x, o, y, p, n);
        }
    }

    /** Takes SUM, or a bitwise operation. */
    static void withBuffer(Op op, Element element, LongBuffer x, int o, LongBuffer y, int p, int n) {
        if (op == Op.SUM) {
            sum(x, o, y, p, n, topBits(element));
        } else {
            LongLoops.withBuffer(op, x, o, y, p, n);
        }
    }

    private static void product(LongBuffer x, int o, long[] y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, productOf(at(x, o, i), y[p + i]));
        }
    }

    private static void extreme(LongBuffer x, int o, long[] y, int p, int n, long invert) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, extremeOf(at(x, o, i), y[p + i], invert));
        }
    }

    private static void sum(LongBuffer x, int o, LongBuffer y, int p, int n, long tops) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            long a = sumOf(at(x, o, i), at(y, p, i), tops);
            long b = sumOf(at(x, o, i + 1), at(y, p, i + 1), tops);
            long c = sumOf(at(x, o, i + 2), at(y, p, i + 2), tops);
            store(x, o, i, a, b, c, sumOf(at(x, o, i + 3), at(y, p, i + 3), tops));
        }
    }

    /** Returns the top bit of each element in a long. */
    private static long topBits(Element element) {
        int bits = Byte.SIZE * element.bytes();
        return Long.divideUnsigned(-1, (1L << bits) - 1) << (bits - 1);
    }

    /** Adds the top bits apart from the rest, so that no carry passes from one element to the next. */
    private static long sumOf(long a, long b, long tops) {
        return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops);
    }

    private static long productOf(long a, long b) {
        return ((a * b) & ~HIGH_HALF) | ((a >>> Integer.SIZE) * (b & HIGH_HALF));
    }

    /** Returns the minimum of each half if {@code invert} is 0, and the maximum if it is -1. */
    private static long extremeOf(long a, long b, long invert) {
        long x = a ^ invert;
        long y = b ^ invert;
        return ((Math.min(x, y) & HIGH_HALF) | (Math.min(x << Integer.SIZE, y << Integer.SIZE) >>> Integer.SIZE))
                ^ invert;
    }
}
