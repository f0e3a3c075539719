package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Single elements, held as their bits sign-extended to a long. Elements are told apart by identity, not by a switch,
 * because the compiler folds that away when the element is a constant.
 */
public final class Scalars {
    private static final Op[] OPS = Op.values();
    public static final int OP_COUNT = OPS.length;

    private Scalars() {}

    public static int bytes(Element element) {
        return isWide(element) ? Long.BYTES : element.bytes();
    }

    public static long load(Element element, MemorySegment memory, long offset) {
        return isWide(element) ? memory.get(JAVA_LONG_UNALIGNED, offset) : loadNarrow(element, memory, offset);
    }

    public static void store(Element element, MemorySegment memory, long offset, long bits) {
        if (isWide(element)) {
            memory.set(JAVA_LONG_UNALIGNED, offset, bits);
        } else {
            storeNarrow(element, memory, offset, bits);
        }
    }

    public static long load(Element element, ByteBuffer memory, int at) {
        return switch (element.bytes()) {
            case Long.BYTES -> memory.getLong(at);
            case Integer.BYTES -> memory.getInt(at);
            case Short.BYTES -> memory.getShort(at);
            default -> memory.get(at);
        };
    }

    public static void store(Element element, ByteBuffer memory, int at, long bits) {
        switch (element.bytes()) {
            case Long.BYTES -> memory.putLong(at, bits);
            case Integer.BYTES -> memory.putInt(at, (int) bits);
            case Short.BYTES -> memory.putShort(at, (short) bits);
            default -> memory.put(at, (byte) bits);
        }
    }

    /** Returns what {@code op} makes of the old value and the new one. */
    public static long combine(Element element, Op op, long old, long value) {
        if (element == Element.DOUBLE && op == Op.SUM) {
            return Double.doubleToRawLongBits(Double.longBitsToDouble(old) + Double.longBitsToDouble(value));
        }
        if (element == Element.LONG && op == Op.SUM) {
            return old + value;
        }
        return op == Op.XOR ? old ^ value : combineOthers(element, op, old, value);
    }

    /** Returns whether the operation is defined for the element. */
    public static boolean supports(Element element, Op op) {
        return element == Element.LONG || !isBitwise(op) || element.isInteger();
    }

    public static boolean isBitwise(Op op) {
        return op == Op.AND || op == Op.OR || op == Op.XOR;
    }

    /** Returns the number, below 16, that stands for an operation on the wire. */
    @SuppressWarnings("EnumOrdinal") // All ranks of a job run the same version.
    public static int code(Op op) {
        return op.ordinal();
    }

    /** Returns the operation with this {@link #code}, which may come from a peer. */
    public static Op op(int code) {
        if (code < 0 || code >= OPS.length) {
            throw new IllegalArgumentException("no operation has the code " + code);
        }
        return OPS[code];
    }

    public static boolean isWide(Element element) {
        return element == Element.LONG || element == Element.DOUBLE;
    }

    private static long loadNarrow(Element element, MemorySegment memory, long offset) {
        return switch (element.bytes()) {
            case Integer.BYTES -> memory.get(JAVA_INT_UNALIGNED, offset);
            case Short.BYTES -> memory.get(JAVA_SHORT_UNALIGNED, offset);
            default -> memory.get(JAVA_BYTE, offset);
        };
    }

    private static void storeNarrow(Element element, MemorySegment memory, long offset, long bits) {
        switch (element.bytes()) {
            case Integer.BYTES -> memory.set(JAVA_INT_UNALIGNED, offset, (int) bits);
            case Short.BYTES -> memory.set(JAVA_SHORT_UNALIGNED, offset, (short) bits);
            default -> memory.set(JAVA_BYTE, offset, (byte) bits);
        }
    }

    private static long combineOthers(Element element, Op op, long old, long value) {
        if (op == Op.REPLACE || op == Op.NO_OP) {
            return op == Op.REPLACE ? value : old;
        }
        return switch (element) {
            case DOUBLE ->
                Double.doubleToRawLongBits(reals(op, Double.longBitsToDouble(old), Double.longBitsToDouble(value)));
            // A double holds a product of floats exactly, and rounds their sum harmlessly.
            case FLOAT ->
                Float.floatToRawIntBits(
                        (float) reals(op, Float.intBitsToFloat((int) old), Float.intBitsToFloat((int) value)));
            case CHAR -> (short) integers(op, old & 0xffff, value & 0xffff);
            case BYTE, SHORT, INT, LONG -> integers(op, old, value);
        };
    }

    private static double reals(Op op, double a, double b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            default -> throw new IllegalArgumentException(op + " needs integers");
        };
    }

    private static long integers(Op op, long a, long b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case REPLACE -> b;
            case NO_OP -> a;
        };
    }
}
