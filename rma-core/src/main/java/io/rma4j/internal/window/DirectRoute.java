package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The route to memory that is mapped here: loads and stores, with no message and no progress lock. */
final class DirectRoute extends Route {
    private final Context context;
    private final MemorySegment memory;
    private final Stripes stripes;
    private final StripeWait stripeWait;

    DirectRoute(Context context, int rank, WindowMemory mapped, @Nullable Route earlier) {
        super(rank, mapped.data(mapped.seatOf(rank)).byteSize(), mapped, earlier);
        this.context = context;
        this.memory = mapped.data(seat);
        this.stripes = mapped.header(seat).stripes;
        this.stripeWait = new StripeWait(context, rank, stripes);
    }

    MemorySegment memory() {
        return memory;
    }

    @Override
    void put(long offset, Element element, long bits) {
        // Keeps this thread's writes in the order issued. On x86 it only restrains the compiler.
        VarHandle.releaseFence();
        Scalars.store(element, memory, offset, bits);
    }

    @Override
    long get(long offset, Element element) {
        long bits = Scalars.load(element, memory, offset);
        VarHandle.acquireFence();
        return bits;
    }

    @Override
    void accumulate(long offset, Element element, long bits, Op op) {
        var _ = getAndAccumulate(offset, element, bits, op);
    }

    @Override
    long getAndAccumulate(long offset, Element element, long bits, Op op) {
        lock(offset);
        try {
            return Scalars.accumulate(element, memory, offset, bits, op);
        } finally {
            stripes.unlock(offset);
        }
    }

    @Override
    long compareAndExchange(long offset, Element element, long expected, long bits) {
        lock(offset);
        try {
            return Scalars.compareAndExchange(element, memory, offset, expected, bits);
        } finally {
            stripes.unlock(offset);
        }
    }

    @Override
    void put(long offset, MemorySegment source) {
        VarHandle.releaseFence();
        MemorySegment.copy(source, 0, memory, offset, source.byteSize());
    }

    @Override
    void get(long offset, MemorySegment destination) {
        MemorySegment.copy(memory, offset, destination, 0, destination.byteSize());
        VarHandle.acquireFence();
    }

    @Override
    void putSignal(long offset, MemorySegment source, long signalOffset, long signal, Op op) {
        put(offset, source);
        // The stripe orders the data before the signal, for a waiter that reads the signal under it.
        var _ = getAndAccumulate(signalOffset, Element.LONG, signal, op);
    }

    @Override
    void perform(Plan plan) {
        Span target = Span.of(memory, plan.offset(), plan.type());
        VarHandle.releaseFence();
        switch (plan.access()) {
            case PUT -> Span.of(plan.source()).copyTo(target, plan.size());
            case GET -> target.copyTo(Span.of(plan.result()), plan.size());
            case ACCUMULATE, GET_AND_ACCUMULATE -> accumulate(plan, target);
        }
        VarHandle.acquireFence();
    }

    @Override
    Request begin(Plan plan) {
        perform(plan);
        return Completion.done(context.engine());
    }

    @Override
    void flush() {
        VarHandle.fullFence();
    }

    @Override
    void reportRefusal() {}

    private void accumulate(Plan plan, Span target) {
        Span source = Span.of(plan.source());
        Span result = Span.of(plan.result());
        boolean fetches = plan.access().fetches();
        boolean overlap =
                fetches && source.memory().asOverlappingSlice(result.memory()).isPresent();
        if (source.isContiguous() && result.isContiguous() && !overlap) {
            MemorySegment old = fetches ? result.memory() : null;
            combine(plan, target, source.memory(), source.offset(), old, result.offset(), plan.size());
            return;
        }
        MemorySegment values = Span.stage(plan.size());
        MemorySegment old = fetches ? Span.stage(plan.size()) : null;
        for (long left = plan.size(); left > 0; ) {
            long bytes = left <= values.byteSize() ? left : target.wholeElements(values.byteSize());
            if (plan.op() != Op.NO_OP) {
                source.read(values, 0, bytes);
            }
            combine(plan, target, values, 0, old, 0, bytes);
            if (old != null) {
                result.write(old, 0, bytes);
            }
            left -= bytes;
        }
    }

    private void combine(
            Plan plan,
            Span target,
            MemorySegment values,
            long at,
            @Nullable MemorySegment old,
            long oldAt,
            long bytes) {
        long done = 0;
        while (true) {
            done += stripes.tryAccumulate(
                    target, plan.element(), plan.op(), values, at + done, old, oldAt + done, bytes - done);
            if (done == bytes) {
                return;
            }
            stripeWait.untilFree(target.offset());
        }
    }

    private void lock(long offset) {
        while (!stripes.tryLock(offset)) {
            stripeWait.untilFree(offset);
        }
    }
}
