package io.rma4j.internal.sim;

import io.rma4j.Communicator;
import io.rma4j.DynamicWindow;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.sim.race.CollectiveRound;
import io.rma4j.internal.sim.race.Flow;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.sim.race.WindowMember;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** The communicator that a simulated rank sees. It takes turns, tells the race checker, and leaves the work to a real one. */
public final class SimCommunicator extends SimMessages implements ResourceOwner {
    private final boolean isWorld;

    SimCommunicator(SimRank node, Communicator inner, GroupOrder order, boolean isWorld) {
        super(node, inner, order);
        this.isWorld = isWorld;
    }

    /** Lets virtual time pass for the calling thread. */
    public void compute(long nanos) {
        node.compute(nanos);
    }

    /** Returns the virtual time in nanoseconds. */
    public long now() {
        return node.nanoTime();
    }

    @Override
    public int rank() {
        return inner.rank();
    }

    @Override
    public int size() {
        return inner.size();
    }

    @Override
    public Communicator split(int colour, int key) {
        return group("split", colour, () -> inner.split(colour, key));
    }

    @Override
    public Communicator splitByHost() {
        return group("splitByHost", node.cluster.scenario.network().host(node.rank), inner::splitByHost);
    }

    private Communicator group(String name, int colour, Supplier<Communicator> split) {
        return make(
                name, split, (made, round) -> new SimCommunicator(node, made, round.child(colour, made.size()), false));
    }

    @Override
    public Window allocate(ValueLayout element, long length) {
        return window("allocate", element, () -> inner.allocate(element, length));
    }

    @Override
    public Window expose(ValueLayout element, MemorySegment memory) {
        return window("expose", element, () -> inner.expose(element, memory));
    }

    private Window window(String name, ValueLayout element, Supplier<Window> open) {
        return make(
                name,
                open,
                (made, round) -> new SimWindow(node, made, participant(round, element), bytes(element), rank));
    }

    @Override
    public DynamicWindow dynamicWindow(ValueLayout element) {
        return make(
                "dynamicWindow",
                () -> inner.dynamicWindow(element),
                (made, round) -> new SimDynamicWindow(node, made, participant(round, element), bytes(element), rank));
    }

    private WindowMember participant(CollectiveRound round, ValueLayout element) {
        return new WindowMember(round.window(bytes(element)), rank);
    }

    private static int bytes(ValueLayout element) {
        return (int) element.byteSize();
    }

    /** These calls fail on all ranks or none, so each counts as a round whatever its arguments. */
    private <T> T make(String name, Supplier<T> action, BiFunction<T, CollectiveRound, T> decorate) {
        try (SimCall _ = node.call(name, SimCall.NOBODY)) {
            CollectiveRound round = order.enterCollective(rank);
            T made = action.get();
            round.leave(rank, Flow.ALL_TO_ALL, SimCall.NOBODY);
            return decorate.apply(made, round);
        }
    }

    @Override
    public void barrier() {
        collective("barrier", Flow.ALL_TO_ALL, SimCall.NOBODY, () -> inner.barrier());
    }

    @Override
    public void broadcast(int root, MemorySegment data) {
        collective("broadcast", Flow.FROM_ROOT, root, () -> inner.broadcast(root, data));
    }

    @Override
    public long allReduceLong(long value, Op op) {
        return computed("allReduce", Flow.ALL_TO_ALL, SimCall.NOBODY, () -> inner.allReduceLong(value, op));
    }

    @Override
    public int allReduceInt(int value, Op op) {
        return computed("allReduce", Flow.ALL_TO_ALL, SimCall.NOBODY, () -> inner.allReduceInt(value, op));
    }

    @Override
    public double allReduceDouble(double value, Op op) {
        return computed("allReduce", Flow.ALL_TO_ALL, SimCall.NOBODY, () -> inner.allReduceDouble(value, op));
    }

    @Override
    public float allReduceFloat(float value, Op op) {
        return computed("allReduce", Flow.ALL_TO_ALL, SimCall.NOBODY, () -> inner.allReduceFloat(value, op));
    }

