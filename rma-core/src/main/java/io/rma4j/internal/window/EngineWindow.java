package io.rma4j.internal.window;

import static io.rma4j.internal.observer.Observer.EVERYONE;

import io.rma4j.FenceHint;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.trace.Trace;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.direct.DirectRoute;
import io.rma4j.internal.window.epoch.Epochs;
import io.rma4j.internal.window.epoch.Epochs.Mode;
import io.rma4j.internal.window.epoch.Fence;
import io.rma4j.internal.window.epoch.Locks;
import io.rma4j.internal.window.epoch.PostStart;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import io.rma4j.internal.window.route.Transfer;
import io.rma4j.internal.window.target.SignalWait;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A window. An operation finds its route, passes its checks, is admitted by an epoch, and only then is issued. */
class EngineWindow extends WindowOverloads {
    private final Context context;
    private final Engine engine;
    private final WindowRoutes routes;
    private final @Nullable DirectRoute[] direct;
    private final int elementBytes;
    private final ResourceOwner owner;
    private final MemorySegment local;
    private final boolean dynamic;
    private final ArgumentChecks checks;
    private final Epochs epochs;
    private final Fence fence;
    private final PostStart postStart;
    private final Locks locks;
    private final @Nullable ObservedOperations observed;

    EngineWindow(WindowRoutes routes, ResourceOwner owner) {
        super(routes.element);
        this.context = routes.context;
        this.engine = context.engine();
        this.routes = routes;
        this.direct = routes.direct;
        this.elementBytes = element.bytes();
        this.owner = owner;
        MemorySegment own = routes.memory.data(context.rank());
        this.dynamic = own == null;
        this.local = own == null ? Buffer.NONE.memory() : own;
        this.checks = new ArgumentChecks(context.rank(), element);
        this.epochs = new Epochs(routes);
        this.fence = new Fence(routes, routes.target, routes.memory.header(0));
        this.postStart = new PostStart(routes, epochs);
        this.locks = new Locks(routes, epochs);
        Observer observer = context.observer();
        this.observed = observer == null ? null : new ObservedOperations(context);
        if (observer != null) {
            observer.isWindowOf(elementBytes);
        }
    }

    @Override
    public MemorySegment local() {
        routes.checkNotClosed();
        return reveal(context.rank(), 0, local);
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
        MemorySegment memory = routes.to(rank).mapped();
        return memory == null ? Optional.empty() : Optional.of(reveal(rank, 0, memory));
    }

    @Override
    void putBits(int target, long index, Element type, long bits) {
        DirectRoute open = openTo(target, index, type);
        if (open != null) {
            open.put(index * Scalars.bytes(type), type, bits);
        } else {
            var _ = scalar(OperationKind.PUT, target, index, type, Op.REPLACE, bits, 0);
        }
    }

    @Override
    long getBits(int target, long index, Element type) {
        DirectRoute open = openTo(target, index, type);
        return open != null
                ? open.get(index * Scalars.bytes(type), type)
                : scalar(OperationKind.GET, target, index, type, Op.NO_OP, 0, 0);
    }

    @Override
    void accumulateBits(int target, long index, Element type, long bits, Op op) {
        DirectRoute open = openTo(target, index, type);
        if (open != null) {
            checks.operation(type, op);
            open.accumulate(index * Scalars.bytes(type), type, bits, op);
        } else {
            var _ = scalar(OperationKind.ACCUMULATE, target, index, type, op, bits, 0);
        }
    }

    @Override
    long getAndAccumulateBits(int target, long index, Element type, long bits, Op op) {
        DirectRoute open = openTo(target, index, type);
        if (open != null) {
            checks.operation(type, op);
            return open.getAndAccumulate(index * Scalars.bytes(type), type, bits, op);
        }
        return scalar(OperationKind.GET_AND_ACCUMULATE, target, index, type, op, bits, 0);
    }

    @Override
    long compareAndExchangeBits(int target, long index, Element type, long expected, long bits) {
        DirectRoute open = openTo(target, index, type);
        return open != null
                ? open.compareAndExchange(index * Scalars.bytes(type), type, expected, bits)
                : scalar(OperationKind.COMPARE_AND_EXCHANGE, target, index, type, Op.REPLACE, bits, expected);
    }

    @Override
    @Nullable
    Request transfer(Transfer transfer) {
        try {
            Route route = routes.to(transfer.target);
            checks.bulk(route, transfer);
            admit(route);
            return observed == null ? route.transfer(transfer) : observed.transfer(route, transfer);
        } finally {
            transfer.clear();
        }
    }

