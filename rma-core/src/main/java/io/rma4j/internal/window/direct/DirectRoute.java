package io.rma4j.internal.window.direct;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.memory.Copies;
import io.rma4j.internal.memory.ElementMemory;
import io.rma4j.internal.memory.ShortAccumulates;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.route.ElementBatch;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.internal.window.route.Transfer;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/** The route to memory that is mapped here: loads and stores, with no message and no progress lock. */
public final class DirectRoute extends Route {
    /** Memory up to this size stays in a cache, so deferring accumulates would only cost. */
    private static final long CACHED_BYTES = 1 << 20;

    /** Puts through longer blocks than this share few cache lines with other data, and are not deferred. */
    private static final int LONGEST_DEFERRED_BLOCK = 64;

    private static final long PAGE = 4096;
    private static final int SCATTERED_ENOUGH = 8;

    private final Context context;
    private final Engine engine;
    private final MemorySegment memory;
    private final ElementMemory elements;
    private final Element windowElement;
    private final Stripes stripes;
    private final ByteBuffer stripeWords;
    private final LongBuffer stripeLongs;
    private final @Nullable LongBuffer buffer;
    private final StripeWait stripeWait;
    private final long length;
    private final long far;
    private final boolean defersPuts;
    private volatile @Nullable DeferredWrites deferred;

    /** Threads may race to make it. */
    private volatile @Nullable ShortAccumulates shortAccumulates;

    // What the checks found for the present epoch. No thread may operate while another ends it, so they are plain.
    private long reach;
    private boolean locked;

    // How many accumulates in a row were each on another page. It only guides a choice, so races are harmless.
    private int scattered;
    private long lastAccumulated;

