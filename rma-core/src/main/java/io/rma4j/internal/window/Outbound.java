package io.rma4j.internal.window;

import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Outgoing.Step;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.trace.Trace;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * This rank's operations at one target: their order, their count, and the waits that bound them. A fetch is acknowledged
 * by its reply, so only writes are counted. All but {@link #reportRefusal} needs the progress lock.
 */
final class Outbound {
    /** The bytes of old values that one origin may make a target hold for it. */
    static final int FETCH_CREDIT = 1 << 20;

    final Context context;
    final int rank;
    final int handle;
    final Unfinished unfinished = new Unfinished();
    final TypeCache.Sent types = new TypeCache.Sent();

    int fetchCredit = FETCH_CREDIT;
    boolean lockRequested;

    private final Routes routes;
    private final Engine engine;
    private final Condition room;
    private final Condition replied;
    private final Condition finishedBelow;
    private final Condition confirmedUpTo;
    private @Nullable Peer peer;
    private ScalarMessages.@Nullable Fetch spareFetch;
    private long written;
    private long flushRequested;
    private long confirmed;
    private long tallied;
    private volatile @Nullable RuntimeException refusal;

    Outbound(Routes routes, int rank) {
        this.routes = routes;
        this.context = routes.context();
        this.engine = context.engine();
        this.rank = rank;
        this.handle = context.handleAt(rank);
        this.room = until(slot -> (slot == 0 || !unfinished.isFull()) && peer().hasRoom(0), "take more operations");
        this.replied = until(id -> unfinished.find(id) == null, "answer a fetch");
        this.finishedBelow = until(unfinished::areFinishedBelow, "finish its transfers");
        this.confirmedUpTo = until(count -> confirmed >= count, "acknowledge a flush");
    }

    /** Makes a condition that only the target's handlers can bring about, and so ends when the window is released. */
    Condition until(LongPredicate holds, String what) {
        return Condition.of(
                argument -> {
                    if (holds.test(argument)) {
                        return true;
                    }
                    if (context.closing().haveAllClosed()) {
                        throw context.closedError();
                    }
                    return false;
                },
                _ -> context.name(rank) + " to " + what);
    }

    /** Writes a scalar. */
    void write(MessageType type, long word, long bits) {
        routes.checkNotClosed();
        Peer to = peer();
        while (!to.isInOrder() || !to.writePair(type, handle, word, bits)) {
            awaitRoom(room, 0);
        }
        written++;
    }

    /** Adds a signal right behind the put just started, so that no other thread's write comes between them. */
    void signal(long word, long bits) {
        peer().request(MessageType.SIGNAL, handle, word, bits, 0);
        written++;
    }

    long fetch(long word, long bits, long expected, int mode) {
        routes.checkNotClosed();
        Peer to = peer();
        while (unfinished.isFull()
                || !to.isInOrder()
                || !ScalarMessages.writeFetch(to, handle, word, bits, expected, mode, unfinished.next())) {
            awaitRoom(room, 1);
        }
        ScalarMessages.Fetch fetch = spareFetch != null ? spareFetch : new ScalarMessages.Fetch();
        spareFetch = null;
        long id = unfinished.next();
        unfinished.add(fetch);
        engine.await(replied, id);
        spareFetch = fetch;
        return fetch.take();
    }

    /** Starts a bulk operation, and returns null if it is done with its buffers already. */
    @Nullable
    Operation start(Plan plan) {
        routes.checkNotClosed();
        if (plan.size() == 0) {
            return null;
        }
        while (unfinished.isFull()) {
            awaitRoom(finishedBelow, unfinished.next() - Unfinished.LIMIT + 1);
        }
        // Nothing may be queued once a failure has emptied the queues.
        engine.checkRunning();
        Peer to = peer();
        Operation operation = new Operation(this, plan, unfinished.next());
        unfinished.add(operation);
        written += plan.access().fetches() ? 0 : 1;
        if (!to.isInOrder() || !writeNow(operation, to)) {
            to.request(operation);
        }
        return operation.isFinished() ? null : operation;
    }

    /** Asks the target to acknowledge every write so far, in the same frame as the last of them if it can. */
    void requestFlush() {
        if (flushRequested < written) {
            flushRequested = written;
            peer().request(MessageType.FLUSH, handle, written, 0, 0);
        }
    }

    void awaitFlush() {
        long next = unfinished.next();
        engine.await(confirmedUpTo, flushRequested);
        engine.await(finishedBelow, next);
    }

    /** Waits until every operation so far is done with its buffers. */
    void awaitLocalCompletion() {
        engine.await(finishedBelow, unfinished.next());
    }

    long written() {
        return written;
    }

    void confirm(long count) {
        Message.require(count >= 0 && count <= flushRequested, "it acknowledges writes that were never sent");
        confirmed = Math.max(confirmed, count);
    }

    /** Returns the number of writes that no fence has counted yet. */
    long takeUntallied() {
        long count = written - tallied;
        tallied = written;
        return count;
    }

    /** Notes that a fence has done the work of a flush. */
    void fenced() {
        flushRequested = Math.max(flushRequested, tallied);
        confirmed = Math.max(confirmed, tallied);
    }

    void refuseWrite(RuntimeException why) {
        if (refusal == null) {
            refusal = why;
        }
    }

    void reportRefusal() {
        RuntimeException why = refusal;
        if (why != null) {
            refusal = null;
            throw why;
        }
    }

    private boolean writeNow(Operation operation, Peer to) {
        try {
            return operation.writeNext(to) == Step.DONE;
        } catch (RuntimeException | Error e) {
            // The write is counted, and part of it may have left.
            throw engine.failedWrite(e);
        }
    }

    private void awaitRoom(Condition condition, long argument) {
        Trace.Call event = Trace.begin(Trace.Kind.BACK_PRESSURE);
        engine.await(condition, argument);
        Trace.end(event, engine.rank(), "operation", rank);
        routes.checkNotClosed();
    }

    private Peer peer() {
        Peer known = peer;
        if (known == null) {
            known = context.peer(rank);
            peer = known;
        }
        return known;
    }
}
