package io.rma4j.internal.window.direct;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.SpinLock;
import io.rma4j.internal.memory.ElementMemory;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.window.route.ElementBatch;
import io.rma4j.internal.window.route.OperationKind;
import java.lang.invoke.VarHandle;
import java.util.function.BooleanSupplier;

/**
 * Accumulates to scattered places in mapped memory, which have been issued but wait to be applied as one {@link
 * ElementBatch}. Every other use of the route applies them first, and so does progress. Any thread may call it.
 */
final class DeferredAccumulates extends SpinLock implements BooleanSupplier, Runnable {
    private static final long NOTHING_BUSY = -1;

    private final Engine engine;
    private final ElementMemory memory;
    private final Stripes stripes;
    private final StripeWait stripeWait;
    private final ElementBatch batch = new ElementBatch();
    private int applied;
    private int length;

    // How many were ever added, and how many had been at the last poll. They only guide a choice.
    private int added;
    private int addedAtPoll;

    DeferredAccumulates(Context context, ElementMemory memory, Stripes stripes, StripeWait stripeWait) {
        super(context.engine().platform());
        this.engine = context.engine();
        this.memory = memory;
        this.stripes = stripes;
        this.stripeWait = stripeWait;
        batch.reserve(ElementBatch.CAPACITY);
        engine.lock();
        try {
            context.checkOpen();
            context.closing().whenReleased(this);
            engine.addPoller(this);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    void add(long word, long bits) {
        lock();
        while (length == ElementBatch.CAPACITY) {
            held = 0;
            apply();
            lock();
        }
        added++;
        batch.words[length] = word;
        batch.values[length++] = bits;
        try {
            unlock();
        } catch (Error e) {
            held = 0;
            throw e;
        }
    }

    /** Returns once all that was added before has been applied. */
    void apply() {
        while (!isEmpty()) {
            long busy = applySome(true);
            if (busy == NOTHING_BUSY) {
                return;
            }
            stripeWait.accept(busy);
        }
    }

    /** Stops being polled, since the memory is about to be released. */
    @Override
    public void run() {
        engine.removePoller(this);
    }

    /** Applies what it can without waiting, but only once additions have paused, so as not to compete with them. */
    @Override
    public boolean getAsBoolean() {
        boolean paused = added == addedAtPoll;
        addedAtPoll = added;
        return paused && !isEmpty() && engine.isRunning() && applySome(false) == NOTHING_BUSY;
    }

    private boolean isEmpty() {
        boolean empty = length == 0;
        // Acquire: a thread that sees it empty must also see what another thread applied.
        VarHandle.acquireFence();
        return empty;
    }

    /** Returns the offset whose stripe stopped it, or any offset if it may not wait and another thread is at work. */
    private long applySome(boolean mayWait) {
        if (mayWait) {
            lock();
        } else if (!tryLock()) {
            return 0;
        }
        try {
            // After an Error in here, it is not known how many were applied.
            engine.checkRunning();
            applied = batch.tryApply(OperationKind.ACCUMULATE, memory, 0, stripes, applied, length);
            if (applied < length) {
                return ElementBatch.offset(batch.words[applied]);
            }
            applied = 0;
            VarHandle.releaseFence();
            length = 0;
            return NOTHING_BUSY;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            held = 0;
        }
    }
}
