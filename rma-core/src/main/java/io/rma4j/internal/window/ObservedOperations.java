package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.observer.AccessType;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.Footprint;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Transfer;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Issues a window's operations, which have passed their checks, while reporting them to an {@link Observer}. */
final class ObservedOperations {
    private final WindowRoutes routes;
    private final Context context;

    ObservedOperations(WindowRoutes routes) {
        this.routes = routes;
        this.context = routes.context;
    }

    long scalar(Route route, OperationKind kind, long offset, Element type, Op op, long bits, long expected) {
        boolean exchanges = kind == OperationKind.COMPARE_AND_EXCHANGE;
        CallType callType = op == Op.NO_OP || exchanges ? CallType.POLL : CallType.OTHER;
        try (ObservedCall call = context.observe(callType, name(kind), route.rank)) {
            report(call, kind, op, new Footprint(offset, null, type.bytes()));
            if (!kind.fetches() && call.holdsWrite(type.bytes())) {
                hold(call, route, type.bytes(), () -> route.scalar(kind, offset, type, op, bits, expected));
                return 0;
            }
            long old = route.scalar(kind, offset, type, op, bits, expected);
            if (exchanges && old == expected) {
                call.madeProgress();
            }
            return old;
        }
    }

    /** Returns a request if, and only if, the transfer is async. */
    @Nullable
    Request transfer(Route route, Transfer transfer) {
        CallType type = transfer.writes() || transfer.async ? CallType.OTHER : CallType.POLL;
        try (ObservedCall call =
                context.observe(type, name(transfer.kind) + (transfer.async ? "Async" : ""), route.rank)) {
            if (transfer.hasSource()) {
                reportBuffer(call, transfer.source, false, transfer.async);
            }
            if (transfer.kind.fetches()) {
                reportBuffer(call, transfer.result, true, transfer.async);
            }
            if (transfer.kind == OperationKind.COMPARE_AND_EXCHANGE) {
                reportBuffer(call, transfer.expected, false, transfer.async);
            }
            if (transfer.indices == null) {
                report(call, transfer.kind, transfer.op, footprint(transfer));
            } else {
                for (long index : transfer.indices) {
                    int bytes = transfer.element.bytes();
                    report(call, transfer.kind, transfer.op, new Footprint(index * bytes, null, bytes));
                }
            }
            Request unfinished = null;
            if (!transfer.kind.fetches() && call.holdsWrite(transfer.size)) {
                Transfer copy = copyWithData(transfer);
                hold(call, route, transfer.size, () -> routes.transfer(route, copy));
            } else {
                unfinished = routes.transfer(route, transfer);
            }
            if (!transfer.async) {
                return call.returning(unfinished);
            }
            return call.started(unfinished != null ? unfinished : Completion.done(context.engine()));
        }
    }

    void putSignal(Route route, Transfer put, long signalOffset, long signal, Op op) {
        try (ObservedCall call = context.observe(CallType.OTHER, "putSignal", route.rank)) {
            reportBuffer(call, put.source, false, false);
            call.accesses(AccessType.SIGNALLED_PUT, footprint(put));
            call.accesses(AccessType.SIGNAL, new Footprint(signalOffset, null, Long.BYTES));
            if (call.holdsWrite(put.size)) {
                Transfer copy = copyWithData(put);
                hold(call, route, put.size, () -> routes.putSignal(route, copy, signalOffset, signal, op));
            } else {
                routes.putSignal(route, put, signalOffset, signal, op);
            }
        }
    }

    private void hold(ObservedCall call, Route route, long bytes, Runnable write) {
        // A dynamic window reports a refused write when its epoch ends, so the write cannot be later than that.
        boolean dynamic = routes.memory.data(context.rank()) == null;
        call.hold(bytes, write, dynamic ? null : route::flush);
    }

    /** Returns the same write as a blocking one, from a packed copy of its source. */
    private static Transfer copyWithData(Transfer write) {
        MemorySegment data = MemorySegment.ofArray(new long[(int) Math.ceilDiv(write.size, Long.BYTES)])
                .asSlice(0, write.size);
        Transfer copy = new Transfer(write.thread);
        copy.copy(write);
        copy.async = false;
        copy.indices = write.indices == null ? null : write.indices.clone();
        copy.source.read(data, 0, write.size);
        return copy.from(data);
    }

    private static void reportBuffer(ObservedCall call, Span span, boolean written, boolean borrowed) {
        Buffer buffer = new Buffer(span.memory(), span.type());
        if (borrowed) {
            span.reset(call.borrows(buffer, written).memory(), 0, buffer.type());
        } else {
            call.uses(buffer, written);
        }
    }

    private static Footprint footprint(Transfer transfer) {
        return new Footprint(transfer.offset, transfer.targetType, transfer.size);
    }

    private static void report(ObservedCall call, OperationKind kind, Op op, Footprint footprint) {
        AccessType type = switch (kind) {
            case PUT -> AccessType.PUT;
            case GET -> AccessType.GET;
            case ACCUMULATE -> op == Op.NO_OP ? null : AccessType.ACCUMULATE;
            case GET_AND_ACCUMULATE -> op == Op.NO_OP ? AccessType.ATOMIC_GET : AccessType.GET_AND_ACCUMULATE;
            case COMPARE_AND_EXCHANGE -> AccessType.COMPARE_AND_EXCHANGE;
        };
        if (type != null) {
            call.accesses(type, footprint);
        }
    }

    private static String name(OperationKind kind) {
        return switch (kind) {
            case PUT -> "put";
            case GET -> "get";
            case ACCUMULATE -> "accumulate";
            case GET_AND_ACCUMULATE -> "getAndAccumulate";
            case COMPARE_AND_EXCHANGE -> "compareAndExchange";
        };
    }
}
