package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;

/**
 * Reduces the many forms of a window's operations to seven. A scalar travels as the bits of its element, sign-extended
 * to a long.
 */
public abstract class WindowForms implements Window {
    /** Runs a bulk operation until it is done with its buffers. */
    public abstract void perform(Transfer transfer);

    /** Starts a bulk operation. */
    public abstract Request begin(Transfer transfer);

    public abstract void putBits(int target, long index, Element element, long bits);

    public abstract long getBits(int target, long index, Element element);

    public abstract void accumulateBits(int target, long index, Element element, long bits, Op op);

    public abstract long getAndAccumulateBits(int target, long index, Element element, long bits, Op op);

    public abstract long compareAndExchangeBits(int target, long index, Element element, long expected, long bits);

    private static Datatype array(int length, Element element) {
        return Datatype.contiguous(length, Datatype.of(element.layout()));
    }

    @Override
    public void put(int target, long index, MemorySegment source) {
        perform(new Transfer(Access.PUT, target, index, null, Buffer.of(source), Buffer.NONE, Op.REPLACE));
    }

    @Override
    public void put(int target, long index, Datatype targetType, MemorySegment source) {
        perform(new Transfer(
                Access.PUT, target, index, Shape.of(targetType), Buffer.of(source), Buffer.NONE, Op.REPLACE));
    }

    @Override
    public void put(int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType) {
        perform(new Transfer(
                Access.PUT,
                target,
                index,
                Shape.of(targetType),
                Buffer.of(source, sourceType),
                Buffer.NONE,
                Op.REPLACE));
    }

    @Override
    public void get(int target, long index, MemorySegment destination) {
        perform(new Transfer(Access.GET, target, index, null, Buffer.NONE, Buffer.of(destination), Op.NO_OP));
    }

    @Override
    public void get(int target, long index, Datatype targetType, MemorySegment destination) {
        perform(new Transfer(
                Access.GET, target, index, Shape.of(targetType), Buffer.NONE, Buffer.of(destination), Op.NO_OP));
    }

    @Override
    public void get(int target, long index, Datatype targetType, MemorySegment destination, Datatype destinationType) {
        perform(new Transfer(
                Access.GET,
                target,
                index,
                Shape.of(targetType),
                Buffer.NONE,
                Buffer.of(destination, destinationType),
                Op.NO_OP));
    }

    @Override
    public void accumulate(int target, long index, MemorySegment source, Op op) {
        perform(new Transfer(Access.ACCUMULATE, target, index, null, Buffer.of(source), Buffer.NONE, op));
    }

    @Override
    public void accumulate(int target, long index, Datatype targetType, MemorySegment source, Op op) {
        perform(new Transfer(
                Access.ACCUMULATE, target, index, Shape.of(targetType), Buffer.of(source), Buffer.NONE, op));
    }

    @Override
    public void accumulate(
            int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType, Op op) {
        perform(new Transfer(
                Access.ACCUMULATE,
                target,
                index,
                Shape.of(targetType),
                Buffer.of(source, sourceType),
                Buffer.NONE,
                op));
    }

    @Override
    public void getAndAccumulate(int target, long index, MemorySegment source, MemorySegment result, Op op) {
        perform(new Transfer(Access.GET_AND_ACCUMULATE, target, index, null, Buffer.of(source), Buffer.of(result), op));
    }

    @Override
    public void getAndAccumulate(
            int target, long index, Datatype targetType, MemorySegment source, MemorySegment result, Op op) {
        perform(new Transfer(
                Access.GET_AND_ACCUMULATE,
                target,
                index,
                Shape.of(targetType),
                Buffer.of(source),
                Buffer.of(result),
                op));
    }

    @Override
    public void getAndAccumulate(
            int target,
            long index,
            Datatype targetType,
            MemorySegment source,
            Datatype sourceType,
            MemorySegment result,
            Datatype resultType,
            Op op) {
        perform(new Transfer(
                Access.GET_AND_ACCUMULATE,
                target,
                index,
                Shape.of(targetType),
                Buffer.of(source, sourceType),
                Buffer.of(result, resultType),
                op));
    }

    @Override
    public Request putAsync(int target, long index, MemorySegment source) {
        return begin(new Transfer(Access.PUT, target, index, null, Buffer.of(source), Buffer.NONE, Op.REPLACE));
    }

    @Override
    public Request putAsync(int target, long index, Datatype targetType, MemorySegment source) {
        return begin(new Transfer(
                Access.PUT, target, index, Shape.of(targetType), Buffer.of(source), Buffer.NONE, Op.REPLACE));
    }

    @Override
    public Request putAsync(int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType) {
        return begin(new Transfer(
                Access.PUT,
                target,
                index,
                Shape.of(targetType),
                Buffer.of(source, sourceType),
                Buffer.NONE,
                Op.REPLACE));
    }

    @Override
    public Request getAsync(int target, long index, MemorySegment destination) {
        return begin(new Transfer(Access.GET, target, index, null, Buffer.NONE, Buffer.of(destination), Op.NO_OP));
    }

