package io.rma4j.internal.engine;

import io.rma4j.Request;
import io.rma4j.Status;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A request that handlers finish, under the progress lock. */
public abstract class Completion extends Request {
    private final Engine engine;
    private @Nullable RuntimeException failure;
    private @Nullable CompletableFuture<Void> future;
    private @Nullable Observer observer;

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

    /** Has the user's calls on this request reported from now on. */
    public final void reportTo(Observer watcher) {
        observer = watcher;
    }

    public final boolean isFinished() {
        return finished;
    }

    /** Finishes the request, unless it is finished already. It needs the lock. */
    public final void finish(@Nullable RuntimeException error) {
        if (finished) {
            return;
        }
        failure = error;
        finished = true;
        CompletableFuture<Void> view = future;
        if (view != null) {
            engine.observed.remove(this);
            engine.platform().execute(() -> settle(view));
        }
    }

    /** Waits as {@link #await} does, for a caller that holds the lock. */
    public final void awaitLocked() {
        if (!finished) {
            engine.await(Condition.of(_ -> finished, _ -> description(), _ -> whenBlocked()), 0);
        }
        throwIfFailed();
    }

    @Override
    public final void await() {
        try (ObservedCall _ = observe(CallType.OTHER, "await request")) {
            if (finished) {
                throwIfFailed();
                return;
            }
            engine.lock();
            try {
                awaitLocked();
            } finally {
                engine.unlock();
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
        if (view == null) {
            view = new CompletableFuture<>();
            settle(view);
            return view;
        }
        CompletableFuture<Void> copy = new CompletableFuture<>();
        var _ = view.whenComplete((_, _) -> settle(copy));
        return copy;
    }

    @Override
    protected final int awaitFirstOf(List<? extends Request> requests) {
        List<Completion> all = requests.stream().map(this::sibling).toList();
        Condition any = Condition.of(
                _ -> firstFinished(all) >= 0,
                _ -> all.stream().limit(8).map(Completion::description).collect(Collectors.joining(", or ")),
                _ -> all.forEach(Completion::whenLate));
        try (ObservedCall _ = observe(CallType.OTHER, "awaitAny")) {
            engine.lock();
            try {
                engine.await(any, 0);
                return firstFinished(all);
            } finally {
                engine.unlock();
            }
        }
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
                engine.observed.add(this);
                engine.push();
            }
            return finished ? null : future;
        } finally {
            engine.unlock();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private Completion sibling(Request request) {
        if (request instanceof Completion other && other.engine == engine) {
            return other;
        }
        throw new IllegalArgumentException("rank " + engine.rank() + ": awaitAny takes the requests of one rank");
    }

    private static int firstFinished(List<Completion> all) {
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).finished) {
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
