package io.rma4j.internal.window;

import static io.rma4j.internal.window.route.OperationKind.ACCUMULATE;
import static io.rma4j.internal.window.route.OperationKind.GET;
import static io.rma4j.internal.window.route.OperationKind.GET_AND_ACCUMULATE;
import static io.rma4j.internal.window.route.OperationKind.PUT;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Reduces the many overloads of a window's operations to the few methods of {@link WindowOperations}. */
abstract class WindowOverloads extends WindowOperations {
    WindowOverloads(WindowRoutes routes) {
        super(routes);
    }

    private Transfer put(int target, long index) {
        return describe(PUT, target, index, element, Op.REPLACE);
    }

    private Transfer get(int target, long index) {
        return describe(GET, target, index, element, Op.NO_OP);
    }

    private Transfer accumulate(int target, long index, Op op) {
        return describe(ACCUMULATE, target, index, element, op);
    }

    private Transfer fetch(int target, long index, Op op) {
        return describe(GET_AND_ACCUMULATE, target, index, element, op);
    }

    @Override
    public void put(int target, long index, MemorySegment source) {
        if (!copies(true, target, index, source)) {
            transfer(put(target, index).from(source));
        }
    }

    @Override
    public void put(int target, long index, Datatype targetType, MemorySegment source) {
        transfer(put(target, index).through(targetType).from(source));
    }

    @Override
    public void put(int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType) {
        transfer(put(target, index).through(targetType).from(source, sourceType));
    }

    @Override
    public void get(int target, long index, MemorySegment destination) {
        if (!copies(false, target, index, destination)) {
            transfer(get(target, index).into(destination));
        }
    }

    @Override
    public void get(int target, long index, Datatype targetType, MemorySegment destination) {
        transfer(get(target, index).through(targetType).into(destination));
    }

    @Override
    public void get(int target, long index, Datatype targetType, MemorySegment destination, Datatype destinationType) {
        transfer(get(target, index).through(targetType).into(destination, destinationType));
    }

    @Override
    public void accumulate(int target, long index, MemorySegment source, Op op) {
        if (!combines(target, index, source, null, op)) {
            transfer(accumulate(target, index, op).from(source));
        }
    }

    @Override
    public void accumulate(int target, long index, Datatype targetType, MemorySegment source, Op op) {
        transfer(accumulate(target, index, op).through(targetType).from(source));
    }

    @Override
    public void accumulate(
            int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType, Op op) {
        transfer(accumulate(target, index, op).through(targetType).from(source, sourceType));
    }

    @Override
    public void getAndAccumulate(int target, long index, MemorySegment source, MemorySegment result, Op op) {
        if (op == Op.NO_OP || !combines(target, index, source, Objects.requireNonNull(result, "result"), op)) {
            transfer(fetch(target, index, op).from(source).into(result));
        }
    }

    @Override
    public void getAndAccumulate(
            int target, long index, Datatype targetType, MemorySegment source, MemorySegment result, Op op) {
        transfer(fetch(target, index, op).through(targetType).from(source).into(result));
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
        transfer(fetch(target, index, op)
                .through(targetType)
                .from(source, sourceType)
                .into(result, resultType));
    }

    @Override
    public Request putAsync(int target, long index, MemorySegment source) {
        return Buffer.isShared(source) && copies(true, target, index, source)
                ? Completion.done(engine)
                : begin(put(target, index).from(source));
    }

    @Override
    public Request putAsync(int target, long index, Datatype targetType, MemorySegment source) {
        return begin(put(target, index).through(targetType).from(source));
    }

    @Override
    public Request putAsync(int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType) {
        return begin(put(target, index).through(targetType).from(source, sourceType));
    }

    @Override
    public Request getAsync(int target, long index, MemorySegment destination) {
        return Buffer.isShared(destination) && copies(false, target, index, destination)
                ? Completion.done(engine)
                : begin(get(target, index).into(destination));
    }

    @Override
    public Request getAsync(int target, long index, Datatype targetType, MemorySegment destination) {
        return begin(get(target, index).through(targetType).into(destination));
    }

    @Override
    public Request getAsync(
            int target, long index, Datatype targetType, MemorySegment destination, Datatype destinationType) {
        return begin(get(target, index).through(targetType).into(destination, destinationType));
    }

    @Override
    public Request accumulateAsync(int target, long index, MemorySegment source, Op op) {
        return Buffer.isShared(source) && combines(target, index, source, null, op)
                ? Completion.done(engine)
                : begin(accumulate(target, index, op).from(source));
    }

