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
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Located;
import io.rma4j.Op;
import io.rma4j.Reducer;
import io.rma4j.Request;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemoryLayout;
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

    @Override
    public void allReduce(long[] inOut, Op op) {
        MemorySegment data = MemorySegment.ofArray(inOut);
        allReduce(JAVA_LONG, data, data, op);
    }

    @Override
    public void allReduce(int[] inOut, Op op) {
        MemorySegment data = MemorySegment.ofArray(inOut);
        allReduce(ValueLayout.JAVA_INT, data, data, op);
    }

    @Override
    public void allReduce(double[] inOut, Op op) {
        MemorySegment data = MemorySegment.ofArray(inOut);
        allReduce(ValueLayout.JAVA_DOUBLE, data, data, op);
    }

    @Override
    public void allReduce(float[] inOut, Op op) {
        MemorySegment data = MemorySegment.ofArray(inOut);
        allReduce(ValueLayout.JAVA_FLOAT, data, data, op);
    }

    @Override
    public long[][] allToAll(long[][] parts) {
        return ArrayParts.allToAll(collectives, Element.LONG, parts, new long[size()][]);
    }

    @Override
    public int[][] allToAll(int[][] parts) {
        return ArrayParts.allToAll(collectives, Element.INT, parts, new int[size()][]);
    }

    @Override
    public double[][] allToAll(double[][] parts) {
        return ArrayParts.allToAll(collectives, Element.DOUBLE, parts, new double[size()][]);
    }

    @Override
    public float[][] allToAll(float[][] parts) {
        return ArrayParts.allToAll(collectives, Element.FLOAT, parts, new float[size()][]);
    }

    @Override
    public byte[][] allToAll(byte[][] parts) {
        return ArrayParts.allToAll(collectives, Element.BYTE, parts, new byte[size()][]);
    }

    @Override
    public long[][] allGather(long[] mine) {
        return ArrayParts.allGather(collectives, Element.LONG, mine, new long[size()][]);
    }

    @Override
    public int[][] allGather(int[] mine) {
        return ArrayParts.allGather(collectives, Element.INT, mine, new int[size()][]);
    }

    @Override
    public double[][] allGather(double[] mine) {
        return ArrayParts.allGather(collectives, Element.DOUBLE, mine, new double[size()][]);
    }

    @Override
    public float[][] allGather(float[] mine) {
        return ArrayParts.allGather(collectives, Element.FLOAT, mine, new float[size()][]);
    }

    @Override
    public byte[][] allGather(byte[] mine) {
        return ArrayParts.allGather(collectives, Element.BYTE, mine, new byte[size()][]);
    }

    @Override
    public void allReduce(MemoryLayout element, MemorySegment source, MemorySegment result, Reducer reducer) {
        collectives.run(new Collective(ALL_REDUCE, source, result).reducing(element, reducer));
    }

    @Override
    public void reduce(int root, MemoryLayout element, MemorySegment source, MemorySegment result, Reducer reducer) {
        collectives.run(new Collective(REDUCE, source, result).rootedAt(root).reducing(element, reducer));
    }

    @Override
    public void scan(MemoryLayout element, MemorySegment source, MemorySegment result, Reducer reducer) {
        collectives.run(new Collective(SCAN, source, result).reducing(element, reducer));
    }

    @Override
    public Located allReduceLocated(double value, long location, Op op) {
        return LocatedReducer.allReduce(collectives, value, location, op);
    }

    @Override
    public Request barrierAsync() {
        return collectives.start(new Collective(CollectiveKind.BARRIER, Steps.NOTHING, Steps.NOTHING));
    }

    @Override
    public Request broadcastAsync(int root, MemorySegment data) {
        return collectives.start(new Collective(BROADCAST, data, data).rootedAt(root));
    }

    @Override
    public Request allReduceAsync(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        return collectives.start(new Collective(ALL_REDUCE, source, result).reducing(element, op));
    }

    @Override
    public Request allGatherAsync(MemorySegment mine, MemorySegment all) {
        return collectives.start(new Collective(ALL_GATHER, mine, all));
    }

    @Override
    public Request allToAllAsync(MemorySegment source, MemorySegment result) {
        return collectives.start(new Collective(ALL_TO_ALL, source, result));
    }

    /** The reduction of {@link #allReduceLocated}, whose element is the bits of a value and then its location. */
    private static final class LocatedReducer implements Reducer {
        private final Op op;

        private LocatedReducer(Op op) {
            this.op = op;
        }

        static Located allReduce(CollectiveCalls calls, double value, long location, Op op) {
            // These bits are the same for every NaN, so that all NaNs tie.
            long[] pair = {Double.doubleToLongBits(value), location};
            MemorySegment data = MemorySegment.ofArray(pair);
            Collective call = new Collective(CollectiveKind.ALL_REDUCE_LOCATED, data, data);
            call.op = op;
            call.reducer = new LocatedReducer(op);
            Engine engine = calls.context().engine();
            try {
                calls.run(call);
                return new Located(Double.longBitsToDouble(pair[0]), pair[1]);
            } catch (Error e) {
                engine.fault = e;
                throw e;
            }
        }

        @Override
        public void combine(MemorySegment left, MemorySegment right) {
            long ours = right.get(JAVA_LONG, 0);
            long theirs = left.get(JAVA_LONG, 0);
            long best =
                    Double.doubleToLongBits(Double.longBitsToDouble(Scalars.combine(Element.DOUBLE, op, theirs, ours)));
            if (ours == theirs ? left.get(JAVA_LONG, Long.BYTES) < right.get(JAVA_LONG, Long.BYTES) : best == theirs) {
                right.copyFrom(left);
            }
        }
    }
}
