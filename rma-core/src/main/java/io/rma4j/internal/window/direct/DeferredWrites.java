package io.rma4j.internal.window.direct;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.SpinLock;
import io.rma4j.internal.memory.ElementMemory;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.window.route.ElementBatch;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Transfer;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes to mapped memory that have been issued, but wait to be applied together: first {@link PackedPuts}, and then
 * accumulates to scattered places, as one {@link ElementBatch}. Every other use of the route applies them first, and so
 * does progress. Any thread may call it.
 */
final class DeferredWrites extends SpinLock implements BooleanSupplier, Runnable {
    private static final long NOTHING_BUSY = -1;
    private static final int MOST_EMPTY_POLLS = 32;

    private final Engine engine;
    private final MemorySegment memory;
    private final ElementMemory elements;
    private final Stripes stripes;
    private final StripeWait stripeWait;
    private final ElementBatch batch = new ElementBatch();
    private @Nullable PackedPuts puts;
    private boolean hasPuts;
    private int applied;
    private int length;

    /** Whether the engine polls this, or a thread is about to have it do so. */
    private boolean polled;

    // These need the progress lock.
    private boolean released;
    private int emptyPolls;

    // How many were ever added, and how many had been at the last poll. They only guide a choice.
    private int added;
    private int addedAtPoll;

    DeferredWrites(
            Context context, MemorySegment memory, ElementMemory elements, Stripes stripes, StripeWait stripeWait) {
        super(context.engine().platform());
        this.engine = context.engine();
        this.memory = memory;
        this.elements = elements;
        this.stripes = stripes;
        this.stripeWait = stripeWait;
        engine.lock();
        try {
            context.checkOpen();
            context.closing().whenReleased(this);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    /** Takes a put that has a type at its target, and is then done with its source, unless there is no room for it. */
    boolean tryAddPut(Transfer put) {
        boolean wasPolled;
        lock();
        try {
            puts = puts != null ? puts : new PackedPuts(memory);
            if (length > 0 || !puts.tryAdd(put)) {
                return false;
            }
            hasPuts = true;
            added++;
            wasPolled = polled;
            polled = true;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            held = 0;
        }
        if (!wasPolled) {
            startPolling();
        }
        return true;
    }

    void addAccumulate(long word, long bits) {
        lock();
        while (length == batch.words.length) {
            held = 0;
            makeRoom();
            lock();
        }
        added++;
        batch.words[length] = word;
        batch.values[length++] = bits;
        boolean wasPolled = polled;
        polled = true;
        try {
            unlock();
        } catch (Error e) {
            held = 0;
            engine.fault = e;
            throw e;
        }
        try {
            if (!wasPolled) {
                startPolling();
            }
        } catch (Error e) {
            // Nothing else would have these writes applied while their rank waits.
            engine.fault = e;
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
        released = true;
        engine.removePoller(this);
    }

    /** Applies what it can without waiting, but only once additions have paused, so as not to compete with them. */
    @Override
    public boolean getAsBoolean() {
        boolean paused = added == addedAtPoll;
        addedAtPoll = added;
        if (isEmpty()) {
            emptyPolls = paused ? emptyPolls + 1 : 0;
            if (emptyPolls >= MOST_EMPTY_POLLS) {
                stopPollingIfEmpty();
            }
            return false;
        }
        return paused && engine.isRunning() && applySome(false) == NOTHING_BUSY;
    }

    private void makeRoom() {
        apply();
        lock();
        try {
            batch.reserve(ElementBatch.CAPACITY);
        } finally {
            held = 0;
        }
    }

    private void startPolling() {
        engine.lock();
        try {
            if (!released) {
                engine.addPoller(this);
            }
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    /** Takes this off the engine's list, where many idle routes would slow every poll. It needs the progress lock. */
    private void stopPollingIfEmpty() {
        if (tryLock()) {
            try {
                if (isEmpty()) {
                    polled = false;
                    engine.removePoller(this);
                }
            } finally {
                held = 0;
            }
        }
    }

    private boolean isEmpty() {
        boolean empty = length == 0 && !hasPuts;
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
            if (hasPuts) {
                Objects.requireNonNull(puts).apply();
            }
            if (length > 0) {
                applied = batch.tryApply(OperationKind.ACCUMULATE, elements, 0, stripes, applied, length);
            }
            // Release: this pairs with the acquire in isEmpty.
            VarHandle.releaseFence();
            hasPuts = false;
            if (applied < length) {
                return ElementBatch.offset(batch.words[applied]);
            }
            applied = 0;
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
