package io.rma4j.internal.loops;

import static io.rma4j.internal.loops.ElementLoops.COUNT_MASK;
import static io.rma4j.internal.loops.ElementLoops.START_MASK;

import io.rma4j.Op;
import java.nio.DoubleBuffer;

/** The loops for doubles. {@link ElementLoops} explains their form and their arguments. */
final class DoubleLoops {
    private DoubleLoops() {}

    static void inArrays(Op op, double[] x, double[] y, int n) {
        if (op == Op.SUM) {
            for (int i = 0; i < n; i++) {
                x[i] += y[i];
            }
        } else if (op == Op.PRODUCT) {
            for (int i = 0; i < n; i++) {
                x[i] *= y[i];
            }
        } else if (op == Op.MIN) {
            for (int i = 0; i < n; i++) {
                x[i] = Math.min(x[i], y[i]);
            }
        } else {
            for (int i = 0; i < n; i++) {
                x[i] = Math.max(x[i], y[i]);
            }
        }
    }

    static void withArray(Op op, DoubleBuffer x, int o, double[] y, int p, int n) {
        if (op == Op.SUM) {
            sum(x, o, y, p, n);
        } else if (op == Op.PRODUCT) {
            product(x, o, y, p, n);
        } else if (op == Op.MIN) {
            min(x, o, y, p, n);
        } else {
            max(x, o, y, p, n);
        }
    }

    /** Takes SUM or PRODUCT. */
    static void withBuffer(Op op, DoubleBuffer x, int o, DoubleBuffer y, int p, int n) {
        if (op == Op.SUM) {
            sum(x, o, y, p, n);
        } else {
            product(x, o, y, p, n);
        }
    }

    private static void sum(DoubleBuffer x, int o, double[] y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, at(x, o, i) + y[p + i]);
        }
    }

    private static void product(DoubleBuffer x, int o, double[] y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, at(x, o, i) * y[p + i]);
        }
    }

    private static void min(DoubleBuffer x, int o, double[] y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, Math.min(at(x, o, i), y[p + i]));
        }
    }

    private static void max(DoubleBuffer x, int o, double[] y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i++) {
            x.put((o & START_MASK) + i, Math.max(at(x, o, i), y[p + i]));
        }
    }

    private static void sum(DoubleBuffer x, int o, DoubleBuffer y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            double a = at(x, o, i) + at(y, p, i);
            double b = at(x, o, i + 1) + at(y, p, i + 1);
            double c = at(x, o, i + 2) + at(y, p, i + 2);
            store(x, o, i, a, b, c, at(x, o, i + 3) + at(y, p, i + 3));
        }
    }

    private static void product(DoubleBuffer x, int o, DoubleBuffer y, int p, int n) {
        for (int i = 0; i < (n & COUNT_MASK); i += 4) {
            double a = at(x, o, i) * at(y, p, i);
            double b = at(x, o, i + 1) * at(y, p, i + 1);
            double c = at(x, o, i + 2) * at(y, p, i + 2);
            store(x, o, i, a, b, c, at(x, o, i + 3) * at(y, p, i + 3));
        }
    }

    private static double at(DoubleBuffer x, int o, int i) {
        return x.get((o & START_MASK) + i);
    }

    private static void store(DoubleBuffer x, int o, int i, double a, double b, double c, double d) {
        int first = (o & START_MASK) + i;
        x.put(first, a);
        x.put(first + 1, b);
        x.put(first + 2, c);
        x.put(first + 3, d);
    }
}
