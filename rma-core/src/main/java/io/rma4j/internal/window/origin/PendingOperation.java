package io.rma4j.internal.window.origin;

import io.rma4j.Request;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Outgoing;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Transfer;
import io.rma4j.internal.window.wire.BulkRecord;
import io.rma4j.internal.window.wire.TypeCache;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An operation at its origin, from its first record until its last piece has left or its reply has landed. It is a bulk
 * operation or a scalar fetch, and needs the progress lock.
 */
final class PendingOperation implements Outgoing, Condition {
    // The stages for which a caller can wait.
    private static final long FINISHED = 0;
    private static final long SENT = 1;

    private final Transfer transfer = new Transfer(0);
    private HandlerRoute route;
    private long id;
    private boolean scalar;
    private int typeSlot;
    private long sent;
    private long answered;
    private long fetchedBits;
    private boolean finished;
    private @Nullable RuntimeException refusal;
    private @Nullable Completion request;

    PendingOperation(HandlerRoute route) {
        this.route = route;
    }

    /** Makes this the next operation of a route: a scalar fetch, unless {@link #describe} follows. */
    PendingOperation reset(HandlerRoute route) {
        this.route = route;
        id = route.pending.next();
        scalar = true;
        finished = false;
        refusal = null;
        return this;
    }

    void describe(Transfer described) {
        transfer.copy(described);
        scalar = false;
        typeSlot = described.indices != null ? BulkRecord.SCATTERED : TypeCache.UNTYPED;
        sent = 0;
        answered = 0;
    }

    /** Waits until the operation is done with its buffers, and returns what a scalar fetch got. It ends its use. */
    long await() {
        if (!finished) {
            route.engine.await(this, FINISHED);
        }
        route.origin.giveBack(this);
        if (refusal != null) {
            throw refusal;
        }
        return fetchedBits;
    }

    /** Returns a request for the operation, or null if it is done already. It ends its use by the caller. */
    @Nullable
    Request toRequest() {
        if (typeSlot == BulkRecord.SCATTERED) {
            // The caller may change its indices as soon as the call returns.
            route.engine.await(this, SENT);
        }
        if (finished && refusal == null) {
            route.origin.giveBack(this);
            return null;
        }
        Completion made = new Completion(route.engine) {
            @Override
            protected String description() {
                return isFinished() ? "nothing" : PendingOperation.this.describe(0);
            }
        };
        if (finished) {
            made.finish(refusal);
        } else {
            request = made;
        }
        return made;
    }

    @Override
    public boolean isMet(long stage) {
        boolean met = finished || (stage == SENT && sent == transfer.size);
        if (!met) {
            route.origin.routes.checkNotReleased();
        }
        return met;
    }

    @Override
    public String describe(long unused) {
        String target = route.context.name(route.rank);
        return scalar
                ? target + " to answer a fetch"
                : "its " + transfer.kind.phrase() + " " + target + " of " + transfer.size + " bytes";
    }

    @Override
    public Step writeNext(Peer peer) {
        Shape type = transfer.targetType;
        if (type != null && typeSlot == TypeCache.UNTYPED) {
            typeSlot = route.types().slotOf(type);
            if (typeSlot == TypeCache.UNTYPED) {
                return route.types().writeNext(peer, route.handle, type) ? Step.MORE : Step.NO_ROOM;
            }
        }
        boolean scattered = typeSlot == BulkRecord.SCATTERED;
        boolean fetches = transfer.kind.fetches();
        // A plain get asks for all its bytes in one record, and its reply takes no memory at the target.
        boolean asksAtOnce = transfer.kind == OperationKind.GET && !scattered;
        int bytes = asksAtOnce ? 0 : nextPiece(peer);
        if (!transfer.source.isAccessible() || (fetches && bytes > route.fetchCredit)) {
            return Step.HELD;
        }
        long details = BulkRecord.details(transfer, typeSlot, PendingTable.slot(id), bytes);
        boolean written;
        if (scattered) {
            written = route.origin.piece().write(peer, route.handle, transfer, sent, details);
        } else if (transfer.hasSource()) {
            written = peer.writePiece(
                    MessageType.BULK,
                    route.handle,
                    transfer.offset,
                    transfer.size,
                    sent,
                    details,
                    transfer.source,
                    bytes);
        } else {
            written = peer.write(MessageType.BULK, route.handle, transfer.offset, transfer.size, sent, details);
        }
        if (!written) {
            return Step.NO_ROOM;
        }
        sent += asksAtOnce ? transfer.size : bytes;
        route.fetchCredit -= fetches ? bytes : 0;
        if (sent < transfer.size) {
            return Step.MORE;
        }
        if (!fetches) {
            end();
        }
        return Step.DONE;
    }

