package io.rma4j.internal.engine;

import io.rma4j.RankFailedException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * How the ranks of a context learn of one another's closing, in a number of records that grows only linearly.
 *
 * <ul>
 *   <li>The fewest collectives that a closed rank entered floods a tree, so that any later collective throws.
 *   <li>A rank that has waited a while for one other watches it, and is told when that one is gone.
 *   <li>Closings are counted up the tree, and the news that all have closed comes down it.
 * </ul>
 *
 * <p>All but {@link #isClosed} needs the progress lock.
 */
public final class Closing {
    private final Context context;
    private final BitSet watched = new BitSet(0);
    private final BitSet watchers = new BitSet(0);
    private final BitSet gone = new BitSet(0);
    private final List<Runnable> releaseActions = new ArrayList<>(1);
    private IntConsumer whenGone = _ -> {};
    private volatile boolean closed;
    private long fewestEntered = Long.MAX_VALUE;
    private int earliestCloser;
    private int openParts;
    private int goneCount;
    private boolean watchingAll;
    private boolean allClosed;
    private boolean released;

    Closing(Context context) {
        this.context = context;
        this.openParts = 1 + context.group().children().length;
        context.on(MessageType.CLOSED_AFTER, this::onClosedAfter);
        context.on(MessageType.SUBTREE_CLOSED, this::onSubtreeClosed);
        context.on(MessageType.ALL_CLOSED, this::onAllClosed);
        context.on(MessageType.WATCH, this::onWatch);
        context.on(MessageType.GONE, this::onGone);
    }

    public boolean isClosed() {
        return closed;
    }

    public boolean haveAllClosed() {
        return allClosed;
    }

    /** Sets what to do, under the lock, on learning that a watched rank has closed. */
    public void whenGone(IntConsumer action) {
        whenGone = action;
    }

    /** Adds something to do, under the lock, once all ranks have closed or the engine stops. The last goes first. */
    public void whenReleased(Runnable action) {
        releaseActions.add(action);
    }

    /** Closes this rank's end, having finished {@code entered} collectives. */
    public void close(long entered) {
        closed = true;
        if (context.engine().isRunning()) {
            lower(entered, context.rank(), -1);
            watchers.stream().forEach(rank -> context.request(rank, MessageType.GONE, 0, 0, 0));
            closePart();
            context.engine().push();
        }
    }

    /** Waits until every rank has closed. */
    public void awaitAll() {
        Condition all = Condition.of(_ -> allClosed, _ -> "every rank to close the " + context.noun() + whoIsOpen());
        context.engine().await(all, 0);
    }

    /** Returns whether a rank has closed without entering the collective with this number, counted from 1. */
    public boolean isUnmatched(long number) {
        return number > fewestEntered;
    }

    public RankFailedException unmatchedCollective(String call) {
        return unmatched(earliestCloser, "entering " + call);
    }

    /** Asks to be told when a rank closes. The answer follows everything that it sent before. */
    public void watch(int rank) {
        if (!watched.get(rank) && rank != context.rank()) {
            watched.set(rank);
            context.request(rank, MessageType.WATCH, 0, 0, 0);
        }
    }

    /** Watches the others one after another, which is enough to learn when all of them are gone. */
    public void watchOthers() {
        watchingAll = true;
        int next = gone.nextClearBit(0);
        next = next == context.rank() ? gone.nextClearBit(next + 1) : next;
        if (next < context.size()) {
            watch(next);
        }
    }

    public boolean isGone(int rank) {
        return gone.get(rank);
    }

    /** Returns whether there are other ranks, and all are gone. */
    public boolean areOthersGone() {
        return goneCount > 0 && goneCount == context.size() - 1;
    }

    /** Returns the error for a rank that closed without {@code doing} what this one waits for. */
    public RankFailedException unmatched(int rank, String doing) {
        return context.engine()
                .blame(
                        context.group().member(rank),
                        context.name(rank) + " closed the " + context.noun() + " without " + doing);
    }

    /** Returns the error for a wait that any other rank could have ended. */
    public RankFailedException unmatchedByAll(String doing) {
        return context.engine()
                .blame(
                        context.group().member(gone.nextSetBit(0)),
                        "all ranks but " + context.name(context.rank()) + " closed the " + context.noun() + " without "
                                + doing);
    }

    void release() {
        if (!released) {
            released = true;
            closed = true;
            releaseActions.reversed().forEach(Runnable::run);
        }
    }

    private String whoIsOpen() {
        return openParts > 0 ? "; one below it in the tree of ranks has not" : "";
    }

    /** Words: the number of collectives, and the rank that closed after them. */
    private boolean onClosedAfter(Message message) {
        long closer = message.word(1);
        Message.require(message.word(0) >= 0 && closer >= 0 && closer < context.size(), "a bad closing notice");
        lower(message.word(0), (int) closer, message.source());
        return true;
    }

    private void lower(long entered, int closer, int informant) {
        if (entered < fewestEntered) {
            fewestEntered = entered;
            earliestCloser = closer;
            for (int neighbour : context.group().neighbours()) {
                if (neighbour != informant) {
                    context.reply(neighbour, MessageType.CLOSED_AFTER, entered, closer, 0);
                }
            }
        }
    }

    private boolean onSubtreeClosed(Message message) {
        boolean child = message.source() > 0 && (message.source() - 1) / 2 == context.rank();
        Message.require(child && openParts > (closed ? 0 : 1), "an unexpected count of closings");
        closePart();
        return true;
    }

    private void closePart() {
        if (--openParts > 0) {
            return;
        }
        if (context.rank() == 0) {
            finish();
        } else {
            context.request(context.group().parent(), MessageType.SUBTREE_CLOSED, 0, 0, 0);
        }
    }

    private boolean onAllClosed(Message message) {
        Message.require(openParts == 0 && message.source() == context.group().parent(), "a false end of closing");
        finish();
        return true;
    }

    private void finish() {
        allClosed = true;
        for (int child : context.group().children()) {
            context.reply(child, MessageType.ALL_CLOSED, 0, 0, 0);
        }
        context.engine().releaseHandle(context.handle());
        release();
    }

    private boolean onWatch(Message message) {
        if (closed) {
            context.request(message.source(), MessageType.GONE, 0, 0, 0);
        } else {
            watchers.set(message.source());
        }
        return true;
    }

    private boolean onGone(Message message) {
        int rank = message.source();
        Message.require(watched.get(rank) && !gone.get(rank), "an answer to no watch");
        gone.set(rank);
        goneCount++;
        if (watchingAll) {
            watchOthers();
        }
        whenGone.accept(rank);
        return true;
    }
}
