package io.rma4j.bench.explore;

import io.rma4j.Op;
import java.util.Arrays;
import java.util.List;

/** The arithmetic of the sequential model, and the comparison of a rank's results with it. */
final class Model {
    /** These give the same result in any order. */
    static final List<Op> COMMUTING = List.of(Op.SUM, Op.XOR, Op.MIN, Op.MAX);

    private Model() {}

    static long combine(Op op, long old, long value) {
        return switch (op) {
            case SUM -> old + value;
            case XOR -> old ^ value;
            case MIN -> Math.min(old, value);
            case MAX -> Math.max(old, value);
            case REPLACE -> value;
            case NO_OP -> old;
            default -> throw new IllegalArgumentException("the model lacks " + op);
        };
    }

    static void expect(Object what, long[] expected, long... actual) {
        int at = Arrays.mismatch(expected, actual);
        if (at >= 0) {
            throw new AssertionError(
                    at == expected.length || at == actual.length
                            ? what + " gives " + actual.length + " longs, but the model has " + expected.length
                            : what + " gives " + actual[at] + " at " + at + ", but the model has " + expected[at]);
        }
    }
}