    public DirectRoute(Routes routes, int rank, Synchroniser synchroniser, MemorySegment memory, Stripes stripes) {
        super(routes, rank, synchroniser);
        this.context = routes.context;
        this.engine = context.engine();
        this.memory = memory;
        this.elements = new ElementMemory(memory);
        this.windowElement = routes.element;
        this.stripes = stripes;
        this.stripeWords = stripes.words();
        this.stripeLongs = stripes.longs();
        this.buffer = elements.view();
        this.length = bytes >> routes.element.shift();
        // A simulated rank has no cache to miss, and no thread that would apply deferred writes.
        this.far = bytes > CACHED_BYTES && engine.platform().keepsWatch() ? PAGE : Long.MAX_VALUE;
        this.defersPuts = rank != context.rank() && engine.platform().keepsWatch();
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

    /** Returns true only if an epoch has admitted operations, and the window has {@code count} elements from an index. */
    public boolean reaches(long index, long count) {
        return reaches(index) && count <= reach - index;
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
        elements.store(buffer, element, offset, bits);
    }

    public long get(long offset, Element element) {
        applyDeferred();
        long bits = elements.load(buffer, element, offset);
        VarHandle.acquireFence();
        return bits;
    }

    /** Copies a whole buffer to or from the window. If the JDK refuses the buffer, it returns false and does nothing. */
    public boolean copy(boolean puts, long offset, MemorySegment buffer, long size) {
        applyDeferred();
        VarHandle.releaseFence();
        try {
            Copies.bulk(puts ? buffer : memory, puts ? 0 : offset, puts ? memory : buffer, puts ? offset : 0, size);
        } catch (RuntimeException refused) {
            return false;
        }
        VarHandle.acquireFence();
        return true;
    }

    /** Copies a whole array to or from the window. */
    public void copy(boolean puts, long offset, Object array, ValueLayout layout, int count) {
        applyDeferred();
        VarHandle.releaseFence();
        if (puts) {
            MemorySegment.copy(array, 0, memory, layout, offset, count);
        } else {
            MemorySegment.copy(memory, layout, offset, array, 0, count);
        }
        VarHandle.acquireFence();
    }

    /** Applies what is deferred, and returns the short path for accumulates of runs, if the memory suits it. */
    public @Nullable ShortAccumulates shortAccumulates() {
        applyDeferred();
        ShortAccumulates known = shortAccumulates;
        ByteBuffer view = elements.buffer();
        if (known == null && view != null) {
            known = new ShortAccumulates(engine.kernels(), memory, view, stripes, windowElement);
            shortAccumulates = known;
        }
        return known;
    }

    public void accumulate(long offset, Element element, long bits, Op op) {
        if (scattered >= SCATTERED_ENOUGH) {
            deferred().addAccumulate(ElementBatch.word(offset, element, op), bits);
            return;
        }
        int streak = Math.min(scattered, SCATTERED_ENOUGH);
        var _ = getAndAccumulate(offset, element, bits, op);
        if ((offset ^ lastAccumulated) >= far) {
            scattered = streak + 1;
            lastAccumulated = offset;
        }
    }

    public long getAndAccumulate(long offset, Element element, long bits, Op op) {
        // No load begins until an atomic instruction has ended, so what is needed afterwards is loaded first.
        LongBuffer locks = stripeLongs;
        LongBuffer view = buffer;
        try {
            lock(offset);
            try {
                return elements.combine(view, element, offset, bits, op);
            } finally {
                Stripes.unlock(locks, offset);
            }
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    public long compareAndExchange(long offset, Element element, long expected, long bits) {
        LongBuffer locks = stripeLongs;
        LongBuffer view = buffer;
        try {
            lock(offset);
            try {
                return elements.exchange(view, element, offset, expected, bits);
            } finally {
                Stripes.unlock(locks, offset);
            }
        } catch (Error e) {
            engine.fault = e;
            throw e;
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
        // Between two types of short blocks the data is packed in any case, so deferring it costs no copy.
        if (transfer.kind == OperationKind.PUT
                && transfer.targetType != null
                && !transfer.source.isContiguous()
                && transfer.size <= PackedPuts.BYTES
                && transfer.targetType.hasBlocksBelow(LONGEST_DEFERRED_BLOCK + 1)
                && defersPuts
                && deferred().tryAddPut(transfer)) {
            return null;
        }
        applyDeferred();
        VarHandle.releaseFence();
        if (transfer.indices != null) {
            scatter(transfer, transfer.indices);
            return null;
        }
        Span place = transfer.place.reset(memory, transfer.offset, transfer.targetType);
        if (transfer.kind == OperationKind.PUT) {
            engine.kernels().copy(transfer.source, place, transfer.size);
        } else if (transfer.kind == OperationKind.GET) {
            engine.kernels().copy(place, transfer.result, transfer.size);
        } else {
            Span result = transfer.kind.fetches() ? transfer.result : null;
            engine.kernels()
                    .accumulate(
                            stripes,
                            stripeWait,
                            place,
                            transfer.element,
                            transfer.op,
                            transfer.source,
                            result,
                            transfer.size);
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
        DeferredWrites known = deferred;
        if (known != null) {
            known.apply();
        }
        if (scattered != 0) {
            scattered = 0;
        }
    }

    private void scatter(Transfer transfer, long[] indices) {
        ElementBatch batch = transfer.batch();
        for (int first = 0, count; first < indices.length; first += count) {
            count = Math.min(ElementBatch.CAPACITY, indices.length - first);
            batch.reserve(count);
            batch.setWords(indices, first, count, transfer.element, transfer.op);
            if (transfer.hasSource()) {
                batch.unpack(transfer.source, transfer.element, batch.values, count);
            }
            if (transfer.kind == OperationKind.COMPARE_AND_EXCHANGE) {
                batch.unpack(transfer.expected, transfer.element, batch.expected, count);
            }
            for (int done = 0; (done = batch.tryApply(transfer.kind, elements, 0, stripes, done, count)) < count; ) {
                stripeWait.accept(ElementBatch.offset(batch.words[done]));
            }
            if (transfer.kind.fetches()) {
                batch.pack(transfer.result, transfer.element, count);
            }
        }
    }

    private DeferredWrites deferred() {
        DeferredWrites known = deferred;
        return known != null ? known : makeDeferred();
    }

    private synchronized DeferredWrites makeDeferred() {
        if (deferred == null) {
            deferred = new DeferredWrites(context, memory, elements, stripes, stripeWait);
        }
        return deferred;
    }

    private void lock(long offset) {
        applyDeferred();
        while (!Stripes.tryLock(stripeWords, offset)) {
            stripeWait.accept(offset);
        }
    }
}
