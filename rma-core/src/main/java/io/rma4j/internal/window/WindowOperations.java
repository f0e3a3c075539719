package io.rma4j.internal.window;

import static io.rma4j.internal.observer.Observer.EVERYONE;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Window;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.memory.ShortAccumulates;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.direct.DirectRoute;
import io.rma4j.internal.window.epoch.Epochs;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Transfer;
import io.rma4j.internal.window.target.SignalWait;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A window's operations. Each finds its route, passes its checks, is admitted by an epoch, and only then is issued. A
 * scalar travels as the bits of its element, sign-extended to a long.
 */
abstract class WindowOperations implements Window {
    private static final int KEPT_TRANSFERS = 8;

    final Context context;
    final Engine engine;
    final WindowRoutes routes;
    final Element element;
    final Epochs epochs;

    private final @Nullable DirectRoute[] direct;
    private final int elementBytes;
    private final int shift;
    private final ArgumentChecks checks;
    private final @Nullable ObservedOperations observed;

    /** Each thread uses the place that its id gives. Threads that share a place only make it allocate. */
    private final @Nullable Transfer[] transfers = new Transfer[KEPT_TRANSFERS];

    WindowOperations(WindowRoutes routes) {
        this.context = routes.context;
        this.engine = context.engine();
        this.routes = routes;
        this.element = routes.element;
        this.epochs = new Epochs(routes);
        this.direct = routes.direct;
        this.elementBytes = element.bytes();
        this.shift = element.shift();
        this.checks = new ArgumentChecks(context.rank(), element);
        Observer observer = context.observer();
        this.observed = observer == null ? null : new ObservedOperations(routes);
        if (observer != null) {
            observer.isWindowOf(elementBytes);
        }
    }

    /** Begins the description of a bulk operation, in this thread's own object. */
    final Transfer describe(OperationKind kind, int target, long index, Element run, Op op) {
        long thread = Thread.currentThread().threadId();
        int place = (int) thread & (KEPT_TRANSFERS - 1);
        Transfer transfer = transfers[place];
        if (transfer == null || transfer.thread != thread) {
            transfer = new Transfer(thread);
            transfers[place] = transfer;
        }
        return transfer.describe(kind, target, index, run, op);
    }

    final void putBits(int target, long index, Element type, long bits) {
        DirectRoute open = openTo(target, index, type);
        if (open != null) {
            open.put(index * Scalars.bytes(type), type, bits);
        } else {
            var _ = scalar(OperationKind.PUT, target, index, type, Op.REPLACE, bits, 0);
        }
    }

    final long getBits(int target, long index, Element type) {
        DirectRoute open = openTo(target, index, type);
        return open != null
                ? open.get(index * Scalars.bytes(type), type)
                : scalar(OperationKind.GET, target, index, type, Op.NO_OP, 0, 0);
    }

    final void accumulateBits(int target, long index, Element type, long bits, Op op) {
        DirectRoute open = openTo(target, index, type);
        if (open != null) {
            checks.operation(type, op);
            open.accumulate(index * Scalars.bytes(type), type, bits, op);
        } else {
            var _ = scalar(OperationKind.ACCUMULATE, target, index, type, op, bits, 0);
        }
    }

    final long getAndAccumulateBits(int target, long index, Element type, long bits, Op op) {
        DirectRoute open = openTo(target, index, type);
        if (open != null) {
            checks.operation(type, op);
            return open.getAndAccumulate(index * Scalars.bytes(type), type, bits, op);
        }
        return scalar(OperationKind.GET_AND_ACCUMULATE, target, index, type, op, bits, 0);
    }

    final long compareAndExchangeBits(int target, long index, Element type, long expected, long bits) {
        DirectRoute open = openTo(target, index, type);
        return open != null
                ? open.compareAndExchange(index * Scalars.bytes(type), type, expected, bits)
                : scalar(OperationKind.COMPARE_AND_EXCHANGE, target, index, type, Op.REPLACE, bits, expected);
    }

    /** Puts or gets a run of the window's elements, and returns true, if that is known to need only a copy. */
    final boolean copies(boolean puts, int target, long index, MemorySegment buffer) {
        DirectRoute known = directTo(target);
        long size = buffer.byteSize();
        return known != null
                && (size & (elementBytes - 1)) == 0
                && known.reaches(index, size >> shift)
                && known.copy(puts, index << shift, buffer, size);
    }

    /** Accumulates a short run of the window's elements, and returns true, if that is known to need no other check. */
    final boolean combines(int target, long index, MemorySegment source, @Nullable MemorySegment result, Op op) {
        DirectRoute known = directTo(target);
        long size = source.byteSize();
        if (known == null || !known.reaches(index, size >> shift)) {
            return false;
        }
        try {
            ShortAccumulates path = known.shortAccumulates();
            return path != null && path.trySegment(index << shift, op, source, result, size);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    /** Accumulates a whole array. */
    final void accumulateArray(int target, long index, Element type, Object array, int length, Op op) {
        DirectRoute known = directTo(target);
        if (known != null && type == element && known.reaches(index, length)) {
            try {
                ShortAccumulates path = known.shortAccumulates();
                if (path != null && path.tryArray(index << shift, op, array, (long) length << shift)) {
                    return;
                }
            } catch (Error e) {
                engine.fault = e;
                throw e;
            }
        }
        transfer(describe(OperationKind.ACCUMULATE, target, index, type, op).withArray(array, length));
    }

    /** Puts or gets a whole array. */
    final void transferArray(OperationKind kind, int target, long index, Element type, Object array, int length) {
        boolean puts = kind == OperationKind.PUT;
        DirectRoute open = openTo(target, index, type);
        if (open != null && open.reaches(index, length)) {
            open.copy(puts, index << shift, array, type.unaligned(), length);
        } else {
            transfer(describe(kind, target, index, type, puts ? Op.REPLACE : Op.NO_OP)
                    .withArray(array, length));
        }
    }

    final @Nullable Request transfer(Transfer transfer) {
        try {
            Route route = routes.to(transfer.target);
            checks.bulk(route, transfer);
            if (transfer.kind.isAtomic()
                    && transfer.hasSource()
                    && transfer.source.isSegment()
                    && transfer.source.type() == null
                    && transfer.element != Element.BYTE) {
                engine.kernels()
                        .checkArray(
                                context.rank(), "accumulate", transfer.source.memory(), transfer.element, transfer.op);
            }
            admit(route);
            return observed == null ? routes.transfer(route, transfer) : observed.transfer(route, transfer);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            transfer.clear();
        }
    }

    final Request begin(Transfer transfer) {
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
                routes.putSignal(route, put, signalOffset, signal, op);
            } else {
                observed.putSignal(route, put, signalOffset, signal, op);
            }
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            put.clear();
        }
    }

    @Override
    public long awaitLong(long index, LongPredicate done) {
        Route own = routes.to(context.rank());
        long offset = checks.scalar(OperationKind.GET, own, index, Element.LONG);
        try (ObservedCall call = context.observe(CallType.AWAIT_SIGNAL, "awaitLong", EVERYONE)) {
            // The wait gives up once all other ranks have closed, so this rank's own writes must have landed by then.
            own.flush();
            long value = new SignalWait(routes, routes.exposure, routes.stripes, index)
                    .await(Objects.requireNonNull(done, "done"));
            call.saw(offset);
            return value;
        }
    }

    final @Nullable DirectRoute directTo(int target) {
        return target >= 0 && target < direct.length ? direct[target] : null;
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
}
