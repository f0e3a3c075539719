package io.rma4j.internal.engine;

import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A request that handlers finish, under the progress lock. */
public abstract class Completion extends Request implements Condition {
    private static final int MOST_DESCRIBED = 8;

    private final Engine engine;
    private @Nullable RuntimeException failure;
    private @Nullable CompletableFuture<Void> future;
    private @Nullable Observer observer;
    private @Nullable Thread parked;
    private boolean needsWaiter;

    // Volatile: a thread that sees it set, without the lock, must also see the result and the failure.
    private volatile boolean finished;

    protected Completion(Engine engine) {
        this.engine = engine;
    }

    /** Returns a request that was done as soon as it began. */
    public static Completion done(Engine engine) {
        Completion done = new Completion(engine) {
            @Override
            protected String description() {
                return "nothing";
            }
        };
        done.finished = true;
        return done;
    }

    /** Says what is awaited and from whom, to follow "waits for". */
    protected abstract String description();

    /** Asks the other side why it is late. It needs the lock. */
    protected void whenLate() {}

    /** Stands in for {@link #whenLate} on a thread that waits for this request alone, and with no limit. */
    protected void whenBlocked() {
        whenLate();
    }

    /** Returns whether this is a receive, for which a cancelled future must mean that it took no message. */
    protected boolean isCancellable() {
        return false;
    }

    /** Takes back an unfinished operation if it has had no effect yet, and returns whether it did. It needs the lock. */
    protected boolean withdraw() {
        return false;
    }

    /** Returns whether other threads' polls can finish this request, or else call {@link #needWaiter}. */
    protected boolean allowsParking() {
        return false;
    }

    /** Has the waiting thread poll from now on, since only it may touch the buffer. It needs the lock. */
    public final void needWaiter() {
        needsWaiter = true;
        unparkWaiter();
    }

    /** Makes a request that no user has seen unfinished again, so that a blocking call can reuse it. */
    protected final void restart() {
        failure = null;
        needsWaiter = false;
        finished = false;
    }

    /** Has the user's calls on this request reported from now on. */
    public final void reportTo(Observer watcher) {
        observer = watcher;
    }

    public final boolean isFinished() {
        return finished;
    }

    /** Finishes the request, unless it is finished already. It needs the lock. */
    public final void finish(@Nullable RuntimeException error) {
        if (!finished) {
            failure = error;
            finished = true;
        }
        unparkWaiter();
        if (future != null) {
            settleLater(future);
        }
    }

    @Override
    public final boolean isMet(long unused) {
        return finished;
    }

    @Override
    public final String describe(long unused) {
        return description();
    }

    @Override
    public final void whenLate(long limit) {
        if (limit == Platform.FOREVER) {
            whenBlocked();
        } else {
            whenLate();
        }
    }

    /** Waits as {@link #await} does, for a caller that holds the lock. */
    public final void awaitLocked() {
        if (!finished) {
            engine.await(this, Platform.FOREVER);
        }
        throwIfFailed();
    }

    @Override
    public final void await() {
        var _ = awaitNanos(Platform.FOREVER);
    }

    @Override
    public final boolean await(Duration limit) {
        return awaitNanos(TimeUnit.NANOSECONDS.convert(limit));
    }

