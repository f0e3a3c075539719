package io.rma4j.internal.window;

import io.rma4j.FenceHint;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.trace.Trace;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.Epochs.Mode;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A window. An operation finds its route, passes its checks, is admitted by an epoch, and only then is issued. */
class EngineWindow extends WindowForms {
    private final Context context;
    private final Engine engine;
    private final Routes routes;
    private final @Nullable DirectRoute[] usable;
    private final Element element;
    private final int elementBytes;
    private final int shift;
    private final ResourceOwner owner;
    private final MemorySegment local;
    private final boolean dynamic;
    private final boolean allDirect;
    private final Checks checks;
    private final Epochs epochs;
    private final Target served;
    private final Fence fence;
    private final PostStart postStart;
    private final Locks locks;

    EngineWindow(
            Routes routes,
            WindowMemory memory,
            Element element,
            ResourceOwner owner,
            @Nullable Attachments attachments) {
        this.context = routes.context();
        this.engine = context.engine();
        this.routes = routes;
        this.usable = routes.usable();
        this.element = element;
        this.elementBytes = element.bytes();
        this.shift = element.shift();
        this.owner = owner;
        int seat = memory.seatOf(context.rank());
        this.dynamic = attachments != null;
        this.local = dynamic ? Buffer.NONE.memory() : memory.data(seat);
        this.allDirect = routes.areAllDirect();
        this.checks = new Checks(context.rank(), element);
        this.epochs = new Epochs(routes);
        Exposure exposure = attachments != null ? attachments : Exposure.of(local);
        this.served = new Target(routes, exposure, memory.header(seat).stripes, element);
        ScalarMessages.serve(served);
        BulkMessages.serve(served);
        this.fence = new Fence(served, memory);
        this.postStart = new PostStart(routes, epochs);
        this.locks = new Locks(routes, epochs, memory);
        context.closing().whenReleased(() -> {
            if (!memory.release()) {
                engine.whenStopped(memory::release);
            }
        });
    }

    @Override
    public MemorySegment local() {
        routes.checkNotClosed();
        return local;
    }

    @Override
    public long length(int rank) {
        routes.checkNotClosed();
        context.checkRank(rank, "rank asked about");
        return routes.bytesAt(rank) >> element.shift();
    }

    @Override
    public Optional<MemorySegment> mapped(int rank) {
        routes.checkNotClosed();
        context.checkRank(rank, "rank asked about");
        return routes.to(rank) instanceof DirectRoute direct ? Optional.of(direct.memory()) : Optional.empty();
    }

    @Override
    public void putBits(int target, long index, Element type, long bits) {
        DirectRoute open = openTo(target, index, type);
        if (open != null) {
            open.put(index * Scalars.bytes(type), type, bits);
        } else {
            admit(Access.PUT, target, index, type, Op.REPLACE).put(index << shift, type, bits);
        }
    }

    @Override
    public long getBits(int target, long index, Element type) {
        DirectRoute open = openTo(target, index, type);
        return open != null
                ? open.get(index * Scalars.bytes(type), type)
                : admit(Access.GET, target, index, type, Op.NO_OP).get(index << shift, type);
    }

    @Override
    public void accumulateBits(int target, long index, Element type, long bits, Op op) {
        DirectRoute open = openTo(target, index, type);
        if (open != null) {
            checks.operation(type, op);
            open.accumulate(index * Scalars.bytes(type), type, bits, op);
        } else {
            admit(Access.ACCUMULATE, target, index, type, op).accumulate(index << shift, type, bits, op);
        }
    }

    @Override
    public long getAndAccumulateBits(int target, long index, Element type, long bits, Op op) {
        DirectRoute open = openTo(target, index, type);
        if (open != null) {
            checks.operation(type, op);
            return open.getAndAccumulate(index * Scalars.bytes(type), type, bits, op);
        }
        return admit(Access.GET_AND_ACCUMULATE, target, index, type, op)
                .getAndAccumulate(index << shift, type, bits, op);
    }

