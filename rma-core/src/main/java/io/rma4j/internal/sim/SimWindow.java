package io.rma4j.internal.sim;

import io.rma4j.FenceHint;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Window;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.race.CollectiveRound;
import io.rma4j.internal.sim.race.Footprint;
import io.rma4j.internal.sim.race.Kind;
import io.rma4j.internal.sim.race.MemoryAccess;
import io.rma4j.internal.sim.race.WindowMember;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.WindowOverloads;
import io.rma4j.internal.window.route.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The window that a simulated rank sees. It takes turns, tells the race checker, and leaves the work to a real one. */
class SimWindow extends WindowOverloads {
    final SimRank node;

    private final WindowOverloads inner;
    private final WindowMember order;
    private final int elementBytes;
    private final int rank;
    private final PendingRequests requests = new PendingRequests();
    private @Nullable CollectiveRound round;
    private boolean closed;

    SimWindow(SimRank node, Window inner, WindowMember order, int elementBytes, int rank) {
        super(((WindowOverloads) inner).element);
        this.node = node;
        this.inner = (WindowOverloads) inner;
        this.order = order;
        this.elementBytes = elementBytes;
        this.rank = rank;
        node.windows.add(this);
    }

    @Override
    public MemorySegment local() {
        return inner.local();
    }

    @Override
    public long length(int rank) {
        return inner.length(rank);
    }

    @Override
    public Optional<MemorySegment> mapped(int rank) {
        return inner.mapped(rank);
    }

    @Override
    public @Nullable Request transfer(Transfer transfer) {
        Kind kind = kind(transfer);
        operate(kind, transfer.target, footprint(transfer), () -> {
            inner.transfer(transfer);
            return 0;
        });
        return null;
    }

    @Override
    public Request begin(Transfer transfer) {
        Kind kind = kind(transfer);
        int target = transfer.target;
        boolean fetches = transfer.kind.fetches();
        try (SimCall call = node.call(kind.method() + "Async", target)) {
            requests.makeRoom();
            List<BorrowedBuffer> buffers = new ArrayList<>(2);
            Buffer source = new Buffer(transfer.source.memory(), transfer.source.type());
            Buffer result = new Buffer(transfer.result.memory(), transfer.result.type());
            if (transfer.writes()) {
                buffers.add(BorrowedBuffer.ofSource(source, rank, node.cluster.scenario));
            }
            if (fetches) {
                buffers.add(BorrowedBuffer.ofResult(result, rank, node.cluster.scenario));
                result = buffers.getLast().lent();
                transfer.result.reset(result.memory(), 0, result.type());
            }
            Recording access = new Recording(kind, target, footprint(transfer), node.site());
            call.onceAccepted(access);
            Request started = inner.begin(transfer);
            call.accepted();
            SimRequest.Origin origin = new SimRequest.Origin(call.name, target, access.site);
            SimRequest request = new SimRequest(node, started, origin, buffers, (ended, _) -> {
                requests.remove(ended, target);
                access.done();
            });
            requests.add(request, target, fetches);
            return request;
        }
    }

    @Override
    public void putBits(int target, long index, Element element, long bits) {
        operate(Kind.PUT, target, footprint(index, element), () -> {
            inner.putBits(target, index, element, bits);
            return 0;
        });
    }

    @Override
    public long getBits(int target, long index, Element element) {
        return operate(Kind.GET, target, footprint(index, element), () -> inner.getBits(target, index, element));
    }

    @Override
    public void accumulateBits(int target, long index, Element element, long bits, Op op) {
        operate(op == Op.NO_OP ? Kind.NOTHING : Kind.ACCUMULATE, target, footprint(index, element), () -> {
            inner.accumulateBits(target, index, element, bits, op);
            return 0;
        });
    }

    @Override
    public long getAndAccumulateBits(int target, long index, Element element, long bits, Op op) {
        return operate(
                op == Op.NO_OP ? Kind.ATOMIC_GET : Kind.GET_AND_ACCUMULATE,
                target,
                footprint(index, element),
                () -> inner.getAndAccumulateBits(target, index, element, bits, op));
    }

    @Override
    public long compareAndExchangeBits(int target, long index, Element element, long expected, long bits) {
        Kind kind = Kind.COMPARE_AND_EXCHANGE;
        try (SimCall call = node.poll(kind.method(), target)) {
            LongSupplier exchange = () -> inner.compareAndExchangeBits(target, index, element, expected, bits);
            long found = record(call, kind, footprint(index, element), exchange);
            if (found == expected) {
                node.cluster.madeProgress();
            }
            return found;
        }
    }

    @Override
    public void putSignal(int target, long index, MemorySegment source, long signalIndex, long signal, Op op) {
        try (SimCall call = node.call("putSignal", target)) {
            CallSite site = node.site();
            Footprint data = new Footprint(index * elementBytes, null, source.byteSize());
            call.onceAccepted(() -> {
                new Recording(Kind.SIGNALLED_PUT, target, data, site).run();
                new Recording(Kind.SIGNAL, target, footprint(signalIndex, Element.LONG), site).run();
            });
            inner.putSignal(target, index, source, signalIndex, signal, op);
            call.accepted();
        }
    }

    @Override
    public long awaitLong(long index, LongPredicate done) {
        try (SimCall _ = node.call("awaitLong", SimCall.NOBODY)) {
            long value = inner.awaitLong(index, done);
            order.observed(footprint(index, Element.LONG));
            return value;
        }
    }

    @Override
    public void fence() {
        fence(inner::fence);
    }

    @Override
    public void fence(FenceHint... hints) {
        fence(() -> inner.fence(hints));
    }