    @Override
    public Request getAsync(int target, long index, Datatype targetType, MemorySegment destination) {
        return begin(new Transfer(
                Access.GET, target, index, Shape.of(targetType), Buffer.NONE, Buffer.of(destination), Op.NO_OP));
    }

    @Override
    public Request getAsync(
            int target, long index, Datatype targetType, MemorySegment destination, Datatype destinationType) {
        return begin(new Transfer(
                Access.GET,
                target,
                index,
                Shape.of(targetType),
                Buffer.NONE,
                Buffer.of(destination, destinationType),
                Op.NO_OP));
    }

    @Override
    public Request accumulateAsync(int target, long index, MemorySegment source, Op op) {
        return begin(new Transfer(Access.ACCUMULATE, target, index, null, Buffer.of(source), Buffer.NONE, op));
    }

    @Override
    public Request accumulateAsync(int target, long index, Datatype targetType, MemorySegment source, Op op) {
        return begin(new Transfer(
                Access.ACCUMULATE, target, index, Shape.of(targetType), Buffer.of(source), Buffer.NONE, op));
    }

    @Override
    public Request accumulateAsync(
            int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType, Op op) {
        return begin(new Transfer(
                Access.ACCUMULATE,
                target,
                index,
                Shape.of(targetType),
                Buffer.of(source, sourceType),
                Buffer.NONE,
                op));
    }

    @Override
    public Request getAndAccumulateAsync(int target, long index, MemorySegment source, MemorySegment result, Op op) {
        return begin(
                new Transfer(Access.GET_AND_ACCUMULATE, target, index, null, Buffer.of(source), Buffer.of(result), op));
    }

    @Override
    public Request getAndAccumulateAsync(
            int target, long index, Datatype targetType, MemorySegment source, MemorySegment result, Op op) {
        return begin(new Transfer(
                Access.GET_AND_ACCUMULATE,
                target,
                index,
                Shape.of(targetType),
                Buffer.of(source),
                Buffer.of(result),
                op));
    }

    @Override
    public Request getAndAccumulateAsync(
            int target,
            long index,
            Datatype targetType,
            MemorySegment source,
            Datatype sourceType,
            MemorySegment result,
            Datatype resultType,
            Op op) {
        return begin(new Transfer(
                Access.GET_AND_ACCUMULATE,
                target,
                index,
                Shape.of(targetType),
                Buffer.of(source, sourceType),
                Buffer.of(result, resultType),
                op));
    }

    @Override
    public void put(int target, long index, long[] source) {
        put(target, index, array(source.length, Element.LONG), MemorySegment.ofArray(source));
    }

    @Override
    public void get(int target, long index, long[] destination) {
        get(target, index, array(destination.length, Element.LONG), MemorySegment.ofArray(destination));
    }

    @Override
    public void accumulate(int target, long index, long[] source, Op op) {
        accumulate(target, index, array(source.length, Element.LONG), MemorySegment.ofArray(source), op);
    }

    @Override
    public void put(int target, long index, int[] source) {
        put(target, index, array(source.length, Element.INT), MemorySegment.ofArray(source));
    }

    @Override
    public void get(int target, long index, int[] destination) {
        get(target, index, array(destination.length, Element.INT), MemorySegment.ofArray(destination));
    }

    @Override
    public void accumulate(int target, long index, int[] source, Op op) {
        accumulate(target, index, array(source.length, Element.INT), MemorySegment.ofArray(source), op);
    }

    @Override
    public void put(int target, long index, double[] source) {
        put(target, index, array(source.length, Element.DOUBLE), MemorySegment.ofArray(source));
    }

    @Override
    public void get(int target, long index, double[] destination) {
        get(target, index, array(destination.length, Element.DOUBLE), MemorySegment.ofArray(destination));
    }

    @Override
    public void accumulate(int target, long index, double[] source, Op op) {
        accumulate(target, index, array(source.length, Element.DOUBLE), MemorySegment.ofArray(source), op);
    }

    @Override
    public void put(int target, long index, float[] source) {
        put(target, index, array(source.length, Element.FLOAT), MemorySegment.ofArray(source));
    }

    @Override
    public void get(int target, long index, float[] destination) {
        get(target, index, array(destination.length, Element.FLOAT), MemorySegment.ofArray(destination));
    }

    @Override
    public void accumulate(int target, long index, float[] source, Op op) {
        accumulate(target, index, array(source.length, Element.FLOAT), MemorySegment.ofArray(source), op);
    }

    @Override
    public void put(int target, long index, byte[] source) {
        put(target, index, array(source.length, Element.BYTE), MemorySegment.ofArray(source));
    }

    @Override
    public void get(int target, long index, byte[] destination) {
        get(target, index, array(destination.length, Element.BYTE), MemorySegment.ofArray(destination));
    }

    @Override
    public void accumulate(int target, long index, byte[] source, Op op) {
        accumulate(target, index, array(source.length, Element.BYTE), MemorySegment.ofArray(source), op);
    }