    @Override
    public Request accumulateAsync(int target, long index, Datatype targetType, MemorySegment source, Op op) {
        return begin(accumulate(target, index, op).through(targetType).from(source));
    }

    @Override
    public Request accumulateAsync(
            int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType, Op op) {
        return begin(accumulate(target, index, op).through(targetType).from(source, sourceType));
    }

    @Override
    public Request getAndAccumulateAsync(int target, long index, MemorySegment source, MemorySegment result, Op op) {
        return op != Op.NO_OP
                        && Buffer.isShared(source)
                        && Buffer.isShared(result)
                        && combines(target, index, source, result, op)
                ? Completion.done(engine)
                : begin(fetch(target, index, op).from(source).into(result));
    }

    @Override
    public Request getAndAccumulateAsync(
            int target, long index, Datatype targetType, MemorySegment source, MemorySegment result, Op op) {
        return begin(fetch(target, index, op).through(targetType).from(source).into(result));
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
        return begin(fetch(target, index, op)
                .through(targetType)
                .from(source, sourceType)
                .into(result, resultType));
    }

    @Override
    public void put(int target, long[] indices, MemorySegment source) {
        transfer(put(target, 0).at(indices).from(source));
    }

    @Override
    public void accumulate(int target, long[] indices, MemorySegment source, Op op) {
        transfer(accumulate(target, 0, op).at(indices).from(source));
    }

    @Override
    public Request getAsync(int target, long[] indices, MemorySegment destination) {
        return begin(get(target, 0).at(indices).into(destination));
    }

    @Override
    public Request getAndAccumulateAsync(
            int target, long[] indices, MemorySegment source, MemorySegment result, Op op) {
        return begin(fetch(target, 0, op).at(indices).from(source).into(result));
    }

    @Override
    public Request compareAndExchangeAsync(
            int target, long[] indices, MemorySegment expected, MemorySegment values, MemorySegment old) {
        Transfer transfer = describe(OperationKind.COMPARE_AND_EXCHANGE, target, 0, element, Op.REPLACE);
        return begin(transfer.at(indices).expecting(expected).from(values).into(old));
    }

    @Override
    public void put(int target, long index, long[] source) {
        transferArray(PUT, target, index, Element.LONG, source, source.length);
    }

    @Override
    public void get(int target, long index, long[] destination) {
        transferArray(GET, target, index, Element.LONG, destination, destination.length);
    }

    @Override
    public void accumulate(int target, long index, long[] source, Op op) {
        accumulateArray(target, index, Element.LONG, source, source.length, op);
    }

    @Override
    public void put(int target, long index, int[] source) {
        transferArray(PUT, target, index, Element.INT, source, source.length);
    }

    @Override
    public void get(int target, long index, int[] destination) {
        transferArray(GET, target, index, Element.INT, destination, destination.length);
    }

    @Override
    public void accumulate(int target, long index, int[] source, Op op) {
        accumulateArray(target, index, Element.INT, source, source.length, op);
    }

    @Override
    public void put(int target, long index, double[] source) {
        transferArray(PUT, target, index, Element.DOUBLE, source, source.length);
    }

    @Override
    public void get(int target, long index, double[] destination) {
        transferArray(GET, target, index, Element.DOUBLE, destination, destination.length);
    }

    @Override
    public void accumulate(int target, long index, double[] source, Op op) {
        accumulateArray(target, index, Element.DOUBLE, source, source.length, op);
    }

    @Override
    public void put(int target, long index, float[] source) {
        transferArray(PUT, target, index, Element.FLOAT, source, source.length);
    }

    @Override
    public void get(int target, long index, float[] destination) {
        transferArray(GET, target, index, Element.FLOAT, destination, destination.length);
    }

    @Override
    public void accumulate(int target, long index, float[] source, Op op) {
        accumulateArray(target, index, Element.FLOAT, source, source.length, op);
    }

    @Override
    public void put(int target, long index, byte[] source) {
        transferArray(PUT, target, index, Element.BYTE, source, source.length);
    }

    @Override
    public void get(int target, long index, byte[] destination) {
        transferArray(GET, target, index, Element.BYTE, destination, destination.length);
    }

    @Override
    public void accumulate(int target, long index, byte[] source, Op op) {
        accumulateArray(target, index, Element.BYTE, source, source.length, op);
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
