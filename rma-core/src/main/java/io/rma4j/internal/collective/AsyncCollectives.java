package io.rma4j.internal.collective;

import io.rma4j.Request;
import io.rma4j.internal.deadlock.WaitCycles;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A communicator's open {@code Async} collectives. They run one after another in the order started, advanced by whichever
 * thread polls the engine. Only the first has steps and working memory, so the others cost no more than their arguments.
 * All methods need the progress lock.
 */
final class AsyncCollectives implements BooleanSupplier, Condition {
    static final int LIMIT = 1024;

    /** From this size on, a collective is worth the cost of waking the background thread. */
    private static final long LONG_WORK = 32 << 10;

    private static final long ASK_NANOS = 1_000_000_000;

    private final CollectiveCalls calls;
    private final Context context;
    private final Engine engine;
    private final CallSequence sequence;
    private final StepExecutor executor;
    private final ArrayDeque<Open> open = new ArrayDeque<>();
    private boolean firstHasBegun;
    private boolean stalled;
    private long askedAt;

    private final class Open extends Completion {
        private @Nullable Collective call;

        Open(Collective call) {
            super(AsyncCollectives.this.engine);
            this.call = call;
        }

        @Override
        protected String description() {
            return sequence.describeWait();
        }

        @Override
        protected void whenBlocked() {
            executor.whenLate(0);
        }
    }

    AsyncCollectives(CollectiveCalls calls) {
        this.calls = calls;
        this.context = calls.context();
        this.engine = context.engine();
        this.sequence = calls.sequence();
        this.executor = calls.executor;
    }

    Request start(Collective call) {
        context.checkOpen();
        if (open.size() == LIMIT) {
            throw new IllegalStateException("rank " + context.rank() + ": " + LIMIT
                    + " Async collectives are unfinished on this communicator, which is the limit; await one first");
        }
        Open request = new Open(call);
        if (open.isEmpty()) {
            // Here, so that the caller itself is told of a broken group, or of another thread's collective.
            sequence.begin(call.signature, call.size);
            engine.addPoller(this);
            WaitCycles.of(engine).setOpen(executor, true);
        }
        open.add(request);
        var _ = getAsBoolean();
        if (!request.isFinished() && call.source.byteSize() + call.result.byteSize() >= LONG_WORK) {
            engine.push();
            engine.handOver();
        }
        return request;
    }

    /** Ends the open collectives, as the communicator has been closed. */
    void close() {
        if (firstHasBegun) {
            executor.clear();
        }
        while (!open.isEmpty()) {
            finishFirst(context.closedError());
        }
    }

    /** Advances the collectives as far as they can go, and returns whether any got further. */
    @Override
    public boolean getAsBoolean() {
        boolean moved = false;
        while (!open.isEmpty() && advanceFirst(open.getFirst())) {
            moved = true;
            stalled = false;
        }
        if (!open.isEmpty() && engine.platform().keepsWatch()) {
            askIfLate();
        }
        return moved;
    }

    private boolean advanceFirst(Open first) {
        try {
            Collective call = first.call;
            if (call != null) {
                first.call = null;
                if (!sequence.isActive()) {
                    sequence.begin(call.signature, call.size);
                }
                firstHasBegun = true;
                calls.schedules.plan(call);
            }
            if (!executor.isMet(0)) {
                return false;
            }
            if (executor.advance()) {
                executor.clear();
                sequence.end();
                finishFirst(null);
            }
        } catch (RuntimeException e) {
            if (firstHasBegun) {
                calls.abandon(e);
                sequence.end();
            }
            finishFirst(e);
        }
        return true;
    }

    private void finishFirst(@Nullable RuntimeException error) {
        firstHasBegun = false;
        open.removeFirst().finish(error);
        if (open.isEmpty()) {
            engine.removePoller(this);
            WaitCycles.of(engine).setOpen(executor, false);
        }
    }

    /** Ranks that disagree must find out even if no thread waits, since the program may rely on a future. */
    private void askIfLate() {
        long now = engine.platform().nanoTime();
        if (!stalled) {
            stalled = true;
            askedAt = now;
        } else if (now - askedAt > ASK_NANOS) {
            askedAt = now;
            sequence.probe();
        }
    }

    /** Returns whether none is open, so that a blocking collective may begin. */
    @Override
    public boolean isMet(long unused) {
        return open.isEmpty();
    }

    @Override
    public String describe(long unused) {
        return sequence.describeWait();
    }

    @Override
    public void whenLate(long unused) {
        executor.whenLate(0);
    }
}
