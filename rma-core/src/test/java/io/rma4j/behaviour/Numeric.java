package io.rma4j.behaviour;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;
import static java.lang.Float.floatToRawIntBits;
import static java.lang.Float.intBitsToFloat;

import io.rma4j.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The element types, with the plainest possible model of each {@link Op}. A value is its bits, widened to a long. */
enum Numeric {
    BYTE,
    SHORT,
    CHAR,
    INT,
    LONG,
    FLOAT,
    DOUBLE;

    ValueLayout layout() {
        return switch (this) {
            case BYTE -> ValueLayout.JAVA_BYTE;
            case SHORT -> ValueLayout.JAVA_SHORT;
            case CHAR -> ValueLayout.JAVA_CHAR;
            case INT -> ValueLayout.JAVA_INT;
            case LONG -> ValueLayout.JAVA_LONG;
            case FLOAT -> ValueLayout.JAVA_FLOAT;
            case DOUBLE -> ValueLayout.JAVA_DOUBLE;
        };
    }

    int bytes() {
        return (int) layout().byteSize();
    }

    boolean isInteger() {
        return this != FLOAT && this != DOUBLE;
    }

    List<Op> ops() {
        return Stream.of(Op.values())
                .filter(op -> isInteger() || (op != Op.AND && op != Op.OR && op != Op.XOR))
                .toList();
    }

    List<Op> reductions() {
        return ops().stream().filter(op -> op != Op.REPLACE && op != Op.NO_OP).toList();
    }

    long read(MemorySegment memory, long index) {
        return switch (this) {
            case BYTE -> memory.getAtIndex(ValueLayout.JAVA_BYTE, index);
            case SHORT -> memory.getAtIndex(ValueLayout.JAVA_SHORT, index);
            case CHAR -> memory.getAtIndex(ValueLayout.JAVA_CHAR, index);
            case INT, FLOAT -> memory.getAtIndex(ValueLayout.JAVA_INT, index);
            case LONG, DOUBLE -> memory.getAtIndex(ValueLayout.JAVA_LONG, index);
        };
    }

    void write(MemorySegment memory, long index, long bits) {
        switch (this) {
            case BYTE -> memory.setAtIndex(ValueLayout.JAVA_BYTE, index, (byte) bits);
            case SHORT, CHAR -> memory.setAtIndex(ValueLayout.JAVA_SHORT, index, (short) bits);
            case INT, FLOAT -> memory.setAtIndex(ValueLayout.JAVA_INT, index, (int) bits);
            case LONG, DOUBLE -> memory.setAtIndex(ValueLayout.JAVA_LONG, index, bits);
        }
    }

    /** Returns any value but NaN: integers overflow, and floating point rounds. */
    long any(SplittableRandom random) {
        return isInteger() ? narrow(random.nextLong()) : floating(random.nextDouble(-1000, 1000));
    }

    /** Returns a value of which a few give the same sum and product in any order. */
    long exact(SplittableRandom random) {
        return isInteger() ? any(random) : floating(random.nextInt(1, 5) * (random.nextBoolean() ? 1 : -1));
    }

    MemorySegment array(int count, LongSupplier values) {
        MemorySegment array = Arena.ofAuto().allocate(layout(), count);
        for (int i = 0; i < count; i++) {
            write(array, i, values.getAsLong());
        }
        return array;
    }

    /** Combines every element of {@code source} into {@code target}. */
    void combine(Op op, MemorySegment target, MemorySegment source) {
        for (long i = 0, count = source.byteSize() / bytes(); i < count; i++) {
            write(target, i, combine(op, read(target, i), read(source, i)));
        }
    }

    long combine(Op op, long old, long value) {
        if (op == Op.REPLACE || op == Op.NO_OP) {
            return op == Op.REPLACE ? value : old;
        }
        // A double holds a sum or product of two floats closely enough that rounding twice equals rounding once.
        return isInteger() ? narrow(ofIntegers(op, old, value)) : floating(ofReals(op, real(old), real(value)));
    }

    private static long ofIntegers(Op op, long a, long b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            default -> throw new IllegalArgumentException(op.name());
        };
    }

    private static double ofReals(Op op, double a, double b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            default -> throw new IllegalArgumentException(op.name());
        };
    }

    private long narrow(long value) {
        return switch (this) {
            case BYTE -> (byte) value;
            case SHORT -> (short) value;
            case CHAR -> (char) value;
            case INT -> (int) value;
            default -> value;
        };
    }

    private double real(long bits) {
        return this == FLOAT ? intBitsToFloat((int) bits) : longBitsToDouble(bits);
    }

    private long floating(double value) {
        return this == FLOAT ? floatToRawIntBits((float) value) : doubleToRawLongBits(value);
    }
}
