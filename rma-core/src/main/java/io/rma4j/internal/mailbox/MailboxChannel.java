package io.rma4j.internal.mailbox;

import io.rma4j.RmaException;
import io.rma4j.internal.config.Setting;
import io.rma4j.internal.deadlock.BlockingCall;
import io.rma4j.internal.deadlock.WaitCycles;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * The part of a mailbox that the engine drives: it takes the mailbox's records, keeps its counts, and says when a wait
 * for it is over. Whole batches pass through it. Everything but {@link #needsAttention} needs the progress lock.
 */
final class MailboxChannel implements Handler, Condition, BlockingCall {
    private final Context context;
    private final Mailboxes siblings;
    private final String name;
    private final long overflowLimit;
    private final BatchPool pool = new BatchPool();
    private final BatchSender sender;
    private final BatchReceiver receiver;
    private final TerminationDetector detector;

    /** Whether a send must do more than pack its message: handle batches, wait for a backlog, or throw. */
    private volatile boolean attention;

    /** How many drains this rank has left. */
    private long phase;

    private long sent;
    private long handled;
    private boolean inCall;
    private boolean draining;
    private boolean closing;
    private long awaitedChanges;
    private int timesLate;
    private @Nullable String broken;

    MailboxChannel(Context context, Mailboxes siblings, int number, long overflowLimit) {
        this.context = context;
        this.siblings = siblings;
        this.name = "mailbox " + number;
        this.overflowLimit = overflowLimit;
        this.sender = new BatchSender(context, pool);
        this.receiver = new BatchReceiver(context, pool, overflowLimit);
        this.detector = new TerminationDetector(context);
        context.on(MessageType.MAIL, this);
        context.on(MessageType.MAIL_CREDIT, this);
        context.on(MessageType.MAIL_STALLED, this);
        context.on(MessageType.MAIL_COUNTS, this);
        context.on(MessageType.MAIL_ANSWER, this);
        context.whenEnded(() -> attention = true);
    }

    @Override
    public boolean handle(Message message) {
        if (context.closing().isClosed()) {
            return true;
        }
        switch (message.type()) {
            case MAIL -> {
                // Only a rank that has heard the end of a drain that this one is still in can be a phase ahead.
                long stamp = message.word(0);
                Message.require(stamp == phase || (draining && stamp == phase + 1), "a batch is of the wrong phase");
                receiver.onPiece(message);
                attention = true;
            }
            case MAIL_CREDIT -> sender.onCredit(message);
            case MAIL_STALLED -> {
                receiver.onStalled(message);
                if (siblings.isAnyWaiting()) {
                    widen();
                }
            }
            case MAIL_COUNTS -> detector.onCounts(message);
            default -> detector.onAnswer(message);
        }
        return true;
    }

    boolean needsAttention() {
        return attention;
    }

    BatchPool pool() {
        return pool;
    }

    /** Begins a call of the program's. If it returns, {@link #endCall} must follow. */
    void beginCall(boolean isDrain) {
        check();
        if (inCall) {
            throw new IllegalStateException("rank " + context.rank() + ": another thread is in a call on " + name
                    + "; one thread at a time uses a mailbox");
        }
        inCall = true;
        draining = isDrain;
    }

    void endCall() {
        inCall = false;
        draining = false;
        attention = !isUsable() || sender.hasBacklog() || receiver.waiting(phase) > 0;
    }

    /** Spares a handler's later sends the slow path. The call that runs the handler looks again when it ends. */
    void postponeAttention() {
        attention = !inCall || !isUsable();
    }

    /** Throws unless what is sent now could still be drained. */
    void check() {
        context.checkOpen();
        if (broken != null) {
            throw new RmaException("rank " + context.rank() + ": " + broken);
        }
        if (context.closing().isUnmatched(phase + 1)) {
            throw context.closing().unmatchedCollective("drain number " + (phase + 1));
        }
    }

    /** Notes that the program is closing the mailbox, and returns whether a last drain could still succeed. */
    boolean beginClosing() {
        closing = true;
        return isUsable();
    }

    private boolean isUsable() {
        return broken == null
                && !context.closing().isClosed()
                && context.engine().isRunning();
    }

    /** Sends or queues a finished batch. It never waits. */
    void submit(int target, Batch batch, boolean fromHandler) {
        batch.phase = phase;
        batch.overflowBytes = fromHandler ? batch.cost() : 0;
        sent += batch.messages;
        if (target == context.rank()) {
            receiver.addOwn(batch);
        } else {
            sender.send(target, batch);
        }
    }

    /** Returns why the job must fail, if the handlers have queued too much. */
    @Nullable
    RmaException overflow() {
        long queued = sender.overflowBytes() + receiver.overflowBytes();
        if (queued <= overflowLimit) {
            return null;
        }
        return new RmaException("rank " + context.rank() + ": the handlers of " + name + " have queued " + queued
                + " bytes of messages, but " + Setting.MAILBOX_OVERFLOW.key() + " is " + overflowLimit
                + "; raise it, or drain between the steps of the computation");
    }

    /** Returns how many batches could be handled now. */
    int waiting() {
        return receiver.waiting(phase);
    }

    Batch take() {
        return receiver.take();
    }

    void release(Batch batch) {
        handled += batch.messages;
        receiver.release(batch);
        context.engine().push();
    }

    boolean hasBacklog() {
        return sender.hasBacklog();
    }

    /** Takes a drain as far as it can go now, and returns whether it is over. No batch may be part-filled. */
    boolean advanceDrain() {
        // A rank with work left would only make the round fail.
        if (detector.drains() == phase && !detector.hasJoined() && waiting() == 0 && !sender.hasBacklog()) {
            detector.join(sent, handled);
            context.engine().push();
        }
        if (detector.drains() == phase) {
            return false;
        }
        phase++;
        return true;
    }

    /** Waits until a batch can be handled, a queued one has left, or a round of counting has ended. */
    void awaitChange() {
        if (draining && !detector.hasJoined() && !sender.hasBacklog()) {
            // The round that this rank has just completed was not the last, and the next needs its counts.
            return;
        }
        siblings.beginWait();
        try {
            awaitedChanges = changes();
            context.await(this, 0);
        } finally {
            timesLate = 0;
            siblings.endWait();
        }
    }

    private long changes() {
        return sender.written() + detector.round();
    }

    private boolean hasChanged() {
        return changes() != awaitedChanges || waiting() > 0;
    }

    @Override
    public boolean isMet(long unused) {
        if (hasChanged()) {
            return true;
        }
        check();
        return false;
    }

    @Override
    public void whenLate(long unused) {
        sender.askForCredit();
        siblings.widenAll();
        if (++timesLate > WaitCycles.LATE_BEFORE_BLOCKED) {
            WaitCycles.of(context.engine()).declare(this, timesLate);
        }
    }

    @Override
    public int blockedOn() {
        if (timesLate <= WaitCycles.LATE_BEFORE_BLOCKED || hasChanged()) {
            return -1;
        }
        if (!sender.hasBacklog()) {
            return context.group().member(detector.awaitedRank());
        }
        int target = sender.slowestTarget();
        return sender.lacksCredit(target) ? context.group().member(target) : -1;
    }

    @Override
    public int reluctance() {
        return closing ? CLEANS_UP : 0;
    }

    @Override
    public void giveUp(String reason, int culprit) {
        broken = reason;
    }

    @Override
    public String describeCall() {
        return sender.hasBacklog()
                ? "a send of " + name + " (drain it first, before any other collective)"
                : "drain number " + (phase + 1) + " of " + name;
    }

    /** Gives more credit to the ranks that wait for it, unless a thread is here to handle their batches. */
    void widen() {
        if (!inCall) {
            receiver.widen();
        }
    }

    @Override
    public String describe(long unused) {
        int rank = sender.hasBacklog() ? sender.slowestTarget() : detector.awaitedRank();
        return context.name(rank) + " in " + describeCall() + ", with " + sent + " messages sent and " + handled
                + " handled here";
    }

    /** Closes this rank's end without draining, and returns whether the mailbox was open. */
    boolean close() {
        if (context.closing().isClosed()) {
            return false;
        }
        attention = true;
        sender.discard();
        receiver.discard();
        siblings.remove(this);
        context.closing().close(phase);
        return true;
    }

    String name() {
        return name;
    }
}
