package io.rma4j.internal.engine;

import io.rma4j.Request;
import io.rma4j.Status;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A request that handlers finish, under the progress lock. */
public abstract class Completion extends Request {
    private final Engine engine;
    private @Nullable RuntimeException failure;
    private @Nullable CompletableFuture<Void> future;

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
            engine.await(Condition.of(_ -> finished, _ -> description(), _ -> whenLate()), 0);
        }
        throwIfFailed();
    }

    @Override
    public final void await() {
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

    @Override
    public final boolean isDone() {
        if (!finished) {
            var _ = observe(null);
            engine.pollOnce();
        }
        return finished;
    }

    @Override
    public Status status() {
        throw new IllegalStateException("only a receive has a status");
    }

    @Override
    public final CompletableFuture<Void> toCompletableFuture() {
        CompletableFuture<Void> view = observe(new CompletableFuture<>());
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
        engine.lock();
        try {
            engine.await(any, 0);
            return firstFinished(all);
        } finally {
            engine.unlock();
        }
    }

    /**
     * Makes sure that the request ends though nobody waits for it, and returns the future that will tell, if it is still
     * unfinished.
     */
    private @Nullable CompletableFuture<Void> observe(@Nullable CompletableFuture<Void> candidate) {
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
        if (failure == null) {
            view.complete(null);
        } else {
            view.completeExceptionally(failure);
        }
    }

    private void throwIfFailed() {
        if (failure != null) {
            throw failure;
        }
    }
}
