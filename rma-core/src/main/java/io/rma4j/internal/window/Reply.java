package io.rma4j.internal.window;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Outgoing;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.window.Exposure.Region;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Fetched bytes on their way back. A get's reply is only a description, and reads the window as the transport makes
 * room. The words of BULK_REPLY are the fetch's slot and the piece's position.
 */
final class Reply implements Outgoing {
    private final Target target;
    private final Inbound origin;
    private final int handle;
    private final int slot;
    private final long firstPosition;
    private final Span data;
    private final long size;

    /** The memory that a get reads, which may be detached meanwhile; null for old values, which are a copy. */
    private final @Nullable Region region;

    private Reply(
            Target target,
            Inbound origin,
            int rank,
            int slot,
            long firstPosition,
            Span data,
            long size,
            @Nullable Region region) {
        this.target = target;
        this.origin = origin;
        this.handle = target.context.handleAt(rank);
        this.slot = slot;
        this.firstPosition = firstPosition;
        this.data = data;
        this.size = size;
        this.region = region;
    }

    static void toGet(
            Target target,
            Inbound origin,
            int rank,
            int slot,
            long offset,
            long size,
            @Nullable Shape type,
            @Nullable Region region) {
        if (region == null) {
            target.refuseFetch(rank, slot, offset, size);
            return;
        }
        Message.require(++origin.queuedGets <= Unfinished.LIMIT, "it has too many gets unanswered");
        Span data = Span.of(region.memory(), offset - region.start(), type);
        target.context.peer(rank).reply(new Reply(target, origin, rank, slot, 0, data, size, region));
    }

    /** Returns room for the old values of one piece. */
    static MemorySegment reserve(Inbound origin, int bytes) {
        Message.require(origin.queuedFetchBytes + bytes <= Outbound.FETCH_CREDIT, "it fetches beyond its credit");
        return MemorySegment.ofArray(new long[Math.ceilDiv(bytes, Long.BYTES)]);
    }

    static void withOld(
            Target target, Inbound origin, int rank, int slot, long position, MemorySegment old, int bytes) {
        origin.queuedFetchBytes += bytes;
        Span data = Span.of(old, 0, null);
        target.context.peer(rank).reply(new Reply(target, origin, rank, slot, position, data, bytes, null));
    }

    static boolean land(Routes routes, Message message) {
        Unfinished unfinished = routes.from(message).outbound.unfinished;
        if (unfinished.find(unfinished.idAt((int) message.word(0))) instanceof Operation operation) {
            return operation.land(message.word(1), message);
        }
        throw new IllegalArgumentException("it answers an operation that is not waiting");
    }

    static @Nullable MemorySegment placeOf(Routes routes, Message message) {
        Unfinished unfinished = routes.from(message).outbound.unfinished;
        return unfinished.find(unfinished.idAt((int) message.word(0))) instanceof Operation operation
                ? operation.placeOf(message.word(1), message.dataLength())
                : null;
    }

    @Override
    public Step writeNext(Peer peer) {
        long left = size - data.position();
        if (region != null && target.exposure.find(region.start(), region.start()) == null) {
            return peer.write(MessageType.REFUSED, handle, slot, region.start(), left, 0) ? end() : Step.NO_ROOM;
        }
        int bytes = (int) Math.min(left, peer.maxPlacedPiece(data));
        if (!peer.writePiece(
                MessageType.BULK_REPLY, handle, slot, firstPosition + data.position(), 0, 0, data, bytes)) {
            return Step.NO_ROOM;
        }
        return bytes < left ? Step.MORE : end();
    }

    private Step end() {
        if (region != null) {
            origin.queuedGets--;
        } else {
            origin.queuedFetchBytes -= size;
        }
        return Step.DONE;
    }
}