    @Override
    public long compareAndExchangeBits(int target, long index, Element type, long expected, long bits) {
        DirectRoute open = openTo(target, index, type);
        return open != null
                ? open.compareAndExchange(index * Scalars.bytes(type), type, expected, bits)
                : admit(Access.GET_AND_ACCUMULATE, target, index, type, Op.REPLACE)
                        .compareAndExchange(index << shift, type, expected, bits);
    }

    @Override
    public void put(int target, long index, MemorySegment source) {
        Route route = routes.to(target);
        long offset = checks.contiguous(Access.PUT, route, index, source);
        admit(route).put(offset, source);
    }

    @Override
    public void get(int target, long index, MemorySegment destination) {
        Route route = routes.to(target);
        long offset = checks.contiguous(Access.GET, route, index, destination);
        admit(route).get(offset, destination);
    }

    @Override
    public void perform(Transfer transfer) {
        Route route = routes.to(transfer.target());
        Plan plan = checks.bulk(route, transfer, false);
        admit(route).perform(plan);
    }

    @Override
    public Request begin(Transfer transfer) {
        Route route = routes.to(transfer.target());
        Plan plan = checks.bulk(route, transfer, true);
        return admit(route).begin(plan);
    }

    @Override
    public void putSignal(int target, long index, MemorySegment source, long signalIndex, long signal, Op op) {
        Route route = routes.to(target);
        long offset = checks.contiguous(Access.PUT, route, index, source);
        long signalOffset = checks.scalar(Access.ACCUMULATE, route, signalIndex, Element.LONG);
        checks.operation(Element.LONG, op);
        admit(route).putSignal(offset, source, signalOffset, signal, op);
    }

    @Override
    public long awaitLong(long index, LongPredicate done) {
        Route own = routes.to(context.rank());
        long offset = checks.scalar(Access.GET, own, index, Element.LONG);
        own.settle();
        return new SignalWait(served, index, offset).await(Objects.requireNonNull(done, "done"));
    }

    @Override
    public void fence() {
        fence(false, false);
    }

    @Override
    public void fence(FenceHint... hints) {
        boolean noPrecede = false;
        boolean noSucceed = false;
        for (FenceHint hint : hints) {
            noPrecede |= Objects.requireNonNull(hint, "hint") == FenceHint.NO_PRECEDE;
            noSucceed |= hint == FenceHint.NO_SUCCEED;
        }
        fence(noPrecede, noSucceed);
    }

    private void fence(boolean noPrecede, boolean noSucceed) {
        Trace.Call event = beginEpochCall();
        if (postStart.isExposed()) {
            throw epochs.misplaced("fence is not allowed while this rank has posted; await first");
        }
        Mode ended = epochs.beforeFence(noPrecede);
        finishWrites();
        routes.shutAll();
        fence.synchronise();
        epochs.move(ended, noSucceed ? Mode.NONE : Mode.FENCE_IDLE, "fence");
        Trace.end(event, engine.rank(), "fence", Trace.EVERYONE);
        reportRefusals();
    }

    @Override
    public void post(int... origins) {
        engine.lock();
        try {
            routes.checkOpen();
            postStart.post(origins);
        } finally {
            engine.unlock();
        }
    }

    @Override
    public void start(int... targets) {
        Trace.Call event = beginEpochCall();
        engine.lock();
        try {
            postStart.start(targets);
        } finally {
            engine.unlock();
        }
        Trace.end(event, engine.rank(), "start", Trace.EVERYONE);
    }

    @Override
    public void complete() {
        Trace.Call event = beginEpochCall();
        postStart.checkStarted();
        finishWrites();
        engine.lock();
        try {
            postStart.complete();
        } finally {
            engine.unlock();
        }
        Trace.end(event, engine.rank(), "complete", Trace.EVERYONE);
        reportRefusals();
    }

    @Override
    public void await() {
        Trace.Call event = beginEpochCall();
        engine.lock();
        try {
            postStart.await();
        } finally {
            engine.unlock();
        }
        Trace.end(event, engine.rank(), "await", Trace.EVERYONE);
    }

