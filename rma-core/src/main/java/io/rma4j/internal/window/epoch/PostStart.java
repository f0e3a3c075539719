package io.rma4j.internal.window.epoch;

import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.window.epoch.Epochs.Mode;
import io.rma4j.internal.window.route.EpochState;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import java.util.ArrayList;
import java.util.List;

/** Post, start, complete and await. Each pair of ranks counts its posts and completes. Methods need the progress lock. */
public final class PostStart implements Condition {
    private final Context context;
    private final Routes routes;
    private final Epochs epochs;
    private final List<Route> origins = new ArrayList<>(0);
    private final List<Route> targets = new ArrayList<>(0);
    private volatile boolean exposed;
    private long lists;

    public PostStart(Routes routes, Epochs epochs) {
        this.context = routes.context;
        this.routes = routes;
        this.epochs = epochs;
    }

    /** Returns whether this rank has posted and not yet awaited. It needs no lock. */
    public boolean isExposed() {
        return exposed;
    }

    public void post(int[] ranks) {
        if (exposed) {
            throw epochs.misplaced("post is not allowed while this rank has posted; await first");
        }
        if (epochs.mode() == Mode.ALL || routes.to(context.rank()).epoch.isLocked()) {
            throw epochs.misplaced("post is not allowed while this rank holds its own lock; unlock first");
        }
        checkRanks(ranks, "origin");
        epochs.beforePost();
        exposed = true;
        for (int rank : ranks) {
            Route route = routes.to(rank);
            origins.add(route);
            route.synchroniser.post(++route.epoch.posted);
        }
        context.engine().push();
    }

    public void start(int[] ranks) {
        checkRanks(ranks, "target");
        epochs.open(Mode.STARTED, "start");
        try {
            for (int rank : ranks) {
                context.await(this, ~rank);
            }
            routes.checkNotClosed();
        } catch (RuntimeException e) {
            if (epochs.mode() == Mode.STARTED) {
                epochs.move(Mode.STARTED, Mode.NONE, "start");
            }
            throw e;
        }
        for (int rank : ranks) {
            Route route = routes.to(rank);
            targets.add(route);
            route.epoch.started++;
            route.epoch.set(EpochState.STARTED);
        }
    }

    /** It needs no lock. */
    public void checkStarted() {
        if (epochs.mode() != Mode.STARTED) {
            throw epochs.misplaced("complete needs an epoch that start has opened");
        }
    }

    public void complete() {
        checkStarted();
        for (int i = 0; i < targets.size(); i++) {
            Route route = targets.get(i);
            route.synchroniser.complete(route.epoch.started, route.drain());
        }
        context.engine().push();
        revoke();
        epochs.move(Mode.STARTED, Mode.NONE, "complete");
    }

    public void await() {
        checkPosted("await");
        for (int i = 0; i < origins.size(); i++) {
            context.await(this, origins.get(i).rank);
        }
        origins.clear();
        exposed = false;
    }

    /** Returns whether {@link #await} would return at once. */
    public boolean haveAllCompleted() {
        checkPosted("tryAwait");
        for (int i = 0; i < origins.size(); i++) {
            if (!isMet(origins.get(i).rank)) {
                // A program that goes on asking must learn if the origin has closed the window.
                whenLate(origins.get(i).rank);
                return false;
            }
        }
        return true;
    }

    /** Ends the access that start gave. */
    public void revoke() {
        for (int i = 0; i < targets.size(); i++) {
            targets.get(i).endAccess();
            targets.get(i).epoch.set(EpochState.NONE);
        }
        targets.clear();
    }

    /** The argument is the rank whose complete is awaited, or the complement of the rank whose post is. */
    @Override
    public boolean isMet(long awaited) {
        Route route = routes.to(rankOf(awaited));
        if (awaited < 0
                ? route.synchroniser.posts() > route.epoch.started
                : route.synchroniser.completes() >= route.epoch.posted) {
            return true;
        }
        if (context.closing().isGone(route.rank)) {
            String doing = awaited < 0 ? "posting to " : "completing to ";
            throw context.closing().unmatched(route.rank, doing + context.name(context.rank()));
        }
        return false;
    }

    @Override
    public String describe(long awaited) {
        return context.name(rankOf(awaited)) + (awaited < 0 ? " to post" : " to complete");
    }

    @Override
    public void whenLate(long awaited) {
        context.closing().watch(rankOf(awaited));
    }

    private void checkPosted(String call) {
        if (!exposed) {
            throw epochs.misplaced(call + " needs an epoch that post has opened");
        }
    }

    private static int rankOf(long awaited) {
        return (int) (awaited < 0 ? ~awaited : awaited);
    }

    private void checkRanks(int[] ranks, String role) {
        lists++;
        for (int rank : ranks) {
            context.checkRank(rank, role);
            EpochState epoch = routes.to(rank).epoch;
            if (epoch.lastNamed == lists) {
                throw new IllegalArgumentException(
                        "rank " + context.rank() + ": the " + role + " " + rank + " is named twice");
            }
            epoch.lastNamed = lists;
        }
    }
}
