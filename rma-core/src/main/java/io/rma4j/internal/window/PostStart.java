package io.rma4j.internal.window;

import io.rma4j.internal.engine.Closing;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.window.Epochs.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Post, start, complete and await. Each pair of ranks counts its posts and completes, in shared memory if they have
 * any. COMPLETE follows its epoch's operations in their queue, and its word is the origin's count of writes. Methods
 * need the progress lock.
 */
final class PostStart {
    /** What has passed between this rank and one other. */
    static final class Counts {
        private final Header.@Nullable Pair told;
        private final Header.@Nullable Pair heard;
        private long posted;
        private long started;
        private long completed;
        private long postsHeard;
        private long completesHeard;
        private long lastNamed;

        Counts(Header.@Nullable Pair told, Header.@Nullable Pair heard) {
            this.told = told;
            this.heard = heard;
        }
    }

    private final Context context;
    private final Engine engine;
    private final Routes routes;
    private final Epochs epochs;
    private final Condition hasPosted;
    private final Condition hasCompleted;
    private final List<Route> origins = new ArrayList<>(0);
    private final List<Route> targets = new ArrayList<>(0);
    private volatile boolean exposed;
    private long lists;

    PostStart(Routes routes, Epochs epochs) {
        this.context = routes.context();
        this.engine = context.engine();
        this.routes = routes;
        this.epochs = epochs;
        this.hasPosted = until(rank -> hasPosted(routes.to((int) rank)), "post", "posting");
        this.hasCompleted = until(rank -> hasCompleted(routes.to((int) rank)), "complete", "completing");
        context.on(MessageType.POST, this::onPost);
        context.on(MessageType.COMPLETE, this::onComplete);
    }

    /** Returns whether this rank has posted and not yet awaited. It needs no lock. */
    boolean isExposed() {
        return exposed;
    }

    void post(int[] ranks) {
        if (exposed) {
            throw epochs.misplaced("post is not allowed while this rank has posted; await first");
        }
        if (epochs.mode() == Mode.ALL || routes.to(context.rank()).grant.isLocked()) {
            throw epochs.misplaced("post is not allowed while this rank holds its own lock; unlock first");
        }
        checkRanks(ranks, "origin");
        epochs.beforePost();
        exposed = true;
        for (int rank : ranks) {
            Route route = routes.to(rank);
            origins.add(route);
            route.counts.posted++;
            if (route.counts.told != null) {
                route.counts.told.setPosts(route.counts.posted);
            } else {
                context.request(rank, MessageType.POST, 0, 0, 0);
            }
        }
        engine.push();
    }

    void start(int[] ranks) {
        checkRanks(ranks, "target");
        epochs.open(Mode.STARTED, "start");
        try {
            for (int rank : ranks) {
                context.await(hasPosted, rank);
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
            route.counts.started++;
            route.grant.set(Grant.STARTED);
        }
    }

    void checkStarted() {
        if (epochs.mode() != Mode.STARTED) {
            throw epochs.misplaced("complete needs an epoch that start has opened");
        }
    }

    void complete() {
        checkStarted();
        for (int i = 0; i < targets.size(); i++) {
            Route route = targets.get(i);
            if (route instanceof HandlerRoute handled) {
                // A get reads the window until its reply has left, so the target must not be let go before.
                handled.outbound.awaitLocalCompletion();
                context.request(route.rank, MessageType.COMPLETE, handled.outbound.written(), 0, 0);
            } else if (route.counts.told != null) {
                route.counts.told.setCompletes(++route.counts.completed);
            }
        }
        engine.push();
        revoke();
        epochs.move(Mode.STARTED, Mode.NONE, "complete");
    }

    void await() {
        if (!exposed) {
            throw epochs.misplaced("await needs an epoch that post has opened");
        }
        for (int i = 0; i < origins.size(); i++) {
            context.await(hasCompleted, origins.get(i).rank);
        }
        origins.clear();
        exposed = false;
    }

    /** Ends the access that start gave. */
    void revoke() {
        for (int i = 0; i < targets.size(); i++) {
            targets.get(i).shut();
            targets.get(i).grant.set(Grant.NONE);
        }
        targets.clear();
    }

    private boolean hasPosted(Route route) {
        Counts counts = route.counts;
        return (counts.heard != null ? counts.heard.posts() : counts.postsHeard) > counts.started;
    }

    private boolean hasCompleted(Route route) {
        Counts counts = route.counts;
        boolean direct = route instanceof DirectRoute;
        return (direct && counts.heard != null ? counts.heard.completes() : counts.completesHeard) >= counts.posted;
    }

    private Condition until(LongPredicate holds, String verb, String doing) {
        Closing closing = context.closing();
        return Condition.of(
                rank -> {
                    if (holds.test(rank)) {
                        return true;
                    }
                    if (closing.isGone((int) rank)) {
                        throw closing.unmatched((int) rank, doing + " to " + context.name(context.rank()));
                    }
                    return false;
                },
                rank -> context.name((int) rank) + " to " + verb,
                rank -> closing.watch((int) rank));
    }

    private void checkRanks(int[] ranks, String role) {
        lists++;
        for (int rank : ranks) {
            context.checkRank(rank, role);
            Counts counts = routes.to(rank).counts;
            if (counts.lastNamed == lists) {
                throw new IllegalArgumentException(
                        "rank " + context.rank() + ": the " + role + " " + rank + " is named twice");
            }
            counts.lastNamed = lists;
        }
    }

    private boolean onPost(Message message) {
        routes.from(message).counts.postsHeard++;
        return true;
    }

    private boolean onComplete(Message message) {
        HandlerRoute route = routes.from(message);
        Message.require(
                message.word(0) == route.inbound.handled && route.counts.completesHeard < route.counts.posted,
                "it completes an epoch that was not posted, or whose writes have not arrived");
        route.counts.completesHeard++;
        return true;
    }
}