    private void fence(Runnable fence) {
        try (SimCall call = node.call("fence", SimCall.NOBODY)) {
            requests.coverAll(true);
            round = null;
            synchronise(call, () -> round = order.enterFence(), fence, this::leaveRound);
        }
    }

    @Override
    public void post(int... origins) {
        try (SimCall call = node.call("post", SimCall.NOBODY)) {
            call.onceAccepted(() -> order.post(Arrays.stream(origins).boxed().toList()));
            inner.post(origins);
            call.accepted();
        }
    }

    @Override
    public void start(int... targets) {
        try (SimCall _ = node.call("start", SimCall.NOBODY)) {
            inner.start(targets);
            order.started(Arrays.stream(targets).boxed().toList());
        }
    }

    @Override
    public void complete() {
        try (SimCall call = node.call("complete", SimCall.NOBODY)) {
            requests.coverAll(true);
            synchronise(call, order::complete, inner::complete, () -> {});
        }
    }

    @Override
    public void await() {
        try (SimCall _ = node.call("await", SimCall.NOBODY)) {
            inner.await();
            order.awaited();
        }
    }

    @Override
    public void lock(int target, LockMode mode) {
        try (SimCall _ = node.poll("lock", target)) {
            inner.lock(target, mode);
            order.locked(target, mode == LockMode.EXCLUSIVE);
        }
    }

    @Override
    public void unlock(int target) {
        try (SimCall call = node.poll("unlock", target)) {
            requests.cover(target);
            synchronise(call, () -> order.unlock(target), () -> inner.unlock(target), () -> {});
        }
    }

    @Override
    public void lockAll() {
        try (SimCall _ = node.poll("lockAll", SimCall.NOBODY)) {
            inner.lockAll();
            order.lockedAll();
        }
    }

    @Override
    public void unlockAll() {
        try (SimCall call = node.poll("unlockAll", SimCall.NOBODY)) {
            requests.coverAll(true);
            synchronise(call, order::unlockAll, inner::unlockAll, () -> {});
        }
    }

    @Override
    public void flush(int target) {
        try (SimCall call = node.poll("flush", target)) {
            requests.cover(target);
            synchronise(call, () -> order.flush(target), () -> inner.flush(target), () -> {});
        }
    }

    @Override
    public void flushAll() {
        try (SimCall call = node.poll("flushAll", SimCall.NOBODY)) {
            requests.coverAll(true);
            synchronise(call, order::flushAll, inner::flushAll, () -> {});
        }
    }

    @Override
    public void sync() {
        try (SimCall _ = node.poll("sync", SimCall.NOBODY)) {
            inner.sync();
        }
    }

    @Override
    public void free() {
        try (SimCall _ = node.call("free", SimCall.NOBODY)) {
            retire(true);
            inner.free();
            leaveRound();
        }
    }

    @Override
    public void close() {
        node.close("close window", () -> retire(false), inner::close);
    }

    /** Does the simulator's part of closing. It comes before the engine's, which lets other ranks go on. */
    void retire(boolean decisive) {
        if (!closed) {
            closed = true;
            node.windows.remove(this);
            try {
                requests.coverAll(decisive);
            } finally {
                round = order.close();
            }
        }
    }

    private void leaveRound() {
        if (round != null) {
            order.leave(round);
        }
    }

    private static void synchronise(SimCall call, Runnable effect, Runnable action, Runnable after) {
        call.onceAccepted(effect);
        try {
            action.run();
        } catch (IndexOutOfBoundsException e) {
            // A dynamic window reports a refused write here, but the call has taken effect.
            call.accepted();
            after.run();
            throw e;
        }
        call.accepted();
        after.run();
    }

    private long operate(Kind kind, int target, Footprint footprint, LongSupplier action) {
        try (SimCall call = kind.writes() ? node.call(kind.method(), target) : node.poll(kind.method(), target)) {
            return record(call, kind, footprint, action);
        }
    }

    private long record(SimCall call, Kind kind, Footprint footprint, LongSupplier action) {
        Recording access = new Recording(kind, call.peer, footprint, node.site());
        call.onceAccepted(access);
        try {
            long result = action.getAsLong();
            call.accepted();
            return result;
        } finally {
            // A read that the target of a dynamic window refuses is over too.
            access.done();
        }
    }

    private static Kind kind(Transfer transfer) {
        return switch (transfer.kind) {
            case PUT -> Kind.PUT;
            case GET -> Kind.GET;
            case ACCUMULATE -> transfer.writes() ? Kind.ACCUMULATE : Kind.NOTHING;
            case GET_AND_ACCUMULATE, COMPARE_AND_EXCHANGE ->
                transfer.writes() ? Kind.GET_AND_ACCUMULATE : Kind.ATOMIC_GET;
        };
    }

    private Footprint footprint(Transfer transfer) {
        return new Footprint(transfer.index * elementBytes, transfer.targetType, transfer.size);
    }

    private Footprint footprint(long index, Element element) {
        return new Footprint(index * elementBytes, null, element.bytes());
    }

    /** Tells the checker of one operation: when run, that it was issued. */
    private final class Recording implements Runnable {
        private final Kind kind;
        private final int target;
        private final Footprint footprint;
        private final CallSite site;
        private @Nullable MemoryAccess access;

        Recording(Kind kind, int target, Footprint footprint, CallSite site) {
            this.kind = kind;
            this.target = target;
            this.footprint = footprint;
            this.site = site;
        }

        @Override
        public void run() {
            if (node.cluster.scenario.checksRaces() && kind != Kind.NOTHING) {
                access = order.access(kind, target, footprint, site);
            }
        }

        void done() {
            if (access != null) {
                order.done(access);
            }
        }
    }
}