    @Override
    public void putLong(int target, long index, long value) {
        putBits(target, index, Element.LONG, value);
    }

    @Override
    public long getLong(int target, long index) {
        return getBits(target, index, Element.LONG);
    }

    @Override
    public void accumulateLong(int target, long index, long value, Op op) {
        accumulateBits(target, index, Element.LONG, value, op);
    }

    @Override
    public long getAndAccumulateLong(int target, long index, long value, Op op) {
        return getAndAccumulateBits(target, index, Element.LONG, value, op);
    }

    @Override
    public long compareAndExchangeLong(int target, long index, long expected, long value) {
        return compareAndExchangeBits(target, index, Element.LONG, expected, value);
    }

    @Override
    public void putInt(int target, long index, int value) {
        putBits(target, index, Element.INT, value);
    }

    @Override
    public int getInt(int target, long index) {
        return (int) getBits(target, index, Element.INT);
    }

    @Override
    public void accumulateInt(int target, long index, int value, Op op) {
        accumulateBits(target, index, Element.INT, value, op);
    }

    @Override
    public int getAndAccumulateInt(int target, long index, int value, Op op) {
        return (int) getAndAccumulateBits(target, index, Element.INT, value, op);
    }

    @Override
    public int compareAndExchangeInt(int target, long index, int expected, int value) {
        return (int) compareAndExchangeBits(target, index, Element.INT, expected, value);
    }

    @Override
    public void putDouble(int target, long index, double value) {
        putBits(target, index, Element.DOUBLE, Double.doubleToRawLongBits(value));
    }

    @Override
    public double getDouble(int target, long index) {
        return Double.longBitsToDouble(getBits(target, index, Element.DOUBLE));
    }

    @Override
    public void accumulateDouble(int target, long index, double value, Op op) {
        accumulateBits(target, index, Element.DOUBLE, Double.doubleToRawLongBits(value), op);
    }

    @Override
    public double getAndAccumulateDouble(int target, long index, double value, Op op) {
        return Double.longBitsToDouble(
                getAndAccumulateBits(target, index, Element.DOUBLE, Double.doubleToRawLongBits(value), op));
    }

    @Override
    public double compareAndExchangeDouble(int target, long index, double expected, double value) {
        return Double.longBitsToDouble(compareAndExchangeBits(
                target,
                index,
                Element.DOUBLE,
                Double.doubleToRawLongBits(expected),
                Double.doubleToRawLongBits(value)));
    }

    @Override
    public void putFloat(int target, long index, float value) {
        putBits(target, index, Element.FLOAT, Float.floatToRawIntBits(value));
    }

    @Override
    public float getFloat(int target, long index) {
        return Float.intBitsToFloat((int) getBits(target, index, Element.FLOAT));
    }

    @Override
    public void accumulateFloat(int target, long index, float value, Op op) {
        accumulateBits(target, index, Element.FLOAT, Float.floatToRawIntBits(value), op);
    }

    @Override
    public float getAndAccumulateFloat(int target, long index, float value, Op op) {
        return Float.intBitsToFloat(
                (int) getAndAccumulateBits(target, index, Element.FLOAT, Float.floatToRawIntBits(value), op));
    }

    @Override
    public float compareAndExchangeFloat(int target, long index, float expected, float value) {
        return Float.intBitsToFloat((int) compareAndExchangeBits(
                target, index, Element.FLOAT, Float.floatToRawIntBits(expected), Float.floatToRawIntBits(value)));
    }

    @Override
    public void putShort(int target, long index, short value) {
        putBits(target, index, Element.SHORT, value);
    }

    @Override
    public short getShort(int target, long index) {
        return (short) getBits(target, index, Element.SHORT);
    }

    @Override
    public void accumulateShort(int target, long index, short value, Op op) {
        accumulateBits(target, index, Element.SHORT, value, op);
    }

    @Override
    public short getAndAccumulateShort(int target, long index, short value, Op op) {
        return (short) getAndAccumulateBits(target, index, Element.SHORT, value, op);
    }

    @Override
    public short compareAndExchangeShort(int target, long index, short expected, short value) {
        return (short) compareAndExchangeBits(target, index, Element.SHORT, expected, value);
    }

    @Override
    public void putByte(int target, long index, byte value) {
        putBits(target, index, Element.BYTE, value);
    }

    @Override
    public byte getByte(int target, long index) {
        return (byte) getBits(target, index, Element.BYTE);
    }

    @Override
    public void accumulateByte(int target, long index, byte value, Op op) {
        accumulateBits(target, index, Element.BYTE, value, op);
    }

    @Override
    public byte getAndAccumulateByte(int target, long index, byte value, Op op) {
        return (byte) getAndAccumulateBits(target, index, Element.BYTE, value, op);
    }

    @Override
    public byte compareAndExchangeByte(int target, long index, byte expected, byte value) {
        return (byte) compareAndExchangeBits(target, index, Element.BYTE, expected, value);
    }
}