    @Override
    public final boolean cancel() {
        try (ObservedCall _ = observe(CallType.OTHER, "cancel")) {
            engine.lock();
            try {
                if (finished || !engine.isRunning() || !withdraw()) {
                    return false;
                }
                finish(new CancellationException("rank " + engine.rank() + ": the receive was cancelled"));
                engine.platform().wake();
                return true;
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
        }
    }

    @Override
    public final boolean isDone() {
        try (ObservedCall call = observe(CallType.POLL, "isDone")) {
            if (!finished) {
                var _ = ensureEnd(null);
                engine.pollOnce();
            }
            return finished && !call.hidesCompletion();
        }
    }

    @Override
    public Status status() {
        throw new IllegalStateException("only a receive has a status");
    }

    @Override
    public final CompletableFuture<Void> toCompletableFuture() {
        CompletableFuture<Void> view;
        try (ObservedCall call = observe(CallType.OTHER, "toCompletableFuture")) {
            call.givesFuture();
            view = ensureEnd(new CompletableFuture<>());
        }
        CompletableFuture<Void> copy = new CompletableFuture<>() {
            @Override
            public boolean cancel(boolean mayInterrupt) {
                boolean goesOn = isCancellable() && !Completion.this.cancel() && !isCancelledRequest();
                return !goesOn && super.cancel(mayInterrupt);
            }
        };
        if (view == null) {
            settle(copy);
        } else {
            var _ = view.whenComplete((_, _) -> settle(copy));
        }
        return copy;
    }

    @Override
    protected final int awaitFirstOf(List<? extends Request> requests) {
        Completion[] all = new Completion[requests.size()];
        int count = 0;
        for (Request request : requests) {
            all[count++] = sibling(request);
        }
        Condition any = new Condition() {
            @Override
            public boolean isMet(long unused) {
                return firstFinished(all) >= 0;
            }

            @Override
            public String describe(long unused) {
                StringJoiner text = new StringJoiner(", or ");
                for (int i = 0; i < Math.min(all.length, MOST_DESCRIBED); i++) {
                    text.add(all[i].description());
                }
                return text.toString();
            }

            @Override
            public void whenLate(long unused) {
                for (Completion request : all) {
                    request.whenLate();
                }
            }
        };
        try (ObservedCall _ = observe(CallType.OTHER, "awaitAny")) {
            engine.lock();
            try {
                engine.await(any, 0);
                return firstFinished(all);
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
        }
    }

    /** Returns whether a thread that waits for this request may park, since it will be unparked. It needs the lock. */
    final boolean willUnpark(Thread waiter) {
        if (needsWaiter || !allowsParking() || (parked != null && !parked.equals(waiter))) {
            return false;
        }
        parked = waiter;
        return true;
    }

    private boolean awaitNanos(long limit) {
        try (ObservedCall _ = observe(limit == Platform.FOREVER ? CallType.OTHER : CallType.POLL, "await request")) {
            if (!finished) {
                engine.lock();
                try {
                    if (!engine.await(this, limit, limit)) {
                        // A program that only ever waits briefly must still learn that the other side has closed.
                        whenLate();
                        return false;
                    }
                } catch (Error e) {
                    engine.fault = e;
                    throw e;
                } finally {
                    engine.held = 0;
                }
            }
            throwIfFailed();
            return true;
        }
    }

    private void unparkWaiter() {
        if (parked != null) {
            engine.platform().unpark(parked);
            parked = null;
        }
    }

    /** An error here leaves the request listed, so that failing the job tries again. */
    private void settleLater(CompletableFuture<Void> view) {
        engine.platform().execute(() -> settle(view));
        engine.ending.observed.remove(this);
        future = null;
    }

    private boolean isCancelledRequest() {
        return finished && failure instanceof CancellationException;
    }

    private ObservedCall observe(CallType type, String name) {
        return observer == null ? ObservedCall.NONE : observer.begin(type, name, Observer.EVERYONE);
    }

    /**
     * Makes sure that the request ends though nobody waits for it, and returns the future that will tell, if it is still
     * unfinished.
     */
    private @Nullable CompletableFuture<Void> ensureEnd(@Nullable CompletableFuture<Void> candidate) {
        engine.lock();
        try {
            if (!finished && !engine.isRunning()) {
                finish(engine.endedError());
            }
            if (finished) {
                return null;
            }
            whenLate();
            if (future == null && candidate != null) {
                future = candidate;
                engine.ending.observed.add(this);
                engine.push();
            }
            return finished ? null : future;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private Completion sibling(Request request) {
        if (request instanceof Completion other && other.engine == engine) {
            return other;
        }
        throw new IllegalArgumentException("rank " + engine.rank() + ": awaitAny takes the requests of one rank");
    }

    private static int firstFinished(Completion[] all) {
        for (int i = 0; i < all.length; i++) {
            if (all[i].finished) {
                return i;
            }
        }
        return -1;
    }

    private void settle(CompletableFuture<Void> view) {
        try {
            // It returns at once, and lets an observer deliver the result.
            await();
        } catch (RuntimeException | Error e) {
            view.completeExceptionally(e);
            return;
        }
        view.complete(null);
    }

    private void throwIfFailed() {
        if (failure != null) {
            throw failure;
        }
    }
}