    @Override
    public void allReduce(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collective("allReduce", Flow.ALL_TO_ALL, SimCall.NOBODY, () -> inner.allReduce(element, source, result, op));
    }

    @Override
    public void reduce(int root, ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collective("reduce", Flow.TO_ROOT, root, () -> inner.reduce(root, element, source, result, op));
    }

    @Override
    public void scan(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collective("scan", Flow.UPWARD, SimCall.NOBODY, () -> inner.scan(element, source, result, op));
    }

    @Override
    public void exclusiveScan(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collective(
                "exclusiveScan", Flow.UPWARD, SimCall.NOBODY, () -> inner.exclusiveScan(element, source, result, op));
    }

    @Override
    public void reduceScatter(ValueLayout element, MemorySegment source, MemorySegment result, Op op) {
        collective(
                "reduceScatter",
                Flow.ALL_TO_ALL,
                SimCall.NOBODY,
                () -> inner.reduceScatter(element, source, result, op));
    }

    @Override
    public void reduceScatter(ValueLayout element, MemorySegment source, long[] sizes, MemorySegment result, Op op) {
        collective(
                "reduceScatter",
                Flow.ALL_TO_ALL,
                SimCall.NOBODY,
                () -> inner.reduceScatter(element, source, sizes, result, op));
    }

    @Override
    public void gather(int root, MemorySegment mine, MemorySegment all) {
        collective("gather", Flow.TO_ROOT, root, () -> inner.gather(root, mine, all));
    }

    @Override
    public void gather(int root, MemorySegment mine, MemorySegment all, long[] sizes) {
        collective("gather", Flow.TO_ROOT, root, () -> inner.gather(root, mine, all, sizes));
    }

    @Override
    public void scatter(int root, MemorySegment all, MemorySegment mine) {
        collective("scatter", Flow.FROM_ROOT, root, () -> inner.scatter(root, all, mine));
    }

    @Override
    public void scatter(int root, MemorySegment all, long[] sizes, MemorySegment mine) {
        collective("scatter", Flow.FROM_ROOT, root, () -> inner.scatter(root, all, sizes, mine));
    }

    @Override
    public void allGather(MemorySegment mine, MemorySegment all) {
        collective("allGather", Flow.ALL_TO_ALL, SimCall.NOBODY, () -> inner.allGather(mine, all));
    }

    @Override
    public void allGather(MemorySegment mine, MemorySegment all, long[] sizes) {
        collective("allGather", Flow.ALL_TO_ALL, SimCall.NOBODY, () -> inner.allGather(mine, all, sizes));
    }

    @Override
    public void allToAll(MemorySegment source, MemorySegment result) {
        collective("allToAll", Flow.ALL_TO_ALL, SimCall.NOBODY, () -> inner.allToAll(source, result));
    }

    @Override
    public void allToAll(MemorySegment source, long[] sourceSizes, MemorySegment result, long[] resultSizes) {
        collective(
                "allToAll",
                Flow.ALL_TO_ALL,
                SimCall.NOBODY,
                () -> inner.allToAll(source, sourceSizes, result, resultSizes));
    }

    private void collective(String name, Flow flow, int root, Runnable action) {
        computed(name, flow, root, () -> {
            action.run();
            return true;
        });
    }

    private <T> T computed(String name, Flow flow, int root, Supplier<T> action) {
        try (SimCall call = node.call(name, root)) {
            CollectiveRound[] round = new CollectiveRound[1];
            call.onceAccepted(() -> round[0] = order.enterCollective(rank));
            T result = action.get();
            call.accepted();
            round[0].leave(rank, flow, root);
            return result;
        }
    }

    @Override
    public void abort(int status, String reason) {
        try (SimCall _ = node.call("abort", SimCall.NOBODY)) {
            inner.abort(status, reason);
        }
    }

    @Override
    public void close() {
        node.close("close", isWorld ? node::retireWindows : () -> {}, inner::close);
    }

    @Override
    public void adopt(AutoCloseable resource) {
        ((ResourceOwner) inner).adopt(resource);
    }

    @Override
    public void disown(AutoCloseable resource) {
        ((ResourceOwner) inner).disown(resource);
    }
}
