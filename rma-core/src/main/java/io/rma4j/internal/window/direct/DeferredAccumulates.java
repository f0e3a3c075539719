package io.rma4j.internal.window.direct;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.SpinLock;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.window.wire.ScalarRecord;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.function.BooleanSupplier;

/**
 * Accumulates to scattered places in mapped memory, which have been issued but not yet applied. Taking a stripe waits
 * for every earlier cache miss, so accumulates that are applied one by one also miss one by one. This class loads all
 * its places first, so that the misses overlap. Every other use of the route applies these first, and so does progress.
 * Any thread may call it.
 */
final class DeferredAccumulates implements BooleanSupplier, Runnable {
    private static final int CAPACITY = 64;
    private static final long NOTHING_BUSY = -1;

    private final Engine engine;
    private final MemorySegment memory;
    private final Stripes stripes;
    private final StripeWait stripeWait;
    private final SpinLock lock;
    private final long[] words = new long[CAPACITY];
    private final long[] values = new long[CAPACITY];
    private int applied;
    private int length;

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the loads.
    private long loaded;

    DeferredAccumulates(Context context, MemorySegment memory, Stripes stripes, StripeWait stripeWait) {
        this.engine = context.engine();
        this.memory = memory;
        this.stripes = stripes;
        this.stripeWait = stripeWait;
        this.lock = new SpinLock(engine.platform());
        engine.lock();
        try {
            context.checkOpen();
            engine.addPoller(this);
            context.closing().whenReleased(this);
        } finally {
            engine.unlock();
        }
    }

    /** Adds an accumulate of a long or a double, given as a {@link ScalarRecord#word}. */
    void add(long word, long bits) {
        lock.lock();
        while (length == CAPACITY) {
            lock.unlock();
            apply();
            lock.lock();
        }
        words[length] = word;
        values[length++] = bits;
        lock.unlock();
    }

    /** Returns once all that was added before has been applied. */
    void apply() {
        while (!isEmpty()) {
            lock.lock();
            long busy = applyAndUnlock();
            if (busy == NOTHING_BUSY) {
                return;
            }
            stripeWait.accept(busy);
        }
    }

    private boolean isEmpty() {
        boolean empty = length == 0;
        // Acquire: a thread that sees it empty must also see what another thread applied.
        VarHandle.acquireFence();
        return empty;
    }

    /** Stops being polled, since the memory is about to be released. */
    @Override
    public void run() {
        engine.removePoller(this);
    }

    /** Applies what it can without waiting, for a poll. */
    @Override
    public boolean getAsBoolean() {
        return !isEmpty() && lock.tryLock() && applyAndUnlock() == NOTHING_BUSY;
    }

    /** Returns the offset whose stripe stopped it. */
    private long applyAndUnlock() {
        try {
            long sum = 0;
            for (int i = applied; i < length; i++) {
                sum += memory.get(JAVA_LONG_UNALIGNED, ScalarRecord.offset(words[i]));
            }
            loaded = sum;
            for (; applied < length; applied++) {
                if (!tryApply(words[applied], values[applied])) {
                    return ScalarRecord.offset(words[applied]);
                }
            }
            applied = 0;
            VarHandle.releaseFence();
            length = 0;
            return NOTHING_BUSY;
        } finally {
            lock.unlock();
        }
    }

    private boolean tryApply(long word, long bits) {
        long offset = ScalarRecord.offset(word);
        if (!stripes.tryLock(offset)) {
            return false;
        }
        try {
            long old = memory.get(JAVA_LONG_UNALIGNED, offset);
            long next = Scalars.combine(ScalarRecord.element(word), ScalarRecord.op(word), old, bits);
            memory.set(JAVA_LONG_UNALIGNED, offset, next);
            return true;
        } finally {
            stripes.unlock(offset);
        }
    }
}
