package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Kernels;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The route to memory that is mapped here: loads and stores, with no message and no progress lock. */
final class DirectRoute extends Route {
    /** Memory up to this size stays in a cache, so a backlog would only cost. */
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
    private volatile @Nullable Backlog backlog;

    // What the checks found for the present epoch. No thread may operate while another ends it, so they are plain.
    private long reach;
    private boolean locked;

    // How many accumulates in a row were each on another page. It only guides a choice, so races are harmless.
    private int scattered;
    private long lastAccumulated;

    DirectRoute(Context context, int rank, WindowMemory mapped, Element element, @Nullable Route earlier) {
        super(rank, mapped.data(mapped.seatOf(rank)).byteSize(), mapped, earlier);
        this.context = context;
        this.memory = mapped.data(mapped.seatOf(rank));
        this.stripes = mapped.header(mapped.seatOf(rank)).stripes;
        this.locks = stripes.memory();
        this.length = bytes >> element.shift();
        this.stripeWait = new StripeWait(context, rank, stripes);
        // A simulated rank has no cache to miss, and no thread to apply a backlog by and by.
        this.far = bytes > CACHED_BYTES && context.engine().platform().keepsWatch() ? PAGE : Long.MAX_VALUE;
    }

    MemorySegment memory() {
        return memory;
    }

    /** Returns true only if the route is open, and the window has an element at this index. */
    boolean reaches(long index) {
        return Long.compareUnsigned(index, reach) < 0;
    }

    /** Returns true only if this rank holds the lock. */
    boolean isOpenLocked() {
        return locked;
    }

    @Override
    void open() {
        if (reach != length) {
            reach = length;
        }
    }

    @Override
    void openLocked() {
        reach = length;
        locked = true;
    }

    @Override
    void shut() {
        reach = 0;
        locked = false;
    }

    @Override
    void put(long offset, Element element, long bits) {
        settle();
        // Keeps this thread's writes in the order issued. On x86 it only restrains the compiler.
        VarHandle.releaseFence();
        store(offset, element, bits);
    }

    @Override
    long get(long offset, Element element) {
        settle();
        long bits = load(offset, element);
        VarHandle.acquireFence();
        return bits;
    }

    @Override
    void accumulate(long offset, Element element, long bits, Op op) {
        boolean mayWait = Scalars.isWide(element) && op != Op.NO_OP;
        if (scattered >= SCATTERED_ENOUGH && mayWait) {
            backlog().add(ScalarMessages.word(offset, element, op), bits);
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
    @Override
    long getAndAccumulate(long offset, Element element, long bits, Op op) {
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

    @Override
    long compareAndExchange(long offset, Element element, long expected, long bits) {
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
    void put(long offset, MemorySegment source) {
        settle();
        VarHandle.releaseFence();
        MemorySegment.copy(source, 0, memory, offset, source.byteSize());
    }

    @Override
    void get(long offset, MemorySegment destination) {
        settle();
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
        Kernels kernels = context.engine().kernels();
        settle();
        VarHandle.releaseFence();
        switch (plan.access()) {
            case PUT -> kernels.copy(Span.of(plan.source()), target, plan.size());
            case GET -> kernels.copy(target, Span.of(plan.result()), plan.size());
            case ACCUMULATE, GET_AND_ACCUMULATE ->
                kernels.accumulate(
                        stripes,
                        stripeWait::untilFree,
                        target,
                        plan.element(),
                        plan.op(),
                        Span.of(plan.source()),
                        plan.access().fetches() ? Span.of(plan.result()) : null,
                        plan.size());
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
        settle();
        VarHandle.fullFence();
    }

    @Override
    void settle() {
        Backlog known = backlog;
        if (known != null) {
            known.apply();
            if (scattered != 0) {
                scattered = 0;
            }
        }
    }

    @Override
    void reportRefusal() {}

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

    private Backlog backlog() {
        Backlog known = backlog;
        return known != null ? known : makeBacklog();
    }

    private synchronized Backlog makeBacklog() {
        if (backlog == null) {
            backlog = new Backlog(context, memory, stripes, stripeWait);
        }
        return backlog;
    }

    private MemorySegment lock(long offset) {
        settle();
        MemorySegment words = locks;
        while (!Stripes.tryLock(words, offset)) {
            stripeWait.untilFree(offset);
        }
        return words;
    }
}
