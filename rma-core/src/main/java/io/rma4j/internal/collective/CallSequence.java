package io.rma4j.internal.collective;

import io.rma4j.RmaException;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a context's collectives, and finds out when ranks disagree on one. Some disagreements show in no data, as when
 * two ranks each take the other for the root, so a rank that has waited a while probes the one that it waits for.
 * It needs the progress lock.
 */
public final class CallSequence implements Handler {
    private final Context context;
    private final Engine engine;
    private long entered;
    private long signature;
    private long size;
    private boolean active;
    private int awaited;
    private int passedBy = Steps.NOBODY;
    private @Nullable String broken;
    private int culprit;

    public CallSequence(Context context) {
        this.context = context;
        this.engine = context.engine();
        context.on(MessageType.PROBE, this);
        context.on(MessageType.PASSED, this);
        context.on(MessageType.BROKEN, this);
    }

    /** Begins the next collective. If it returns, {@link #end} must follow. */
    public void begin(long signature, long size) {
        context.checkOpen();
        if (active) {
            throw new IllegalStateException("rank " + context.rank() + ": another thread is in "
                    + CollectiveKind.describe(this.signature, this.size)
                    + "; collectives are called by one thread at a time");
        }
        entered++;
        this.signature = signature;
        this.size = size;
        passedBy = Steps.NOBODY;
        check();
        active = true;
    }

    public void end() {
        active = false;
        engine.push();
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
            String message = "rank " + context.rank() + ": a collective failed, and broke its group: " + broken;
            throw culprit == Steps.NOBODY ? new RmaException(message) : engine.blame(culprit, message);
        }
        if (context.closing().isUnmatched(entered)) {
            throw context.closing().unmatchedCollective(this.toString());
        }
    }

    @Override
    public String toString() {
        return describe(entered, signature, size);
    }

    long signature() {
        return signature;
    }

    long size() {
        return size;
    }

    boolean isAsync() {
        return (signature & CollectiveKind.ASYNC) != 0;
    }

    boolean isActive() {
        return active;
    }

    /** Returns whether a collective has begun, and may still finish. */
    boolean isWaiting() {
        return active && !isOver();
    }

    boolean isBroken() {
        return broken != null;
    }

    /** Returns whether no collective can finish any more, so that data for one may be dropped. */
    boolean isOver() {
        return broken != null
                || context.closing().isClosed()
                || (!active && context.closing().isUnmatched(entered));
    }

    boolean isCurrent(long number, long signature, long size) {
        return number == entered && signature == this.signature && size == this.size;
    }

    /** Returns whether a record belongs to the current collective. If not, the ranks disagree, and the group breaks. */
    boolean agrees(int source, long number, long signature, long size) {
        if (!isCurrent(number, signature, size)) {
            breakGroup(context.name(context.rank()) + " called " + this + ", but " + context.name(source) + " called "
                    + describe(number, signature, size));
        }
        return broken == null;
    }

    /** Notes whom the current collective waits for, and throws if it waits in vain. */
    void waitsFor(int rank) {
        awaited = rank;
        if (passedBy == rank) {
            breakGroup(context.name(context.rank()) + " waits for " + describeWait()
                    + ", but that rank has left it; they disagree on the call, or its arguments there were refused");
        }
        check();
    }

    String describeWait() {
        return context.name(awaited) + " in " + this;
    }

    /** Asks the awaited rank what it is doing. Words: the collective's number, signature and size. */
    void probe() {
        context.reply(awaited, MessageType.PROBE, entered, signature, size);
    }

    /** Makes this and all later collectives throw, on every rank. */
    void breakGroup(String reason) {
        breakGroup(reason, Steps.NOBODY);
    }

    /** Breaks the group, and blames a rank of the world, so that a job which ends over this reports that rank's error. */
    void breakGroup(String reason, int culprit) {
        if (broken == null) {
            broken = reason;
            this.culprit = culprit;
            for (int neighbour : context.group().neighbours()) {
                context.peer(neighbour).replyText(MessageType.BROKEN, context.handleAt(neighbour), culprit, reason);
            }
        }
    }

    @Override
    public boolean handle(Message message) {
        long number = message.word(0);
        if (message.type() == MessageType.BROKEN) {
            Message.require(number >= Steps.NOBODY && number < engine.hosts().ranks(), "it blames no rank");
            breakGroup(message.text(), (int) number);
        } else if (message.type() == MessageType.PASSED) {
            passedBy = number == entered ? message.source() : passedBy;
        } else if (number == entered && active) {
            var _ = agrees(message.source(), number, message.word(1), message.word(2));
        } else if (number <= entered && broken == null && !context.closing().isUnmatched(number)) {
            // It follows all that this rank sent in that collective, since a step ends only when its send is written.
            // A rank that left over a failure says nothing, or this could pass the news of the real cause.
            context.reply(message.source(), MessageType.PASSED, number, 0, 0);
        }
        return true;
    }

    private static String describe(long number, long signature, long size) {
        return CollectiveKind.describe(signature, size) + ", collective number " + number;
    }
}
