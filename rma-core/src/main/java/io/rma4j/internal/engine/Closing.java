package io.rma4j.internal.engine;

import static io.rma4j.internal.engine.MessageType.ALL_CLOSED;
import static io.rma4j.internal.engine.MessageType.CLOSED_AFTER;
import static io.rma4j.internal.engine.MessageType.GONE;
import static io.rma4j.internal.engine.MessageType.SUBTREE_CLOSED;
import static io.rma4j.internal.engine.MessageType.WATCH;

import io.rma4j.RankFailedException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells the ranks of a context that one of them has closed it, so that a call which that rank will never match throws
 * instead of hanging. Telling everyone directly would take a number of records that is quadratic in the ranks, so there
 * are three cheaper mechanisms. The tree is the binary one of {@link io.rma4j.internal.topology.Group}.
 *
 * <ul>
 *   <li>A rank that closes tells its neighbours in the tree how many collectives it has entered. Each rank passes on
 *       the lowest such count that it has seen, and throws from any collective with a higher number.
 *   <li>A rank that has waited a while for one particular rank sends it WATCH, and gets GONE when that one closes.
 *   <li>A rank tells its parent once it and all ranks below it have closed. When the root has heard so from its
 *       children, ALL_CLOSED goes down the tree, and each rank releases the context's memory.
 * </ul>
 *
 * <p>All but {@link #isClosed} needs the progress lock.
 */
public final class Closing implements Handler, Condition {
    private final Context context;
    private final BitSet watched = new BitSet(0);
    private final BitSet watchers = new BitSet(0);
    private final BitSet gone = new BitSet(0);
    private final List<Runnable> releaseActions = new ArrayList<>(1);
    private @Nullable IntConsumer whenGone;
    private volatile boolean closed;
    private long fewestEntered = Long.MAX_VALUE;
    private int earliestCloser;
    private int openParts;
    private int goneCount;
    private boolean watchingAll;
    private boolean allClosed;

    Closing(Context context) {
        this.context = context;
        this.openParts = 1 + context.group().children().length;
        context.on(this, CLOSED_AFTER, SUBTREE_CLOSED, ALL_CLOSED, WATCH, GONE);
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
            for (int rank = watchers.nextSetBit(0); rank >= 0; rank = watchers.nextSetBit(rank + 1)) {
                context.request(rank, GONE, 0, 0, 0);
            }
            closePart();
            context.engine().push();
        }
    }

    /** Waits until every rank has closed. */
    public void awaitAll() {
        context.engine().await(this, 0);
    }

    @Override
    public boolean isMet(long unused) {
        return allClosed;
    }

    @Override
    public String describe(long unused) {
        String who = openParts > 0 ? "; one below it in the tree of ranks has not" : "";
        return "every rank to close the " + context.noun + who;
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
            context.request(rank, WATCH, 0, 0, 0);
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
        return blame(rank, context.name(rank), doing);
    }

    /** Returns the error for a wait that any other rank could have ended. */
    public RankFailedException unmatchedByAll(String doing) {
        return blame(gone.nextSetBit(0), "all ranks but " + context.name(context.rank()), doing);
    }

    /** Runs the release actions. One that throws is kept, so that a later call goes on from there. */
    void release() {
        closed = true;
        while (!releaseActions.isEmpty()) {
            releaseActions.getLast().run();
            releaseActions.removeLast();
        }
    }

    private RankFailedException blame(int rank, String who, String doing) {
        String message = who + " closed the " + context.noun + " without " + doing;
        return context.engine().blame(context.group().member(rank), message);
    }

    /** The words of CLOSED_AFTER are the number of collectives, and the rank that closed after them. */
    @Override
    public boolean handle(Message message) {
        MessageType type = message.type();
        int source = message.source();
        if (type == CLOSED_AFTER) {
            long closer = message.word(1);
            Message.require(message.word(0) >= 0 && closer >= 0 && closer < context.size(), "a bad closing notice");
            lower(message.word(0), (int) closer, source);
        } else if (type == SUBTREE_CLOSED) {
            boolean child = source > 0 && (source - 1) / 2 == context.rank();
            Message.require(child && openParts > (closed ? 0 : 1), "an unexpected count of closings");
            closePart();
        } else if (type == ALL_CLOSED) {
            Message.require(openParts == 0 && source == context.group().parent(), "a false end of closing");
            finish();
        } else if (type == GONE) {
            onGone(source);
        } else if (closed) {
            context.request(source, GONE, 0, 0, 0);
        } else {
            watchers.set(source);
        }
        return true;
    }

    private void lower(long entered, int closer, int informant) {
        if (entered < fewestEntered) {
            fewestEntered = entered;
            earliestCloser = closer;
            for (int neighbour : context.group().neighbours()) {
                if (neighbour != informant) {
                    context.reply(neighbour, CLOSED_AFTER, entered, closer, 0);
                }
            }
        }
    }

    private void closePart() {
        if (--openParts > 0) {
            return;
        }
        if (context.rank() == 0) {
            finish();
        } else {
            context.request(context.group().parent(), SUBTREE_CLOSED, 0, 0, 0);
        }
    }

    private void finish() {
        allClosed = true;
        for (int child : context.group().children()) {
            context.reply(child, ALL_CLOSED, 0, 0, 0);
        }
        context.engine().releaseHandle(context.handle());
        release();
    }

    private void onGone(int rank) {
        Message.require(watched.get(rank) && !gone.get(rank), "an answer to no watch");
        gone.set(rank);
        goneCount++;
        if (watchingAll) {
            watchOthers();
        }
        if (whenGone != null) {
            whenGone.accept(rank);
        }
    }
}
