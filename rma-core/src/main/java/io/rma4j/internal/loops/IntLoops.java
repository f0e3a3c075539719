package io.rma4j.internal.loops;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * The loops for ints, and for bytes, shorts and chars, of which an int holds several: the compiler does not vectorise most
 * loops on those. {@link ElementLoops} explains their form and their arguments.
 */
final class IntLoops {
    private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

    private IntLoops() {}

    static void inArrays(Op op, Element element, int[] x, int[] y, int n) {
        if (op == Op.SUM && element == Element.INT) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.SUM) {
            int tops = topBits(element);
            for (int i = 0; i < n; i++) {
                x[i] = sumOf(x[i], y[i], tops);
            }
        } else if (op == Op.AND || op == Op.OR || op == Op.XOR) {
            int both = op == Op.XOR ? 0 : -1;
            int one = op == Op.AND ? 0 : -1;
            for (int i = 0; i < n; i++) {
                x[i] = bitwiseOf(x[i], y[i], both, one);
            }
        } else if (element != Element.INT && op == Op.PRODUCT) {
            narrowProduct(x, y, n, element == Element.BYTE ? 0x00ff00ff : -1);
        } else if (element != Element.INT) {
            narrowExtreme(x, y, n, element, op == Op.MAX ? -1 : 0);
        } else if (op == Op.PRODUCT) {
            for (int i = 0; i < n; i++) {
                x[i] *= y[i];
            }
        } else {
            int invert = op == Op.MAX ? -1 : 0;
            for (int i = 0; i < n; i++) {
                x[i] = extremeOf(x[i], y[i], invert);
            }
        }
    }

    /**
     * Takes native memory from the byte at {@code o} on, and PRODUCT, MIN and MAX only for ints. An {@code IntBuffer} would
     * not do: the JDK's class loading uses one without an arena, which leaves a test in its accessors that keeps the
     * compiler from vectorising.
     */
    static void withArray(Op op, Element element, MemorySegment x, long o, int[] y, int p, int n) {
        if (op == Op.SUM && element == Element.INT) {
            sum(x, o, y, p, n);
        } else if (op == Op.SUM) {
            narrowSum(x, o, y, p, n, topBits(element));
        } else if (op == Op.PRODUCT) {
            product(x, o, y, p, n);
        } else if (op == Op.MIN || op == Op.MAX) {
            extreme(x, o, y, p, n, op == Op.MAX ? -1 : 0);
        } else {
            bitwise(x, o, y, p, n, op == Op.XOR ? 0 : -1, op == Op.AND ? 0 : -1);
        }
    }

    private static void sum(MemorySegment x, long o, int[] y, int p, int n) {
        MemorySegment memory = known(x);
        for (int i = 0; i < n; i++) {
            long at = o + (long) i * Integer.BYTES;
            memory.set(JAVA_INT_UNALIGNED, at, memory.get(JAVA_INT_UNALIGNED, at) + y[p + i]);
        }
    }

    private static void narrowSum(MemorySegment x, long o, int[] y, int p, int n, int tops) {
        MemorySegment memory = known(x);
        for (int i = 0; i < n; i++) {
            long at = o + (long) i * Integer.BYTES;
            memory.set(JAVA_INT_UNALIGNED, at, sumOf(memory.get(JAVA_INT_UNALIGNED, at), y[p + i], tops));
        }
    }

    private static void product(MemorySegment x, long o, int[] y, int p, int n) {
        MemorySegment memory = known(x);
        for (int i = 0; i < n; i++) {
            long at = o + (long) i * Integer.BYTES;
            memory.set(JAVA_INT_UNALIGNED, at, memory.get(JAVA_INT_UNALIGNED, at) * y[p + i]);
        }
    }

    private static void extreme(MemorySegment x, long o, int[] y, int p, int n, int invert) {
        MemorySegment memory = known(x);
        for (int i = 0; i < n; i++) {
            long at = o + (long) i * Integer.BYTES;
            memory.set(JAVA_INT_UNALIGNED, at, extremeOf(memory.get(JAVA_INT_UNALIGNED, at), y[p + i], invert));
        }
    }

    private static void bitwise(MemorySegment x, long o, int[] y, int p, int n, int both, int one) {
        MemorySegment memory = known(x);
        for (int i = 0; i < n; i++) {
            long at = o + (long) i * Integer.BYTES;
            memory.set(JAVA_INT_UNALIGNED, at, bitwiseOf(memory.get(JAVA_INT_UNALIGNED, at), y[p + i], both, one));
        }
    }

    /** Tells the compiler the memory's class, and that it has a scope, so that no test of either remains in a loop. */
    private static MemorySegment known(MemorySegment memory) {
        MemorySegment known = NATIVE.cast(memory);
        var _ = Objects.requireNonNull(known.scope());
        return known;
    }

    /** Multiplies the elements that {@code even} selects, and then those in the bytes between them, if any. */
    private static void narrowProduct(int[] x, int[] y, int n, int even) {
        for (int i = 0; i < n; i++) {
            x[i] = (shortProducts(x[i], y[i]) & even) | (shortProducts(x[i] >>> 8, y[i] >>> 8) << 8 & ~even);
        }
    }

    private static void narrowExtreme(int[] x, int[] y, int n, Element element, int invert) {
        int tops = topBits(element);
        int topBit = Byte.SIZE * element.bytes() - 1;
        int signed = element == Element.CHAR ? 0 : -1;
        for (int i = 0; i < n; i++) {
            int a = x[i];
            int b = y[i];
            // Where the top bits differ they say whether a >= b. Elsewhere the difference of the lower bits does.
            int differ = a ^ b;
            int atLeast = ((differ & (a ^ signed)) | (~differ & ((a | tops) - (b & ~tops)))) & tops;
            int wholeElements = atLeast | (atLeast - (atLeast >>> topBit));
            x[i] = a ^ (differ & (wholeElements ^ invert));
        }
    }

    /** Returns the top bit of each narrow element in an int. */
    private static int topBits(Element element) {
        return element == Element.BYTE ? 0x80808080 : 0x80008000;
    }

    /** Adds the top bits apart from the rest, so that no carry passes from one element to the next. */
    private static int sumOf(int a, int b, int tops) {
        return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops);
    }

    private static int shortProducts(int a, int b) {
        return (a * b & 0xffff) | (a >>> 16) * (b & 0xffff0000);
    }

    /** Returns the minimum if {@code invert} is 0. If it is -1, the complements reverse the order, for the maximum. */
    private static int extremeOf(int a, int b, int invert) {
        return Math.min(a ^ invert, b ^ invert) ^ invert;
    }

    /** Keeps the bits that are set in both values, and those that are set in only one, as two masks allow. */
    private static int bitwiseOf(int a, int b, int both, int one) {
        return (a & b & both) | ((a ^ b) & one);
    }
}
