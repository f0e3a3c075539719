package io.rma4j.internal.collective;

import io.rma4j.RmaException;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a context's collectives, and finds out when ranks disagree on one. Some disagreements show in no data, as when
 * two ranks each take the other for the root, so a rank that has waited a while probes the one that it waits for.
 */
public final class CallSequence {
    private final Context context;
    private final Engine engine;
    private long entered;
    private long signature;
    private boolean active;
    private int passedBy = -1;
    private @Nullable String broken;

    public CallSequence(Context context) {
        this.context = context;
        this.engine = context.engine();
        context.on(MessageType.PROBE, this::onProbe);
        context.on(MessageType.PASSED, this::onPassed);
        context.on(MessageType.BROKEN, this::onBroken);
    }

    /** Takes the progress lock and begins the next collective. If it returns, {@link #leave} must follow. */
    public void enter(long signature) {
        engine.lock();
        boolean begun = false;
        try {
            context.checkOpen();
            if (active) {
                throw new IllegalStateException("rank " + context.rank() + ": another thread is in "
                        + CollectiveKind.describe(this.signature) + "; collectives are called by one thread at a time");
            }
            entered++;
            this.signature = signature;
            passedBy = -1;
            check();
            active = true;
            begun = true;
        } finally {
            if (!begun) {
                engine.unlock();
            }
        }
    }

    public void leave() {
        active = false;
        try {
            engine.push();
        } finally {
            engine.unlock();
        }
    }

    /** Returns the number of the latest collective, counted from 1. */
    public long number() {
        return entered;
    }

    /** Returns how many collectives this rank has been through, for its closing notice. */
    public long finished() {
        return active ? entered - 1 : entered;
    }

    /** Throws if the current collective can never finish. */
    public void check() {
        if (broken != null) {
            throw new RmaException("rank " + context.rank() + ": a collective failed, and broke its group: " + broken);
        }
        if (context.closing().isUnmatched(entered)) {
            throw context.closing().unmatchedCollective(this.toString());
        }
    }

    @Override
    public String toString() {
        return CollectiveKind.describe(signature) + ", collective number " + entered;
    }

    /** Returns whether no collective can finish any more, so that data for one may be dropped. */
    boolean isOver() {
        return broken != null
                || context.closing().isClosed()
                || (!active && context.closing().isUnmatched(entered));
    }

    long signature() {
        return signature;
    }

    /** Returns whether a record belongs to the current collective. If not, the ranks disagree, and the group breaks. */
    boolean agrees(int source, long number, long theirs) {
        if (number != entered || theirs != signature) {
            breakGroup(context.name(context.rank()) + " called " + this + ", but " + context.name(source) + " called "
                    + CollectiveKind.describe(theirs) + ", collective number " + number);
        }
        return broken == null;
    }

    /** Asks a late rank what it is doing. Words: the collective's number and signature. */
    void probe(int rank) {
        context.reply(rank, MessageType.PROBE, entered, signature, 0);
    }

    /** Breaks the group if a rank that this one still waits for has said that it is past the collective. */
    void checkNotPassedBy(int rank) {
        if (passedBy == rank) {
            breakGroup(context.name(context.rank()) + " waits for " + context.name(rank) + " in " + this
                    + ", but that rank has left it; they disagree on the call, or its arguments there were refused");
        }
    }

    void breakGroup(String reason) {
        if (broken == null) {
            broken = reason;
            for (int neighbour : context.group().neighbours()) {
                context.peer(neighbour).replyText(MessageType.BROKEN, context.handleAt(neighbour), 0, reason);
            }
        }
    }

    private boolean onProbe(Message message) {
        long number = message.word(0);
        if (number == entered && active) {
            var _ = agrees(message.source(), number, message.word(1));
        } else if (number <= entered) {
            // It follows all that this rank sent in that collective, since a send is written before its call returns.
            context.reply(message.source(), MessageType.PASSED, number, 0, 0);
        }
        return true;
    }

    private boolean onPassed(Message message) {
        if (message.word(0) == entered) {
            passedBy = message.source();
        }
        return true;
    }

    private boolean onBroken(Message message) {
        breakGroup(message.text());
        return true;
    }
}
