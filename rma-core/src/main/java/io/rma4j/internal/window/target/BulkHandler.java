package io.rma4j.internal.window.target;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.target.Exposure.Region;
import io.rma4j.internal.window.wire.BulkRecord;
import io.rma4j.internal.window.wire.TypeCache;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Checks the pieces of bulk operations, which {@link BulkRecord} describes, and applies them. It needs the lock. */
final class BulkHandler {
    private final Target target;
    private final Span place = new Span();
    private final ArrayDeque<BulkReply> spareReplies = new ArrayDeque<>(1);

    BulkHandler(Target target) {
        this.target = target;
    }

    /** Names the place of a contiguous put that {@link #handle} will accept. */
    @Nullable
    MemorySegment placeOf(Message message) {
        long offset = message.word(0);
        long size = message.word(1);
        long position = message.word(2);
        long details = message.word(3);
        int length = message.dataLength();
        if (BulkRecord.kind(details) != OperationKind.PUT
                || BulkRecord.typeSlot(details) != TypeCache.UNTYPED
                || BulkRecord.length(details) != length
                || size <= 0
                || position < 0
                || length > size - position) {
            return null;
        }
        Region region = target.exposure.find(offset, Message.sum(offset, size));
        return region == null ? null : region.memory.asSlice(offset - region.start + position, length);
    }

    boolean handle(OriginState origin, Message message) {
        long offset = message.word(0);
        long size = message.word(1);
        long position = message.word(2);
        long details = message.word(3);
        OperationKind kind = BulkRecord.kind(details);
        int length = BulkRecord.length(details);
        int typeSlot = BulkRecord.typeSlot(details);

        Message.require(
                size > 0 && position >= 0 && length >= 0 && length <= size - position,
                "a piece lies outside its operation");
        if (typeSlot == BulkRecord.SCATTERED) {
            return scatter(origin, message, kind, length);
        }
        Shape type = typeSlot == TypeCache.UNTYPED ? null : origin.types().find(typeSlot);
        Message.require(type == null || type.size() == size, "an operation's size is not its type's");
        long low = type == null ? offset : Message.sum(offset, type.lowest());
        long high = Message.sum(offset, type == null ? size : type.highest());
        Region region = target.exposure.find(low, high);
        if (kind == OperationKind.GET) {
            if (region == null) {
                target.refuseFetch(origin, BulkRecord.fetchSlot(details), offset, size);
            } else {
                reply(origin, details, 0, size).sendFrom(region, offset, type);
            }
            return true;
        }
        boolean carriesData = kind == OperationKind.PUT || kind.hasSource(BulkRecord.op(details));
        Message.require(length > 0 && message.dataLength() == (carriesData ? length : 0), "a piece has a false length");
        if (region != null) {
            place.reset(region.memory, offset - region.start, type).seek(position + origin.partial);
            if (kind == OperationKind.PUT) {
                put(message);
            } else if (!accumulate(origin, message, kind, type, length)) {
                return false;
            }
        } else if (kind.fetches()) {
            // The memory may have been detached while a stripe held the piece up.
            origin.partialReply = null;
            target.refuseFetch(origin, BulkRecord.fetchSlot(details), offset, length);
        } else {
            target.refuseWrite(origin, offset, size);
        }
        origin.lastRefused = region == null;
        endPiece(origin, message, kind, length);
        return true;
    }

    private boolean scatter(OriginState origin, Message message, OperationKind kind, int length) {
        Message.require(length > 0, "a scattered piece is empty");
        BulkReply reply = replyTo(origin, message, kind, length);
        if (!target.scalars.onScattered(origin, message, kind, reply == null ? null : reply.copy())) {
            return false;
        }
        endPiece(origin, message, kind, length);
        return true;
    }

    private void endPiece(OriginState origin, Message message, OperationKind kind, int length) {
        if (origin.partialReply != null) {
            origin.partialReply.sendCopy();
        } else if (!kind.fetches() && message.word(2) + length == message.word(1)) {
            target.finishWrites(origin, 1);
        }
        origin.partial = 0;
        origin.partialReply = null;
    }

    /** Returns the reply that gathers a piece's old values, if it fetches. It is kept while a stripe holds the piece up. */
    private @Nullable BulkReply replyTo(OriginState origin, Message message, OperationKind kind, int length) {
        if (kind.fetches() && origin.partialReply == null) {
            origin.partialReply = reply(origin, message.word(3), message.word(2), length);
        }
        return origin.partialReply;
    }

    private void put(Message message) {
        // Keeps an origin's writes in order for the threads that load from local().
        VarHandle.releaseFence();
        place.advance(message.placed());
        place.write(message.frame(), message.dataAt() + message.placed(), message.dataLength() - message.placed());
    }

    private boolean accumulate(
            OriginState origin, Message message, OperationKind kind, @Nullable Shape type, int length) {
        long details = message.word(3);
        Element element = BulkRecord.element(details);
        long done = origin.partial;
        if (done == 0) {
            checkAtomic(message, type, element, length);
        }
        BulkReply reply = replyTo(origin, message, kind, length);
        origin.partial += target.context
                .engine()
                .kernels()
                .tryAccumulate(
                        target.stripes,
                        place,
                        element,
                        BulkRecord.op(details),
                        message.frame(),
                        message.dataAt() + done,
                        reply == null ? null : reply.copy(),
                        done,
                        length - done);

        return origin.partial == length;
    }

    private void checkAtomic(Message message, @Nullable Shape type, Element element, int length) {
        boolean aligned = type == null
                ? ((message.word(0) | message.word(2) | length) & (element.bytes() - 1)) == 0
                : type.isAligned() && message.word(0) % type.alignment() == 0 && place.endsBetweenElements(length);
        Message.require(aligned, "an accumulate is not aligned");
        boolean integers = type == null ? element.isInteger() : !type.hasFloatingPoint();
        Message.require(
                integers || !Scalars.isBitwise(BulkRecord.op(message.word(3))), "a bitwise operation names reals");
    }

    private BulkReply reply(OriginState origin, long details, long position, long size) {
        BulkReply reply =
                spareReplies.isEmpty() ? new BulkReply(target, spareReplies, origin) : spareReplies.removeLast();
        return reply.reset(origin, BulkRecord.fetchSlot(details), position, size);
    }
}
