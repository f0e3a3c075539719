package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.Outgoing;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A bulk operation at its origin, from its first record until its last piece has left or its reply has landed. */
final class Operation extends Completion implements Outgoing, Unfinished.Entry {
    private final Outbound outbound;
    private final Plan plan;
    private final long id;
    private final Span source;
    private final Span result;

    /** A walk over the target's type, if pieces must be cut between elements of several sizes. */
    private final @Nullable Span mixed;

    private int typeSlot;
    private long sent;
    private long answered;
    private @Nullable RuntimeException refusal;

    Operation(Outbound outbound, Plan plan, long id) {
        super(outbound.context.engine());
        this.outbound = outbound;
        this.plan = plan;
        this.id = id;
        this.source = Span.of(plan.source());
        this.result = Span.of(plan.result());
        Shape type = plan.type();
        boolean isMixed = plan.access().isAtomic() && type != null && type.element() == null;
        this.mixed = isMixed ? Span.of(Buffer.NONE.memory(), 0, type) : null;
    }

    @Override
    public Step writeNext(Peer peer) {
        Shape type = plan.type();
        if (type != null && typeSlot == TypeCache.UNTYPED) {
            typeSlot = outbound.types.slotOf(type);
            if (typeSlot == TypeCache.UNTYPED) {
                return outbound.types.writeNext(peer, outbound.handle, type) ? Step.MORE : Step.NO_ROOM;
            }
        }
        if (plan.access() == Access.GET) {
            boolean written = BulkMessages.write(peer, outbound.handle, plan, typeSlot, id, 0, null, 0);
            sent = written ? plan.size() : 0;
            return written ? Step.DONE : Step.NO_ROOM;
        }
        return writePiece(peer);
    }

    /** Takes a piece of the reply, or returns false if only another thread may touch the buffer. */
    boolean land(long position, Message message) {
        int length = message.dataLength();
        Message.require(
                plan.access().fetches() && position == answered && length <= sent - answered,
                "a piece of a reply is out of place");
        if (!result.isAccessible()) {
            return false;
        }
        if (refusal == null) {
            result.advance(message.placed());
            result.write(message.frame(), message.dataAt() + message.placed(), length - message.placed());
        }
        answer(length);
        return true;
    }

    /** Returns where a piece of the reply goes, if that is one run that this thread may touch. */
    @Nullable
    MemorySegment placeOf(long position, int length) {
        boolean expected = plan.access().fetches() && position == answered && length <= sent - answered;
        return expected && refusal == null && result.isContiguous() && result.isAccessible()
                ? result.memory().asSlice(result.offset(), length)
                : null;
    }

    /** Learns that the target will send nothing for the next bytes of the reply. */
    void refuse(long bytes, RuntimeException why) {
        Message.require(plan.access().fetches() && bytes > 0 && bytes <= sent - answered, "a false refusal");
        refusal = why;
        answer(bytes);
    }

    @Override
    protected String description() {
        return "its " + plan.access().phrase() + " " + outbound.context.name(outbound.rank) + " of " + plan.size()
                + " bytes";
    }

    private Step writePiece(Peer peer) {
        boolean fetches = plan.access().fetches();
        boolean landsInPlace = plan.access() == Access.PUT && plan.type() == null;
        int bytes = nextPiece(
                landsInPlace
                        ? peer.maxPlacedPiece(source)
                        : Math.min(peer.maxPiece(source), Outbound.FETCH_CREDIT / 4));
        if (!source.isAccessible() || (fetches && bytes > outbound.fetchCredit)) {
            return Step.HELD;
        }
        Span data = fetches && plan.op() == Op.NO_OP ? null : source;
        if (!BulkMessages.write(peer, outbound.handle, plan, typeSlot, id, sent, data, bytes)) {
            return Step.NO_ROOM;
        }
        sent += bytes;
        outbound.fetchCredit -= fetches ? bytes : 0;
        if (sent < plan.size()) {
            return Step.MORE;
        }
        if (!fetches) {
            end();
        }
        return Step.DONE;
    }

    private int nextPiece(int limit) {
        if (plan.size() - sent <= limit) {
            return (int) (plan.size() - sent);
        }
        if (mixed == null) {
            return limit;
        }
        mixed.seek(sent);
        return (int) mixed.wholeElements(limit);
    }

    private void answer(long bytes) {
        answered += bytes;
        outbound.fetchCredit += plan.access().isAtomic() ? (int) bytes : 0;
        if (answered == plan.size()) {
            end();
        }
    }

    private void end() {
        outbound.unfinished.remove(id);
        finish(refusal);
    }
}