    @Override
    Request begin(Transfer transfer) {
        transfer.async = true;
        Request unfinished = transfer(transfer);
        return unfinished != null ? unfinished : Completion.done(engine);
    }

    @Override
    public void putSignal(int target, long index, MemorySegment source, long signalIndex, long signal, Op op) {
        Transfer put =
                describe(OperationKind.PUT, target, index, element, Op.REPLACE).from(source);
        try {
            Route route = routes.to(target);
            checks.bulk(route, put);
            long signalOffset = checks.scalar(OperationKind.ACCUMULATE, route, signalIndex, Element.LONG);
            checks.operation(Element.LONG, op);
            admit(route);
            if (observed == null) {
                route.putSignal(put, signalOffset, signal, op);
            } else {
                observed.putSignal(route, put, signalOffset, signal, op);
            }
        } finally {
            put.clear();
        }
    }

    @Override
    public long awaitLong(long index, LongPredicate done) {
        Route own = routes.to(context.rank());
        long offset = checks.scalar(OperationKind.GET, own, index, Element.LONG);
        try (ObservedCall call = context.observe(CallType.AWAIT_SIGNAL, "awaitLong", EVERYONE)) {
            own.applyDeferred();
            long value = new SignalWait(routes, routes.exposure, routes.stripes, index)
                    .await(Objects.requireNonNull(done, "done"));
            call.saw(offset);
            return value;
        }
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
        try (ObservedCall call = context.observe(CallType.FENCE, "fence", EVERYONE)) {
            Trace.Call event = beginEpochCall();
            if (postStart.isExposed()) {
                throw epochs.misplaced("fence is not allowed while this rank has posted; await first");
            }
            Mode ended = epochs.beforeFence(noPrecede);
            finishWrites();
            routes.endAccess();
            fence.synchronise();
            epochs.move(ended, noSucceed ? Mode.NONE : Mode.FENCE_IDLE, "fence");
            Trace.end(event, engine.rank(), "fence", Trace.EVERYONE);
            call.succeeded();
        }
        reportRefusals();
    }

    @Override
    public void post(int... origins) {
        try (ObservedCall call = context.observe(CallType.POST, "post", EVERYONE)) {
            call.names(origins);
            engine.lock();
            try {
                routes.checkOpen();
                postStart.post(origins);
            } finally {
                engine.unlock();
            }
            call.succeeded();
        }
    }

    @Override
    public void start(int... targets) {
        try (ObservedCall call = context.observe(CallType.START, "start", EVERYONE)) {
            call.names(targets);
            Trace.Call event = beginEpochCall();
            engine.lock();
            try {
                postStart.start(targets);
            } finally {
                engine.unlock();
            }
            Trace.end(event, engine.rank(), "start", Trace.EVERYONE);
            call.succeeded();
        }
    }

    @Override
    public void complete() {
        try (ObservedCall call = context.observe(CallType.COMPLETE, "complete", EVERYONE)) {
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
            call.succeeded();
        }
        reportRefusals();
    }

    @Override
    public void await() {
        try (ObservedCall call = context.observe(CallType.AWAIT, "await", EVERYONE)) {
            Trace.Call event = beginEpochCall();
            engine.lock();
            try {
                postStart.await();
            } finally {
                engine.unlock();
            }
            Trace.end(event, engine.rank(), "await", Trace.EVERYONE);
            call.succeeded();
        }
    }

    @Override
    public void lock(int target, LockMode mode) {
        boolean exclusive = Objects.requireNonNull(mode, "mode") == LockMode.EXCLUSIVE;
        try (ObservedCall call =
                context.observe(exclusive ? CallType.LOCK_EXCLUSIVE : CallType.LOCK_SHARED, "lock", target)) {
            Route route = routeIfOpen(target);
            Trace.Call event = Trace.begin(Trace.Kind.EPOCH);
            locks.lock(route, exclusive);
            Trace.end(event, engine.rank(), "lock", target);
            call.succeeded();
        }
    }

    @Override
    public void unlock(int target) {
        Route route = routeIfOpen(target);
        try (ObservedCall call = context.observe(CallType.UNLOCK, "unlock", target)) {
            Trace.Call event = Trace.begin(Trace.Kind.EPOCH);
            locks.unlock(route);
            Trace.end(event, engine.rank(), "unlock", target);
            call.succeeded();
        }
        Routes.reportRefusal(route);
    }

