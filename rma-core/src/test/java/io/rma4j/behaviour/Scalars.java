package io.rma4j.behaviour;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;
import static java.lang.Float.floatToRawIntBits;
import static java.lang.Float.intBitsToFloat;

import io.rma4j.Op;
import io.rma4j.Window;

/** Calls a window's scalar methods for one element type, with values as {@link Numeric} holds them. */
record Scalars(Window window, Numeric type, int target) {
    void put(long index, long bits) {
        switch (type) {
            case BYTE -> window.putByte(target, index, (byte) bits);
            case SHORT -> window.putShort(target, index, (short) bits);
            case INT -> window.putInt(target, index, (int) bits);
            case LONG -> window.putLong(target, index, bits);
            case FLOAT -> window.putFloat(target, index, asFloat(bits));
            case DOUBLE -> window.putDouble(target, index, longBitsToDouble(bits));
            case CHAR -> throw noScalarMethods();
        }
    }

    long get(long index) {
        return switch (type) {
            case BYTE -> window.getByte(target, index);
            case SHORT -> window.getShort(target, index);
            case INT -> window.getInt(target, index);
            case LONG -> window.getLong(target, index);
            case FLOAT -> floatToRawIntBits(window.getFloat(target, index));
            case DOUBLE -> doubleToRawLongBits(window.getDouble(target, index));
            case CHAR -> throw noScalarMethods();
        };
    }

    void accumulate(long index, long bits, Op op) {
        switch (type) {
            case BYTE -> window.accumulateByte(target, index, (byte) bits, op);
            case SHORT -> window.accumulateShort(target, index, (short) bits, op);
            case INT -> window.accumulateInt(target, index, (int) bits, op);
            case LONG -> window.accumulateLong(target, index, bits, op);
            case FLOAT -> window.accumulateFloat(target, index, asFloat(bits), op);
            case DOUBLE -> window.accumulateDouble(target, index, longBitsToDouble(bits), op);
            case CHAR -> throw noScalarMethods();
        }
    }

    long getAndAccumulate(long index, long bits, Op op) {
        return switch (type) {
            case BYTE -> window.getAndAccumulateByte(target, index, (byte) bits, op);
            case SHORT -> window.getAndAccumulateShort(target, index, (short) bits, op);
            case INT -> window.getAndAccumulateInt(target, index, (int) bits, op);
            case LONG -> window.getAndAccumulateLong(target, index, bits, op);
            case FLOAT -> floatToRawIntBits(window.getAndAccumulateFloat(target, index, asFloat(bits), op));
            case DOUBLE ->
                doubleToRawLongBits(window.getAndAccumulateDouble(target, index, longBitsToDouble(bits), op));
            case CHAR -> throw noScalarMethods();
        };
    }

    long compareAndExchange(long index, long expected, long bits) {
        return switch (type) {
            case BYTE -> window.compareAndExchangeByte(target, index, (byte) expected, (byte) bits);
            case SHORT -> window.compareAndExchangeShort(target, index, (short) expected, (short) bits);
            case INT -> window.compareAndExchangeInt(target, index, (int) expected, (int) bits);
            case LONG -> window.compareAndExchangeLong(target, index, expected, bits);
            case FLOAT ->
                floatToRawIntBits(window.compareAndExchangeFloat(target, index, asFloat(expected), asFloat(bits)));
            case DOUBLE ->
                doubleToRawLongBits(window.compareAndExchangeDouble(
                        target, index, longBitsToDouble(expected), longBitsToDouble(bits)));
            case CHAR -> throw noScalarMethods();
        };
    }

    private static float asFloat(long bits) {
        return intBitsToFloat((int) bits);
    }

    private static IllegalArgumentException noScalarMethods() {
        return new IllegalArgumentException("char has no scalar methods");
    }
}
