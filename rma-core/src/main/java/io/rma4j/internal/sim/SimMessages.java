package io.rma4j.internal.sim;

import io.rma4j.Communicator;
import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.sim.race.GroupOrder.Receive;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The sends and receives of a {@link SimCommunicator}. */
abstract class SimMessages implements Communicator {
    final SimRank node;
    final Communicator inner;
    final GroupOrder order;
    final int rank;

    SimMessages(SimRank node, Communicator inner, GroupOrder order) {
        this.node = node;
        this.inner = inner;
        this.order = order;
        rank = inner.rank();
        order.join(rank, node.rank);
    }

    @Override
    public void send(int target, int tag, MemorySegment data) {
        send(target, tag, () -> inner.send(target, tag, data));
    }

    @Override
    public void send(int target, int tag, MemorySegment data, Datatype type) {
        send(target, tag, () -> inner.send(target, tag, data, type));
    }

    private void send(int target, int tag, Runnable send) {
        try (SimCall call = node.call("send", target)) {
            call.onceAccepted(() -> order.send(rank, target, tag));
            send.run();
            call.accepted();
        }
    }

    @Override
    public Status receive(int source, int tag, MemorySegment into) {
        return receive(source, tag, () -> inner.receive(source, tag, into));
    }

    @Override
    public Status receive(int source, int tag, MemorySegment into, Datatype type) {
        return receive(source, tag, () -> inner.receive(source, tag, into, type));
    }

    private Status receive(int source, int tag, Supplier<Status> receive) {
        try (SimCall _ = node.call("receive", source)) {
            return track(source, tag, receive);
        }
    }

    @Override
    public Status sendReceive(
            int target, int sendTag, MemorySegment data, int source, int receiveTag, MemorySegment into) {
        try (SimCall call = node.call("sendReceive", target)) {
            call.onceAccepted(() -> order.send(rank, target, sendTag));
            return track(source, receiveTag, () -> {
                Status status = inner.sendReceive(target, sendTag, data, source, receiveTag, into);
                call.accepted();
                return status;
            });
        }
    }

    private Status track(int source, int tag, Supplier<Status> action) {
        Receive receive = order.startReceive(rank, source, tag);
        try {
            Status status = action.get();
            receive.finish(status);
            return status;
        } finally {
            receive.forget();
        }
    }

    @Override
    public Request sendAsync(int target, int tag, MemorySegment data) {
        return sendAsync(target, tag, Buffer.of(data));
    }

    @Override
    public Request sendAsync(int target, int tag, MemorySegment data, Datatype type) {
        return sendAsync(target, tag, Buffer.of(data, type));
    }

    private Request sendAsync(int target, int tag, Buffer data) {
        try (SimCall call = node.call("sendAsync", target)) {
            BorrowedBuffer borrowed = BorrowedBuffer.ofSource(data, rank, node.cluster.scenario);
            call.onceAccepted(() -> order.send(rank, target, tag));
            Request started = data.type() == null
                    ? inner.sendAsync(target, tag, data.memory())
                    : inner.sendAsync(target, tag, data.memory(), (Datatype) data.type());
            call.accepted();
            SimRequest.Origin origin = new SimRequest.Origin(call.name, target, node.site());
            return new SimRequest(node, started, origin, List.of(borrowed), (_, _) -> {});
        }
    }

    @Override
    public Request receiveAsync(int source, int tag, MemorySegment into) {
        return receiveAsync(source, tag, Buffer.of(into));
    }

    @Override
    public Request receiveAsync(int source, int tag, MemorySegment into, Datatype type) {
        return receiveAsync(source, tag, Buffer.of(into, type));
    }

    private Request receiveAsync(int source, int tag, Buffer into) {
        try (SimCall call = node.call("receiveAsync", source)) {
            BorrowedBuffer borrowed = BorrowedBuffer.ofResult(into, rank, node.cluster.scenario);
            Buffer lent = borrowed.lent();
            Request started = lent.type() == null
                    ? inner.receiveAsync(source, tag, lent.memory())
                    : inner.receiveAsync(source, tag, lent.memory(), (Datatype) lent.type());
            Receive receive = order.startReceive(rank, source, tag);
            SimRequest.Origin origin = new SimRequest.Origin(call.name, source, node.site());
            return new SimRequest(node, started, origin, List.of(borrowed), (_, succeeded) -> {
                if (succeeded) {
                    receive.finish(started.status());
                } else {
                    receive.forget();
                }
            });
        }
    }

    @Override
    public Status probe(int source, int tag) {
        try (SimCall _ = node.call("probe", source)) {
            Status status = inner.probe(source, tag);
            order.probed(rank, status);
            return status;
        }
    }

    @Override
    public Optional<Status> tryProbe(int source, int tag) {
        try (SimCall _ = node.poll("tryProbe", source)) {
            Optional<Status> found = inner.tryProbe(source, tag);
            found.ifPresent(status -> order.probed(rank, status));
            return found;
        }
    }
}
