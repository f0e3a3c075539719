package io.rma4j.internal.window.direct;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Kernels;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.internal.window.route.Transfer;
import io.rma4j.internal.window.wire.ScalarRecord;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The route to memory that is mapped here: loads and stores, with no message and no progress lock. */
public final class DirectRoute extends Route {
    /** Memory up to this size stays in a cache, so deferring accumulates would only cost. */
    private static final long CACHED_BYTES = 1 << 20;

    private static final long PAGE = 4096;
    private static final int SCATTERED_ENOUGH = 8;

    private final Context context;
    private final MemorySegment memory;
    private final Stripes stripes;
    private final MemorySegment locks;
    private final StripeWait stripeWait;
    private final long length;
    private final long far;
    private volatile @Nullable DeferredAccumulates deferred;

    // What the checks found for the present epoch. No thread may operate while another ends it, so they are plain.
    private long reach;
    private boolean locked;

    // How many accumulates in a row were each on another page. It only guides a choice, so races are harmless.
    private int scattered;
    private long lastAccumulated;

    public DirectRoute(Routes routes, int rank, Synchroniser synchroniser, MemorySegment memory, Stripes stripes) {
        super(routes, rank, synchroniser);
        this.context = routes.context;
        this.memory = memory;
        this.stripes = stripes;
        this.locks = stripes.memory();
        this.length = bytes >> routes.element.shift();
        // A simulated rank has no cache to miss, and no thread that would apply deferred accumulates.
        this.far = bytes > CACHED_BYTES && context.engine().platform().keepsWatch() ? PAGE : Long.MAX_VALUE;
        this.stripeWait = new StripeWait(context, rank, stripes);
    }

    @Override
    public MemorySegment mapped() {
        return memory;
    }

    /** Returns true only if an epoch has admitted operations, and the window has an element at this index. */
    public boolean reaches(long index) {
        return Long.compareUnsigned(index, reach) < 0;
    }

    /** Returns true only if this rank holds the lock. */
    public boolean isLocked() {
        return locked;
    }

    @Override
    public void beginAccess(boolean holdsLock) {
        if (reach != length || (holdsLock && !locked)) {
            reach = length;
            locked |= holdsLock;
        }
    }

    @Override
    public void endAccess() {
        reach = 0;
        locked = false;
    }

    @Override
    public long scalar(OperationKind kind, long offset, Element element, Op op, long bits, long expected) {
        if (kind == OperationKind.PUT) {
            put(offset, element, bits);
        } else if (kind == OperationKind.ACCUMULATE) {
            accumulate(offset, element, bits, op);
        } else if (kind == OperationKind.GET) {
            return get(offset, element);
        } else {
            return kind == OperationKind.GET_AND_ACCUMULATE
                    ? getAndAccumulate(offset, element, bits, op)
                    : compareAndExchange(offset, element, expected, bits);
        }
        return 0;
    }

    public void put(long offset, Element element, long bits) {
        applyDeferred();
        // Keeps this thread's writes in the order issued. On x86 it only restrains the compiler.
        VarHandle.releaseFence();
        store(offset, element, bits);
    }

    public long get(long offset, Element element) {
        applyDeferred();
        long bits = load(offset, element);
        VarHandle.acquireFence();
        return bits;
    }

    public void accumulate(long offset, Element element, long bits, Op op) {
        boolean mayWait = Scalars.isWide(element) && op != Op.NO_OP;
        if (scattered >= SCATTERED_ENOUGH && mayWait) {
            deferred().add(ScalarRecord.word(offset, element, op), bits);
            return;
        }
        int streak = Math.min(scattered, SCATTERED_ENOUGH);
        var _ = getAndAccumulate(offset, element, bits, op);
        if ((offset ^ lastAccumulated) >= far) {
            scattered = streak + 1;
            lastAccumulated = offset;
        }
    }

    // The compiler checks a segment once for a load and a store, but only if one method makes both through one
    // variable.
    public long getAndAccumulate(long offset, Element element, long bits, Op op) {
        MemorySegment held = lock(offset);
        try {
            MemorySegment data = memory;
            if (Scalars.isWide(element) && op != Op.NO_OP) {
                long old = data.get(JAVA_LONG_UNALIGNED, offset);
                data.set(JAVA_LONG_UNALIGNED, offset, Scalars.combine(element, op, old, bits));
                return old;
            }
            long old = load(offset, element);
            if (op != Op.NO_OP) {
                store(offset, element, Scalars.combine(element, op, old, bits));
            }
            return old;
        } finally {
            Stripes.unlock(held, offset);
        }
    }

    public long compareAndExchange(long offset, Element element, long expected, long bits) {
        MemorySegment held = lock(offset);
        try {
            MemorySegment data = memory;
            boolean wide = Scalars.isWide(element);
            long old = wide ? data.get(JAVA_LONG_UNALIGNED, offset) : Scalars.load(element, data, offset);
            if (old == expected && wide) {
                data.set(JAVA_LONG_UNALIGNED, offset, bits);
            } else if (old == expected) {
                Scalars.store(element, data, offset, bits);
            }
            return old;
        } finally {
            Stripes.unlock(held, offset);
        }
    }

    @Override
    public void putSignal(Transfer put, long signalOffset, long signal, Op op) {
        var _ = transfer(put);
        // The stripe orders the data before the signal, for a waiter that reads the signal under it.
        var _ = getAndAccumulate(signalOffset, Element.LONG, signal, op);
    }

    @Override
    public @Nullable Request transfer(Transfer transfer) {
        Span place = transfer.place.reset(memory, transfer.offset, transfer.targetType);
        Kernels kernels = context.engine().kernels();
        applyDeferred();
        VarHandle.releaseFence();
        if (transfer.kind == OperationKind.PUT) {
            kernels.copy(transfer.source, place, transfer.size);
        } else if (transfer.kind == OperationKind.GET) {
            kernels.copy(place, transfer.result, transfer.size);
        } else {
            Span result = transfer.kind.fetches() ? transfer.result : null;
            kernels.accumulate(
                    stripes, stripeWait, place, transfer.element, transfer.op, transfer.source, result, transfer.size);
        }
        VarHandle.acquireFence();
        return null;
    }

    @Override
    public void flush() {
        applyDeferred();
    }

    @Override
    public void applyDeferred() {
        DeferredAccumulates known = deferred;
        if (known != null) {
            known.apply();
            if (scattered != 0) {
                scattered = 0;
            }
        }
    }

    // Not left to Scalars: the compiler profiles each call site, and these see only one kind of segment.
    private long load(long offset, Element element) {
        return Scalars.isWide(element)
                ? memory.get(JAVA_LONG_UNALIGNED, offset)
                : Scalars.load(element, memory, offset);
    }

    private void store(long offset, Element element, long bits) {
        if (Scalars.isWide(element)) {
            memory.set(JAVA_LONG_UNALIGNED, offset, bits);
        } else {
            Scalars.store(element, memory, offset, bits);
        }
    }

    private DeferredAccumulates deferred() {
        DeferredAccumulates known = deferred;
        return known != null ? known : makeDeferred();
    }

    private synchronized DeferredAccumulates makeDeferred() {
        if (deferred == null) {
            deferred = new DeferredAccumulates(context, memory, stripes, stripeWait);
        }
        return deferred;
    }

    private MemorySegment lock(long offset) {
        applyDeferred();
        MemorySegment words = locks;
        while (!Stripes.tryLock(words, offset)) {
            stripeWait.accept(offset);
        }
        return words;
    }
}
