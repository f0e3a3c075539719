package io.rma4j.internal.window.origin;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Outgoing;
import io.rma4j.internal.engine.Outgoing.Step;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.trace.Trace;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.route.ElementBatch;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.internal.window.route.Transfer;
import io.rma4j.internal.window.wire.BulkRecord;
import io.rma4j.internal.window.wire.ScalarRecord;
import io.rma4j.internal.window.wire.TypeCache;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The route to memory that only its owner's handlers touch: each operation takes the progress lock, and becomes records.
 * A fetch is acknowledged by its reply, so only writes are counted. A subclass may move some transfers in another way.
 */
public class HandlerRoute extends Route implements Handler, Condition {
    // What a thread waits for. The argument of a wait is a count or an operation's number, above one of these.
    private static final int ROOM = 0;
    private static final int FINISHED_BELOW = 1;
    private static final int CONFIRMED = 2;
    private static final int WAIT_BITS = 2;

    /** An async transfer this large is worth waking the background thread, so that it overlaps the caller's work. */
    private static final long OVERLAPPED_BYTES = 128 << 10;

    protected final Context context;
    protected final Engine engine;
    final Origin origin;
    final int handle;
    final PendingTable pending = new PendingTable();
    int fetchCredit = BulkRecord.FETCH_CREDIT;
    long written;
    long confirmed;

    private final Routes routes;
    private @Nullable Peer peer;
    private TypeCache.@Nullable Sent types;
    private long flushRequested;
    private volatile @Nullable RuntimeException refusal;

    protected HandlerRoute(Origin origin, int rank, Synchroniser synchroniser) {
        super(origin.routes, rank, synchroniser);
        this.origin = origin;
        this.routes = origin.routes;
        this.context = routes.context;
        this.engine = context.engine();
        this.handle = context.handleAt(rank);
    }

    @Override
    public long scalar(OperationKind kind, long offset, Element element, Op op, long bits, long expected) {
        long word = ElementBatch.word(offset, element, op);

        engine.lock();
        try {
            routes.checkNotClosed();
            if (kind.fetches()) {
                return fetch(kind, word, bits, expected);
            }
            write(kind == OperationKind.PUT ? MessageType.PUT_SCALAR : MessageType.ACCUMULATE_SCALAR, word, bits);

            return 0;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            try {
                engine.unlock();
            } catch (Error _) {
                engine.held = 0;
            }
        }
    }

