package io.rma4j.internal.window.target;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Outgoing;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.window.target.Exposure.Region;
import io.rma4j.internal.window.wire.BulkRecord;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Fetched bytes on their way back. A get's reply is only a description, and reads the window as the transport makes
 * room. An atomic fetch's reply holds a copy of the old values. Replies are used again once they have left.
 */
final class BulkReply implements Outgoing {
    /** A larger copy is not kept for the next reply. */
    private static final int KEPT_BYTES = 8 << 10;

    private final Target target;
    private final ArrayDeque<BulkReply> spare;
    private final Span data = new Span();
    private MemorySegment copy = Buffer.NONE.memory();
    private OriginState origin;
    private int slot;
    private long firstPosition;
    private long size;

    /** The memory that a get reads, which may be detached meanwhile; null for a copy. */
    private @Nullable Region region;

    BulkReply(Target target, ArrayDeque<BulkReply> spare, OriginState origin) {
        this.target = target;
        this.spare = spare;
        this.origin = origin;
    }

    BulkReply reset(OriginState origin, int slot, long firstPosition, long size) {
        this.origin = origin;
        this.slot = slot;
        this.firstPosition = firstPosition;
        this.size = size;
        return this;
    }

    /** Sends the bytes that a get names. */
    void sendFrom(Region read, long offset, @Nullable Shape type) {
        Message.require(++origin.queuedGets <= BulkRecord.SLOTS, "it has too many gets unanswered");
        region = read;
        data.reset(read.memory, offset - read.start, type);
        target.context.peer(origin.rank).reply(this);
    }

    /** Returns room for the old values, which is the same until {@link #sendCopy}. */
    MemorySegment copy() {
        if (copy.byteSize() < size) {
            Message.require(origin.queuedFetchBytes + size <= BulkRecord.FETCH_CREDIT, "it fetches beyond its credit");
            copy = MemorySegment.ofArray(new long[(int) Math.ceilDiv(size, Long.BYTES)]);
        }
        return copy;
    }

    void sendCopy() {
        origin.queuedFetchBytes += size;
        Message.require(origin.queuedFetchBytes <= BulkRecord.FETCH_CREDIT, "it fetches beyond its credit");
        data.reset(copy, 0, null);
        target.context.peer(origin.rank).reply(this);
    }

    @Override
    public Step writeNext(Peer peer) {
        int handle = target.context.handleAt(origin.rank);
        long left = size - data.position();
        if (region != null && target.exposure.find(region.start, region.start) == null) {
            return peer.write(MessageType.REFUSED, handle, slot, region.start, left, 0) ? end() : Step.NO_ROOM;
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
        region = null;
        data.clear();
        copy = copy.byteSize() > KEPT_BYTES ? Buffer.NONE.memory() : copy;
        if (spare.size() < BulkRecord.SLOTS) {
            spare.add(this);
        }
        return Step.DONE;
    }
}