    void onScalarReply(long bits) {
        Message.require(scalar, "it answers a bulk operation with a scalar");
        fetchedBits = bits;
        end();
    }

    /** Takes a piece of the reply, or returns false if only another thread may touch the buffer. */
    boolean onBulkReply(Message message) {
        Message.require(expects(message), "a piece of a reply is out of place");
        Span result = transfer.result;
        if (!result.isAccessible()) {
            return false;
        }
        // A scattered fetch gives the elements that were attached, even if others were not.
        if (refusal == null || typeSlot == BulkRecord.SCATTERED) {
            result.advance(message.placed());
            result.write(message.frame(), message.dataAt() + message.placed(), message.dataLength() - message.placed());
        }
        answer(message.dataLength());
        return true;
    }

    /** Returns where a piece of the reply goes, if that is one run that this thread may touch. */
    @Nullable
    MemorySegment placeOf(Message message) {
        Span result = transfer.result;
        return expects(message) && refusal == null && result.isContiguous() && result.isAccessible()
                ? result.memory().asSlice(result.offset(), message.dataLength())
                : null;
    }

    /** Learns that the target will send nothing for the next bytes of the reply. */
    void onRefused(long bytes, RuntimeException why) {
        refusal = why;
        if (scalar) {
            end();
        } else {
            Message.require(transfer.kind.fetches() && bytes >= 0 && bytes <= sent - answered, "a false refusal");
            answer(bytes);
        }
    }

    private boolean expects(Message piece) {
        return !scalar && transfer.kind.fetches() && piece.word(1) == answered && piece.dataLength() <= sent - answered;
    }

    private int nextPiece(Peer peer) {
        Shape type = transfer.targetType;
        int limit;
        if (typeSlot == BulkRecord.SCATTERED) {
            limit = route.origin.piece().mostBytes(peer, transfer);
        } else if (transfer.size - sent <= peer.eagerLimit() && !transfer.kind.fetches()) {
            limit = peer.eagerLimit();
        } else if (transfer.kind == OperationKind.PUT && type == null) {
            limit = peer.maxPlacedPiece(transfer.source);
        } else {
            limit = Math.min(peer.maxPiece(transfer.source), BulkRecord.FETCH_CREDIT / 4);
        }
        if (transfer.size - sent <= limit) {
            return (int) (transfer.size - sent);
        }
        if (type == null || type.element() != null || !transfer.kind.isAtomic()) {
            return limit;
        }
        // The type has elements of several sizes, and an accumulate must not be cut inside one.
        transfer.place.reset(Buffer.NONE.memory(), 0, type).seek(sent);
        return (int) transfer.place.wholeElements(limit);
    }

    private void answer(long bytes) {
        answered += bytes;
        route.fetchCredit += transfer.kind.isAtomic() || typeSlot == BulkRecord.SCATTERED ? (int) bytes : 0;
        if (answered == transfer.size) {
            end();
        }
    }

    void end() {
        route.pending.remove(id);
        finished = true;
        if (!scalar) {
            transfer.clear();
        }
        Completion told = request;
        if (told != null) {
            request = null;
            told.finish(refusal);
            route.origin.giveBack(this);
        }
    }
}