    @Override
    public void lockAll() {
        try (ObservedCall call = context.observe(CallType.LOCK_SHARED, "lockAll", EVERYONE)) {
            Trace.Call event = beginEpochCall();
            locks.lockAll();
            Trace.end(event, engine.rank(), "lockAll", Trace.EVERYONE);
            call.succeeded();
        }
    }

    @Override
    public void unlockAll() {
        try (ObservedCall call = context.observe(CallType.UNLOCK, "unlockAll", EVERYONE)) {
            Trace.Call event = beginEpochCall();
            locks.unlockAll();
            Trace.end(event, engine.rank(), "unlockAll", Trace.EVERYONE);
            call.succeeded();
        }
        reportRefusals();
    }

    @Override
    public void flush(int target) {
        DirectRoute known = directTo(target);
        if (known != null && known.isLocked()) {
            known.flush();
        } else {
            checkAndFlush(routes.to(target));
        }
        VarHandle.fullFence();
    }

    private void checkAndFlush(Route route) {
        try (ObservedCall call = context.observe(CallType.FLUSH, "flush", route.rank)) {
            epochs.requireLocked(route, "flush");
            engine.checkRunning();
            route.beginAccess(true);
            route.flush();
            call.succeeded();
        }
        Routes.reportRefusal(route);
    }

    @Override
    public void flushAll() {
        try (ObservedCall call = context.observe(CallType.FLUSH, "flushAll", EVERYONE)) {
            routes.checkOpen();
            epochs.requireAnyLock("flushAll");
            routes.flushAll();
            call.succeeded();
        }
        reportRefusals();
    }

    @Override
    public void sync() {
        try (ObservedCall call = context.observe(CallType.SYNC, "sync", EVERYONE)) {
            routes.checkOpen();
            routes.applyDeferred();
            if (!routes.allMapped) {
                // A program that spins on local() is waiting for a handler.
                engine.pollOnce();
            }
            VarHandle.fullFence();
            call.succeeded();
        }
    }

    @Override
    public void free() {
        try (ObservedCall call = context.observe(CallType.FREE, "free", EVERYONE)) {
            try {
                close();
            } finally {
                engine.lock();
                try {
                    context.closing().awaitAll();
                } finally {
                    engine.unlock();
                }
            }
            call.succeeded();
        }
    }

    @Override
    public void close() {
        try (ObservedCall _ = context.observe(CallType.CLOSE, "close window", EVERYONE)) {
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
                announceClosing();
                owner.disown(this);
            }
            reportRefusals();
        }
    }

    /** Tells the observer, if there is one, that the program can now load and store a rank's memory from an offset on. */
    final MemorySegment reveal(int rank, long offset, MemorySegment memory) {
        Observer observer = context.observer();
        if (observer != null) {
            observer.reveals(rank, offset, memory);
        }
        return memory;
    }

    private void announceClosing() {
        engine.lock();
        try {
            context.closing().close(fence.finished());
        } finally {
            engine.unlock();
        }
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

    private @Nullable DirectRoute directTo(int target) {
        return target >= 0 && target < direct.length ? direct[target] : null;
    }

    private Route routeIfOpen(int target) {
        DirectRoute known = directTo(target);
        if (known != null) {
            return known;
        }
        routes.checkOpen();
        return routes.to(target);
    }

    /** Returns the route if a scalar operation is known to pass the checks of its rank, place, epoch and job. */
    private @Nullable DirectRoute openTo(int target, long index, Element type) {
        DirectRoute known = directTo(target);
        return known != null && known.reaches(index) && Scalars.bytes(type) == elementBytes ? known : null;
    }

    /** Makes all the checks of a scalar operation, and performs it by whichever route leads to the target. */
    private long scalar(OperationKind kind, int target, long index, Element type, Op op, long bits, long expected) {
        Route route = routes.to(target);
        long offset = checks.scalar(kind, route, index, type);
        checks.operation(type, op);
        admit(route);
        return observed == null
                ? route.scalar(kind, offset, type, op, bits, expected)
                : observed.scalar(route, kind, offset, type, op, bits, expected);
    }

    private void admit(Route route) {
        epochs.admit(route);
        engine.checkRunning();
        route.beginAccess(false);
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
            routes.applyDeferred();
        }
    }

    private void reportRefusals() {
        if (dynamic) {
            routes.reportRefusals();
        }
    }
}
