package io.rma4j.internal.loops;

import static io.rma4j.internal.loops.ElementLoops.COUNT_MASK;
import static io.rma4j.internal.loops.ElementLoops.START_MASK;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.nio.IntBuffer;

/**
 * The loops for ints, and for bytes, shorts and chars, of which an int holds several: the compiler does not vectorise
 * most loops on those. {@link ElementLoops} explains their form and their arguments.
 */
final class IntLoops {
    private IntLoops() {}

    static void inArrays(Op op, Element element, int[] x, int[] y, int n) {
        if (op == Op.SUM && element == Element.INT) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.SUM) { int tops = topBits(element);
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

    static void withArray(Op op, IntBuffer x, int o, int[] y, int p, int n) {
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

    static void withBuffer(Op op, IntBuffer x, int o, IntBuffer y, int p, int n) {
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

    private static void sum(IntBuffer x, int o, int[] y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, at(x, o, i) + y[p + i]);
        }
    }

    private static void product(IntBuffer x, int o, int[] y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, at(x, o, i) * y[p + i]);
        }
    }

    private static void extreme(IntBuffer x, int o, int[] y, int p, int n, int invert) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, extremeOf(at(x, o, i), y[p + i], invert));
        }
    }

    private static void bitwise(IntBuffer x, int o, int[] y, int p, int n, int both, int one) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, bitwiseOf(at(x, o, i), y[p + i], both, one));
        }
    }

    private static void sum(IntBuffer x, int o, IntBuffer y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            int a = at(x, o, i) + at(y, p, i);
            int b = at(x, o, i + 1) + at(y, p, i + 1);
            int c = at(x, o, i + 2) + at(y, p, i + 2);
            store(x, o, i, a, b, c, at(x, o, i + 3) + at(y, p, i + 3));
        }
    }

    private static void product(IntBuffer x, int o, IntBuffer y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            int a = at(x, o, i) * at(y, p, i);
            int b = at(x, o, i + 1) * at(y, p, i + 1);
            int c = at(x, o, i + 2) * at(y, p, i + 2);
            store(x, o, i, a, b, c, at(x, o, i + 3) * at(y, p, i + 3));
        }
    }

    private static void extreme(IntBuffer x, int o, IntBuffer y, int p, int n, int invert) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            int a = extremeOf(at(x, o, i), at(y, p, i), invert);
            int b = extremeOf(at(x, o, i + 1), at(y, p, i + 1), invert);
            int c = extremeOf(at(x, o, i + 2), at(y, p, i + 2), invert);
            store(x, o, i, a, b, c, extremeOf(at(x, o, i + 3), at(y, p, i + 3), invert));
        }
    }

    private static void bitwise(IntBuffer x, int o, IntBuffer y, int p, int n, int both, int one) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            int a = bitwiseOf(at(x, o, i), at(y, p, i), both, one);
            int b = bitwiseOf(at(x, o, i + 1), at(y, p, i + 1), both, one);
            int c = bitwiseOf(at(x, o, i + 2), at(y, p, i + 2), both, one);
            store(x, o, i, a, b, c, bitwiseOf(at(x, o, i + 3), at(y, p, i + 3), both, one));
        }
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

    private static int at(IntBuffer x, int o, int i) {
        return x.get((o & START_MASK) + i);
    }

    private static void store(IntBuffer x, int o, int i, int a, int b, int c, int d) {
        int first = (o & START_MASK) + i;
        x.put(first, a);
        x.put(first + 1, b);
        x.put(first + 2, c);
        x.put(first + 3, d);
    }
}
