package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Request;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.trace.Trace;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Runs a communicator's collectives, one after another. A call whose arguments are refused still takes its number. If
 * every rank made the mistake they all go on; if not, the others find out.
 *
 * <p>An {@link Error} anywhere in a collective fails the job, since the caller could not tell whether to call it again.
 */
public final class CollectiveCalls {
    /** How many collectives go through the transport, before mapping a block for later ones is worth its cost. */
    private static final int CALLS_BEFORE_SHARING = 16;

    /** The same for large allReduces, which have a block of their own. */
    private static final int REDUCTIONS_BEFORE_SHARING = 4;

    final StepExecutor executor;
    final Schedules schedules;

    private final Context context;
    private final Engine engine;
    private final CallSequence sequence;

    private final long[] scalar = new long[1];

    /** The low bytes of {@link #scalar}, by an element's {@link Element#shift}. */
    private final MemorySegment[] scalars = new MemorySegment[4];

    private @Nullable SharedBarrier shared;
    private @Nullable AsyncCollectives async;
    private long callsBeforeSharing = CALLS_BEFORE_SHARING;
    private long reductionsBeforeSharing = REDUCTIONS_BEFORE_SHARING;

    public CollectiveCalls(Context context) {
        this.context = context;
        this.engine = context.engine();
        this.sequence = new CallSequence(context);
        this.executor = new StepExecutor(context, sequence);
        this.schedules = new Schedules(context, executor.steps);
        boolean lowFirst = ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);
        for (int shift = 0; shift < scalars.length; shift++) {
            scalars[shift] =
                    MemorySegment.ofArray(scalar).asSlice(lowFirst ? 0 : Long.BYTES - (1L << shift), 1L << shift);
        }
    }

    public Context context() {
        return context;
    }

    CallSequence sequence() {
        return sequence;
    }

    /** Ends the open {@code Async} collectives, and returns how many collectives have finished. It needs the lock. */
    public long close() {
        if (async != null) {
            async.close();
        }
        return sequence.finished();
    }

    /** Replaces each value by its least over all ranks, as a part of the call {@code whole}. */
    public void minimise(CollectiveKind whole, long[] values) {
        MemorySegment all = MemorySegment.ofArray(values);
        run(new Collective(CollectiveKind.ALL_REDUCE, all, all)
                .reducing(ValueLayout.JAVA_LONG, Op.MIN)
                .partOf(whole));
    }

    /** Gathers parts of these sizes, or equal ones, as a part of the call {@code whole}. */
    public void allGather(CollectiveKind whole, MemorySegment mine, MemorySegment all, long @Nullable [] sizes) {
        run(new Collective(CollectiveKind.ALL_GATHER, mine, all)
                .cutBy(null, sizes)
                .partOf(whole));
    }

    void barrier() {
        var _ = runShort(CollectiveKind.BARRIER, CollectiveKind.BARRIER.signature(), null, Op.OR, 0);
    }

    /** Combines one element from each rank, without allocating. */
    long allReduce(Element element, long bits, Op op) {
        if (!Collective.isReducing(element, op)) {
            run(new Collective(CollectiveKind.ALL_REDUCE, Steps.NOTHING, Steps.NOTHING).reducing(element.layout(), op));
        }
        long signature = CollectiveKind.ALL_REDUCE.signature() | CollectiveKind.reducing(element, op);
        return runShort(CollectiveKind.ALL_REDUCE, signature, element, op, bits);
    }

    void run(Collective call) {
        try (ObservedCall observed = context.observe(call.kind.type, call.kind.label, call.root)) {
            try {
                call.check(context);
            } catch (RuntimeException refused) {
                call.refuse();
                var _ = execute(call.signature, 0, call, null, call.op, 0);
                throw refused;
            }
            if (context.observer() != null) {
                observed.uses(Buffer.of(call.source), false);
                observed.uses(Buffer.of(call.result), true);
            }
            if (call.kind == CollectiveKind.ALL_REDUCE && call.reducer == null && call.size == call.elementBytes) {
                // Another rank may have given the same element as a scalar.
                long bits = allReduce(call.element, Scalars.load(call.element, call.source, 0), call.op);
                Scalars.store(call.element, call.result, 0, bits);
            } else {
                var _ = execute(call.signature, call.size, call, null, call.op, 0);
            }
            observed.succeeded();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    Request start(Collective call) {
        try (ObservedCall observed = context.observe(call.kind.type, call.kind.asyncLabel, call.root)) {
            call.signature |= CollectiveKind.ASYNC;
            try {
                call.check(context);
            } catch (RuntimeException refused) {
                call.refuse();
                var _ = enqueue(call);
                throw refused;
            }
            if (context.observer() != null) {
                boolean inPlace = call.source.equals(call.result);
                call.result = observed.borrows(Buffer.of(call.result), true).memory();
                call.source = inPlace
                        ? call.result.asSlice(0, call.source.byteSize())
                        : observed.borrows(Buffer.of(call.source), false).memory();
            }
            return observed.started(enqueue(call));
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    private Request enqueue(Collective call) {
        engine.lock();
        try {
            if (async == null) {
                async = new AsyncCollectives(this);
            }
            return async.start(call);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    /** The short path, for a reduction of one element, or for a barrier if there is no element. */
    private long runShort(CollectiveKind kind, long signature, @Nullable Element element, Op op, long bits) {
        try (ObservedCall observed = context.observe(kind.type, kind.label, Observer.EVERYONE)) {
            long result = execute(signature, element == null ? 0 : element.bytes(), null, element, op, bits);
            observed.succeeded();
            return result;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    /** Takes the next number, and runs the steps of the call, or if there is none, the short path. */
    private long execute(
            long signature, long size, @Nullable Collective call, @Nullable Element element, Op op, long bits) {
        Trace.Call event = Trace.begin(Trace.Kind.COLLECTIVE);
        long result = 0;
        engine.lock();
        try {
            if (async != null) {
                context.await(async, 0);
            }
            sequence.begin(signature, size);
            try {
                if (call != null) {
                    schedules.plan(call);
                    executor.run();
                } else if (shared != null) {
                    result = shared.allReduce(element, op, bits);
                } else if (element != null) {
                    result = allReduceByMessages(element, op, bits);
                } else {
                    schedules.barrier();
                    executor.run();
                }
                if (shared == null && (call == null || (call.accepted && call.isWhole()))) {
                    countCall(call == null ? CallType.ALL_TO_ALL : call.kind.type);
                }
                if (call != null && call.accepted && schedules.suitsSharing(call) && --reductionsBeforeSharing == 0) {
                    shareReductions();
                }
            } catch (RuntimeException e) {
                abandon(e);
                throw e;
            } finally {
                sequence.end();
            }
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            try {
                engine.unlock();
            } catch (Error _) {
                engine.held = 0;
            }
        }
        if (event != null) {
            Trace.end(event, engine.name(), engine.rank(), CollectiveKind.of(signature).label, Trace.EVERYONE);
        }
        return result;
    }

    /**
     * Counts a call, and after enough of them maps a block for the shared barrier and the rings. Mapping makes all ranks
     * wait for one another, so it follows only a call that does so anyway.
     */
    private void countCall(CallType type) {
        if (--callsBeforeSharing > 0 || type != CallType.ALL_TO_ALL) {
            return;
        }
        callsBeforeSharing = Long.MAX_VALUE;
        long rings = context.size() == 1 ? 0 : SlotRing.bytes(context.size());
        MemorySegment block = CollectiveMemory.map(this, rings + SharedBarrier.bytes(context.size()));
        if (block != null) {
            shared = new SharedBarrier(context, sequence, block.asSlice(rings));
            if (rings > 0) {
                executor.useRings(block);
            }
        }
    }

    private void shareReductions() {
        MemorySegment block = CollectiveMemory.map(this, SharedReduction.bytes(context.size()));
        if (block != null) {
            schedules.useForReductions(block);
        }
    }

    long allReduceByMessages(Element element, Op op, long bits) {
        MemorySegment value = scalars[element.shift()];
        scalar[0] = bits;
        executor.steps.element = element;
        executor.steps.op = op;
        schedules.allReduce(value, value);
        executor.run();
        int unused = Long.SIZE - Byte.SIZE * element.bytes();
        return scalar[0] << unused >> unused;
    }

    /** Gives up a collective that has thrown, and tells the other ranks, which would wait for this one. */
    void abandon(RuntimeException e) {
        executor.clear();
        // All ranks hear of a failed or closed rank anyway, and should name it.
        if (!(e instanceof RankFailedException) && !context.closing().isClosed()) {
            sequence.breakGroup(context.name(context.rank()) + " failed in " + sequence + ": " + e);
        }
    }
}
