package io.rma4j.internal.collective;

import static io.rma4j.internal.collective.CollectiveKind.ALL_GATHER;
import static io.rma4j.internal.collective.CollectiveKind.ALL_REDUCE;
import static io.rma4j.internal.collective.CollectiveKind.ALL_TO_ALL;
import static io.rma4j.internal.collective.CollectiveKind.BROADCAST;
import static io.rma4j.internal.collective.CollectiveKind.EXCLUSIVE_SCAN;
import static io.rma4j.internal.collective.CollectiveKind.GATHER;
import static io.rma4j.internal.collective.CollectiveKind.REDUCE;
import static io.rma4j.internal.collective.CollectiveKind.REDUCE_SCATTER;
import static io.rma4j.internal.collective.CollectiveKind.SCAN;
import static io.rma4j.internal.collective.CollectiveKind.SCATTER;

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
        collectives.run(new Collective(BROADCAST, data, data).rootedAt(root));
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
        collectives.run(new Collective(ALL_REDUCE, source, result).reducing(element, op));
    }

    @Override
    public void reduce(int root, ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collectives.run(new Collective(REDUCE, source, result).rootedAt(root).reducing(element, op));
    }

    @Override
    public void scan(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collectives.run(new Collective(SCAN, source, result).reducing(element, op));
    }

    @Override
    public void exclusiveScan(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collectives.run(new Collective(EXCLUSIVE_SCAN, source, result).reducing(element, op));
    }

    @Override
    public void reduceScatter(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collectives.run(new Collective(REDUCE_SCATTER, source, result).reducing(element, op));
    }

    @Override
    public void reduceScatter(ValueLayout element, MemorySegment source, long[] sizes, MemorySegment result, Op op) {
        collectives.run(new Collective(REDUCE_SCATTER, source, result)
                .reducing(element, op)
                .cutBy(sizes, null));
    }

    @Override
    public void gather(int root, MemorySegment mine, MemorySegment all) {
        collectives.run(new Collective(GATHER, mine, all).rootedAt(root));
    }

    @Override
    public void gather(int root, MemorySegment mine, MemorySegment all, long[] sizes) {
        collectives.run(new Collective(GATHER, mine, all).rootedAt(root).cutBy(null, sizes));
    }

    @Override
    public void scatter(int root, MemorySegment all, MemorySegment mine) {
        collectives.run(new Collective(SCATTER, all, mine).rootedAt(root));
    }

    @Override
    public void scatter(int root, MemorySegment all, long[] sizes, MemorySegment mine) {
        collectives.run(new Collective(SCATTER, all, mine).rootedAt(root).cutBy(sizes, null));
    }

    @Override
    public void allGather(MemorySegment mine, MemorySegment all) {
        collectives.run(new Collective(ALL_GATHER, mine, all));
    }

    @Override
    public void allGather(MemorySegment mine, MemorySegment all, long[] sizes) {
        collectives.run(new Collective(ALL_GATHER, mine, all).cutBy(null, sizes));
    }

    @Override
    public void allToAll(MemorySegment source, MemorySegment result) {
        collectives.run(new Collective(ALL_TO_ALL, source, result));
    }

    @Override
    public void allToAll(MemorySegment source, long[] sourceSizes, MemorySegment result, long[] resultSizes) {
        collectives.run(new Collective(ALL_TO_ALL, source, result).cutBy(sourceSizes, resultSizes));
    }
}