    @Override
    public @Nullable Request transfer(Transfer transfer) {
        engine.lock();
        try {
            routes.checkNotClosed();
            if (transfer.size == 0) {
                return null;
            }
            PendingOperation operation = start(transfer);
            if (transfer.async) {
                Request request = operation.toRequest();
                if (request != null && transfer.size >= OVERLAPPED_BYTES) {
                    engine.handOver();
                }
                return request;
            }
            var _ = operation.await();
            return null;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    @Override
    public void putSignal(Transfer put, long signalOffset, long signal, Op op) {
        long word = ElementBatch.word(signalOffset, Element.LONG, op);
        engine.lock();
        try {
            routes.checkNotClosed();
            if (put.size == 0) {
                write(MessageType.ACCUMULATE_SCALAR, word, signal);
                engine.push();
                return;
            }
            PendingOperation data = start(put);
            // It is queued without waiting for room, so that no other thread's write comes between the two.
            peer().request(MessageType.SIGNAL, handle, word, signal, 0);
            written++;
            engine.push();
            var _ = data.await();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    @Override
    public void flush() {
        engine.lock();
        try {
            startFlush();
            long next = pending.next();
            if (confirmed < flushRequested) {
                await(CONFIRMED, flushRequested);
            }
            if (!pending.areFinishedBelow(next)) {
                await(FINISHED_BELOW, next);
            }
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            try {
                engine.unlock();
            } catch (Error _) {
                engine.held = 0;
            }
        }
    }

    /** Asks the target to acknowledge every write so far, in the same frame as the last of them if it can. */
    @Override
    public void startFlush() {
        if (flushRequested < written) {
            peer().request(MessageType.FLUSH, handle, written, 0, 0);
            flushRequested = written;
        }
    }

    /** A get reads the window until its reply has left, so it must end before the target is let go. */
    @Override
    public long drain() {
        await(FINISHED_BELOW, pending.next());
        return written;
    }

    @Override
    public void confirm(long writes) {
        flushRequested = Math.max(flushRequested, writes);
        confirmed = Math.max(confirmed, writes);
    }

    @Override
    public final @Nullable RuntimeException takeRefusal() {
        RuntimeException why = refusal;
        if (why != null) {
            refusal = null;
        }
        return why;
    }

    @Override
    protected final Handler replies() {
        return this;
    }

    @Override
    public final boolean handle(Message reply) {
        MessageType type = reply.type();
        if (type == MessageType.SCALAR_REPLY) {
            pending.answeredBy(reply).onScalarReply(reply.word(1));
        } else if (type == MessageType.FLUSHED) {
            long count = reply.word(0);
            Message.require(count >= 0 && count <= flushRequested, "it acknowledges writes that were never sent");
            confirmed = Math.max(confirmed, count);
        } else if (type == MessageType.BULK_REPLY) {
            return pending.answeredBy(reply).onBulkReply(reply);
        } else {
            onRefused(reply);
        }
        return true;
    }

    @Override
    public final @Nullable MemorySegment placeOf(Message reply) {
        return pending.answeredBy(reply).placeOf(reply);
    }

    @Override
    public final boolean isMet(long argument) {
        int what = (int) argument & ((1 << WAIT_BITS) - 1);
        long number = argument >> WAIT_BITS;
        boolean met = what == CONFIRMED
                ? confirmed >= number
                : what == FINISHED_BELOW ? pending.areFinishedBelow(number) : peer().hasRoom(0);
        if (!met) {
            routes.checkNotReleased();
        }
        return met;
    }

    @Override
    public final String describe(long argument) {
        return context.name(rank)
                + switch ((int) argument & ((1 << WAIT_BITS) - 1)) {
                    case CONFIRMED -> " to acknowledge a flush";
                    case FINISHED_BELOW -> " to finish its transfers";
                    default -> " to take more operations";
                };
    }

    TypeCache.Sent types() {
        types = types != null ? types : new TypeCache.Sent();
        return types;
    }

    /** Returns what takes the newest pending operation to the target, and counts it if the target will. */
    Outgoing carrierOf(PendingOperation operation, Transfer transfer) {
        written += transfer.kind.fetches() ? 0 : 1;
        return operation;
    }

    private void write(MessageType type, long word, long bits) {
        Peer to = peer();
        while (!to.isInOrder() || !to.writePair(type, handle, word, bits)) {
            awaitRoom(ROOM, 0);
        }
        written++;
    }

    private long fetch(OperationKind kind, long word, long bits, long expected) {
        Peer to = peer();
        while (true) {
            awaitSlot();
            long last = ScalarRecord.fetchWord(PendingTable.slot(pending.next()), kind);
            if (to.isInOrder() && to.write(MessageType.FETCH_SCALAR, handle, word, bits, expected, last)) {
                break;
            }
            awaitRoom(ROOM, 0);
        }
        PendingOperation operation = origin.borrow(this);
        pending.add(operation);
        return operation.await();
    }

    private PendingOperation start(Transfer transfer) {
        awaitSlot();
        // Nothing may be queued once a failure has emptied the queues.
        engine.checkRunning();
        PendingOperation operation = origin.borrow(this);
        operation.describe(transfer);
        pending.add(operation);
        try {
            Outgoing item = carrierOf(operation, transfer);
            Peer to = peer();
            if (!to.isInOrder() || item.writeNext(to) != Step.DONE) {
                to.request(item);
            }
        } catch (RuntimeException e) {
            // The write is counted, and part of it may have left.
            throw engine.failedWrite(e);
        }
        return operation;
    }

    private void onRefused(Message reply) {
        boolean write = reply.word(0) == BulkRecord.WRITE;
        RuntimeException why = new IndexOutOfBoundsException("rank " + context.rank() + ": the "
                + (write ? "write" : "read") + " at index " + (reply.word(1) >> routes.element.shift()) + " of rank "
                + rank + " does not lie within one segment that is attached there");
        if (!write) {
            pending.answeredBy(reply).onRefused(reply.word(2), why);
        } else if (refusal == null) {
            refusal = why;
        }
    }

    private void awaitSlot() {
        while (pending.isFull()) {
            awaitRoom(FINISHED_BELOW, pending.next() - BulkRecord.SLOTS + 1);
        }
    }

    private void awaitRoom(int what, long number) {
        Trace.Call event = Trace.begin(Trace.Kind.BACK_PRESSURE);
        await(what, number);
        Trace.end(event, engine.name(), engine.rank(), "operation", rank);
        routes.checkNotClosed();
    }

    private void await(int what, long number) {
        engine.await(this, number << WAIT_BITS | what);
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
