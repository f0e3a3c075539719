package io.rma4j.internal.collective;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The collective methods of a communicator. The runtime's subclass adds messages, windows and closing. */
public abstract class CollectiveCommunicator implements Communicator {
    protected final CollectiveCalls collectives;

    protected CollectiveCommunicator(Context context) {
        this.collectives = new CollectiveCalls(context);
    }

    @Override
    public void barrier() {
        collectives.barrier();
    }

    @Override
    public void broadcast(int root, MemorySegment data) {
        collectives.broadcast(CollectiveKind.BROADCAST, root, data);
    }

    @Override
    public long allReduceLong(long value, Op op) {
        return collectives.allReduce(Element.LONG, value, op);
    }

    @Override
    public int allReduceInt(int value, Op op) {
        return (int) collectives.allReduce(Element.INT, value, op);
    }

    @Override
    public double allReduceDouble(double value, Op op) {
        return Double.longBitsToDouble(collectives.allReduce(Element.DOUBLE, Double.doubleToRawLongBits(value), op));
    }

    @Override
    public float allReduceFloat(float value, Op op) {
        return Float.intBitsToFloat((int) collectives.allReduce(Element.FLOAT, Float.floatToRawIntBits(value), op));
    }

    @Override
    public void allReduce(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collectives.allReduce(element, source, result, op);
    }

    @Override
    public void reduce(int root, ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collectives.reduce(root, element, source, result, op);
    }

    @Override
    public void scan(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collectives.scan(CollectiveKind.SCAN, element, source, result, op);
    }

    @Override
    public void exclusiveScan(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collectives.scan(CollectiveKind.EXCLUSIVE_SCAN, element, source, result, op);
    }

    @Override
    public void reduceScatter(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collectives.reduceScatter(element, source, null, result, op);
    }

    @Override
    public void reduceScatter(ValueLayout element, MemorySegment source, long[] sizes, MemorySegment result, Op op) {
        collectives.reduceScatter(element, source, sizes, result, op);
    }

    @Override
    public void gather(int root, MemorySegment mine, MemorySegment all) {
        collectives.gather(root, mine, all, null);
    }

    @Override
    public void gather(int root, MemorySegment mine, MemorySegment all, long[] sizes) {
        collectives.gather(root, mine, all, sizes);
    }

    @Override
    public void scatter(int root, MemorySegment all, MemorySegment mine) {
        collectives.scatter(root, all, null, mine);
    }

    @Override
    public void scatter(int root, MemorySegment all, long[] sizes, MemorySegment mine) {
        collectives.scatter(root, all, sizes, mine);
    }

    @Override
    public void allGather(MemorySegment mine, MemorySegment all) {
        collectives.allGather(CollectiveKind.ALL_GATHER, mine, all, null);
    }

    @Override
    public void allGather(MemorySegment mine, MemorySegment all, long[] sizes) {
        collectives.allGather(CollectiveKind.ALL_GATHER, mine, all, sizes);
    }

    @Override
    public void allToAll(MemorySegment source, MemorySegment result) {
        collectives.allToAll(source, null, result, null);
    }

    @Override
    public void allToAll(MemorySegment source, long[] sourceSizes, MemorySegment result, long[] resultSizes) {
        collectives.allToAll(source, sourceSizes, result, resultSizes);
    }
}
