package io.rma4j.internal.loops;

import static io.rma4j.internal.loops.ElementLoops.COUNT_MASK;
import static io.rma4j.internal.loops.ElementLoops.START_MASK;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.nio.LongBuffer;

/** The loops for longs. {@link ElementLoops} explains their form and their arguments. */
final class LongLoops {
    private LongLoops() {}

    static void inArrays(Op op, long[] x, long[] y, int n) {
        if (op == Op.SUM) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.PRODUCT) {
            for (int i = 0; i < n; i++) {
                x[i] *= y[i];
            }
        } else if (op == Op.MIN || op == Op.MAX) {
            long invert = op == Op.MAX ? -1 : 0;
            for (int i = 0; i < n; i++) {
                x[i] = extremeOf(x[i], y[i], invert);
            }
        } else {
            long both = op == Op.XOR ? 0 : -1;
            long one = op == Op.AND ? 0 : -1;
            for (int i = 0; i < n; i++) {
                x[i] = bitwiseOf(x[i], y[i], both, one);
            }
        }
    }

    static void withArray(Op op, LongBuffer x, int o, long[] y, int p, int n) {
        if (op == Op.SUM) {
            sum(x, o, y, p, n);
        } else if (op == Op.PRODUCT) {
            product(x, o, y, p, n);
        } else if (op == Op.MIN || op == Op.MAX) {
            extreme(x, o, y, p, n, op == Op.MAX ? -1 : 0);
        } else {
            bitwise(x, o, y, p, n, op == Op.XOR ? 0 : -1, op == Op.AND ? 0 : -1);
        }
    }

    /** Also takes SUM and the bitwise operations for narrower integers, of which a long holds several. */
    static void withBuffer(Op op, Element element, LongBuffer x, int o, LongBuffer y, int p, int n) {
        if (op == Op.SUM && element == Element.LONG) {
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

    private static void sum(LongBuffer x, int o, long[] y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, at(x, o, i) + y[p + i]);
        }
    }

    private static void product(LongBuffer x, int o, long[] y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, at(x, o, i) * y[p + i]);
        }
    }

    private static void extreme(LongBuffer x, int o, long[] y, int p, int n, long invert) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, extremeOf(at(x, o, i), y[p + i], invert));
        }
    }

    private static void bitwise(LongBuffer x, int o, long[] y, int p, int n, long both, long one) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, bitwiseOf(at(x, o, i), y[p + i], both, one));
        }
    }

    private static void sum(LongBuffer x, int o, LongBuffer y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            long a = at(x, o, i) + at(y, p, i);
            long b = at(x, o, i + 1) + at(y, p, i + 1);
            long c = at(x, o, i + 2) + at(y, p, i + 2);
            store(x, o, i, a, b, c, at(x, o, i + 3) + at(y, p, i + 3));
        }
    }

    private static void narrowSum(LongBuffer x, int o, LongBuffer y, int p, int n, long tops) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            long a = sumOf(at(x, o, i), at(y, p, i), tops);
            long b = sumOf(at(x, o, i + 1), at(y, p, i + 1), tops);
            long c = sumOf(at(x, o, i + 2), at(y, p, i + 2), tops);
            store(x, o, i, a, b, c, sumOf(at(x, o, i + 3), at(y, p, i + 3), tops));
        }
    }

    private static void product(LongBuffer x, int o, LongBuffer y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            long a = at(x, o, i) * at(y, p, i);
            long b = at(x, o, i + 1) * at(y, p, i + 1);
            long c = at(x, o, i + 2) * at(y, p, i + 2);
            store(x, o, i, a, b, c, at(x, o, i + 3) * at(y, p, i + 3));
        }
    }

    private static void extreme(LongBuffer x, int o, LongBuffer y, int p, int n, long invert) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            long a = extremeOf(at(x, o, i), at(y, p, i), invert);
            long b = extremeOf(at(x, o, i + 1), at(y, p, i + 1), invert);
            long c = extremeOf(at(x, o, i + 2), at(y, p, i + 2), invert);
            store(x, o, i, a, b, c, extremeOf(at(x, o, i + 3), at(y, p, i + 3), invert));
        }
    }

    private static void bitwise(LongBuffer x, int o, LongBuffer y, int p, int n, long both, long one) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            long a = bitwiseOf(at(x, o, i), at(y, p, i), both, one);
            long b = bitwiseOf(at(x, o, i + 1), at(y, p, i + 1), both, one);
            long c = bitwiseOf(at(x, o, i + 2), at(y, p, i + 2), both, one);
            store(x, o, i, a, b, c, bitwiseOf(at(x, o, i + 3), at(y, p, i + 3), both, one));
        }
    }

    /** Returns the top bit of each narrower element in a long. */
    private static long topBits(Element element) {
        int bits = Byte.SIZE * element.bytes();
        return Long.divideUnsigned(-1, (1L << bits) - 1) << (bits - 1);
    }

    /** Adds the top bits apart from the rest, so that no carry passes from one element to the next. */
    private static long sumOf(long a, long b, long tops) {
        return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops);
    }

    /** Returns the minimum if {@code invert} is 0. If it is -1, the complements reverse the order, for the maximum. */
    private static long extremeOf(long a, long b, long invert) {
        return Math.min(a ^ invert, b ^ invert) ^ invert;
    }

    /** Keeps the bits that are set in both values, and those that are set in only one, as two masks allow. */
    private static long bitwiseOf(long a, long b, long both, long one) {
        return (a & b & both) | ((a ^ b) & one);
    }

    private static long at(LongBuffer x, int o, int i) {
        return x.get((o & START_MASK) + i);
    }

    private static void store(LongBuffer x, int o, int i, long a, long b, long c, long d) {
        int first = (o & START_MASK) + i;
        x.put(first, a);
        x.put(first + 1, b);
        x.put(first + 2, c);
        x.put(first + 3, d);
    }
}