    @Override
    public void lock(int target, LockMode mode) {
        Route route = routeIfOpen(target);
        Trace.Call event = Trace.begin(Trace.Kind.EPOCH);
        locks.lock(route, Objects.requireNonNull(mode, "mode") == LockMode.EXCLUSIVE);
        Trace.end(event, engine.rank(), "lock", target);
    }

    @Override
    public void unlock(int target) {
        Route route = routeIfOpen(target);
        Trace.Call event = Trace.begin(Trace.Kind.EPOCH);
        locks.unlock(route);
        Trace.end(event, engine.rank(), "unlock", target);
    }

    @Override
    public void lockAll() {
        Trace.Call event = beginEpochCall();
        locks.lockAll();
        Trace.end(event, engine.rank(), "lockAll", Trace.EVERYONE);
    }

    @Override
    public void unlockAll() {
        Trace.Call event = beginEpochCall();
        locks.unlockAll();
        Trace.end(event, engine.rank(), "unlockAll", Trace.EVERYONE);
    }

    @Override
    public void flush(int target) {
        DirectRoute direct = usable(target);
        if (direct != null && direct.isOpenLocked()) {
            direct.flush();
        } else {
            checkAndFlush(routes.to(target));
        }
    }

    private void checkAndFlush(Route route) {
        epochs.requireLocked(route, "flush");
        engine.checkRunning();
        route.openLocked();
        route.flush();
        route.reportRefusal();
    }

    @Override
    public void flushAll() {
        routes.checkOpen();
        epochs.requireAnyLock("flushAll");
        routes.flushAll();
        reportRefusals();
    }

    @Override
    public void sync() {
        routes.checkOpen();
        routes.settleAll();
        if (!allDirect) {
            // A program that spins on local() is waiting for a handler.
            engine.pollOnce();
        }
        VarHandle.fullFence();
    }

    @Override
    public void free() {
        try {
            close();
        } finally {
            engine.locked(context.closing()::awaitAll);
        }
    }

    @Override
    public void close() {
        Mode last = refuseOperations();
        if (last == Mode.CLOSED) {
            engine.idleUntil(context.closing()::isClosed);
            return;
        }
        try {
            if (engine.isRunning()) {
                routes.flushAll();
                locks.dropAll(last);
            }
        } finally {
            engine.locked(() -> context.closing().close(fence.finished()));
            owner.disown(this);
        }
        reportRefusals();
    }

    /** Returns the mode that this ends. */
    private Mode refuseOperations() {
        engine.lock();
        try {
            routes.close();
            postStart.revoke();
            return epochs.close();
        } finally {
            engine.unlock();
        }
    }

    private @Nullable DirectRoute usable(int target) {
        return target >= 0 && target < usable.length ? usable[target] : null;
    }

    private Route routeIfOpen(int target) {
        DirectRoute direct = usable(target);
        if (direct != null) {
            return direct;
        }
        routes.checkOpen();
        return routes.to(target);
    }

    /** Returns the route if a scalar operation is known to pass the checks of its rank, place, epoch and job. */
    private @Nullable DirectRoute openTo(int target, long index, Element type) {
        DirectRoute direct = usable(target);
        return direct != null && direct.reaches(index) && Scalars.bytes(type) == elementBytes ? direct : null;
    }

    private Route admit(Access access, int target, long index, Element type, Op op) {
        Route route = routes.to(target);
        var _ = checks.scalar(access, route, index, type);
        checks.operation(type, op);
        return admit(route);
    }

    private Route admit(Route route) {
        epochs.admit(route);
        engine.checkRunning();
        route.open();
        return route;
    }

    private Trace.@Nullable Call beginEpochCall() {
        routes.checkOpen();
        return Trace.begin(Trace.Kind.EPOCH);
    }

    private void finishWrites() {
        if (dynamic) {
            // Only a flush tells an origin that the target has refused a write.
            routes.flushAll();
        } else {
            routes.settleAll();
        }
    }

    private void reportRefusals() {
        if (dynamic) {
            routes.reportRefusal();
        }
    }
}
