package io.rma4j.internal.loops;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;

/**
 * The loops on arrays for ints, and for bytes, shorts and chars, of which an int holds several: the compiler does not vectorise
 * most loops on those. {@link ElementLoops} explains their form and their arguments.
 */
final class IntLoops {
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
