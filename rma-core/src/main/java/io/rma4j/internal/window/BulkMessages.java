package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.window.Exposure.Region;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The records of bulk operations. Each piece stands alone, so a target keeps nothing between them. The words of BULK are
 * the offset, the operation's size, the piece's position, and the details: access (4 bits), operation (4), element (8),
 * the type's slot (8), the fetch's slot (8), and the piece's length (32). A get is one record with no piece.
 */
final class BulkMessages {
    private static final Access[] ACCESSES = Access.values();

    private final Target target;
    private final Span place = new Span();

    private BulkMessages(Target target) {
        this.target = target;
    }

    static void serve(Target target) {
        BulkMessages handlers = new BulkMessages(target);
        target.context.on(MessageType.BULK, Handler.placing(handlers::onBulk, handlers::placeOf));
        target.context.on(
                MessageType.TYPE,
                message -> target.routes.from(message).inbound.types.onPiece(message));
        target.context.on(
                MessageType.BULK_REPLY,
                Handler.placing(
                        message -> Reply.land(target.routes, message),
                        message -> Reply.placeOf(target.routes, message)));
    }

    /** Writes one record, with {@code bytes} of {@code data} if there is any, unless the transport is full. */
    @SuppressWarnings("EnumOrdinal") // All ranks of a job run the same version.
    static boolean write(
            Peer peer, int handle, Plan plan, int typeSlot, long id, long position, @Nullable Span data, int bytes) {
        long details = (long) bytes << 32
                | (long) Unfinished.slot(id) << 24
                | (long) typeSlot << 16
                | (long) plan.element().code() << 8
                | (long) Scalars.code(plan.op()) << 4
                | plan.access().ordinal();
        return data == null
                ? peer.write(MessageType.BULK, handle, plan.offset(), plan.size(), position, details)
                : peer.writePiece(MessageType.BULK, handle, plan.offset(), plan.size(), position, details, data, bytes);
    }

    /** Names the place of a contiguous put that {@link #onBulk} will accept. */
    private @Nullable MemorySegment placeOf(Message message) {
        long offset = message.word(0);
        long size = message.word(1);
        long position = message.word(2);
        long details = message.word(3);
        int length = message.dataLength();
        if (ACCESSES[(int) details & 15] != Access.PUT
                || ((int) details >>> 16 & 0xff) != TypeCache.UNTYPED
                || details >>> 32 != length
                || size <= 0
                || position < 0
                || length > size - position) {
            return null;
        }
        Region region = target.exposure.find(offset, Math.addExact(offset, size));
        return region == null ? null : region.memory().asSlice(offset - region.start() + position, length);
    }

    private boolean onBulk(Message message) {
        Inbound origin = target.routes.from(message).inbound;
        long offset = message.word(0);
        long size = message.word(1);
        long position = message.word(2);
        long details = message.word(3);
        Access access = ACCESSES[(int) details & 15];
        int length = (int) (details >>> 32);
        Shape type = origin.types.find((int) details >>> 16 & 0xff);
        Message.require(
                size > 0 && position >= 0 && length >= 0 && length <= size - position,
                "a piece lies outside its operation");
        Message.require(type == null || type.size() == size, "an operation's size is not its type's");
        long low = type == null ? offset : Math.addExact(offset, type.lowest());
        long high = Math.addExact(offset, type == null ? size : type.highest());
        Region region = target.exposure.find(low, high);
        if (access == Access.GET) {
            Reply.toGet(target, origin, message.source(), fetchSlot(details), offset, size, type, region);
            return true;
        }
        boolean carriesData = !access.fetches() || op(details) != Op.NO_OP;
        Message.require(length > 0 && message.dataLength() == (carriesData ? length : 0), "a piece has a false length");
        if (region != null) {
            place.reset(region.memory(), offset - region.start(), type);
            place.seek(position + origin.partial);
            if (!apply(origin, message, access, type, length)) {
                return false;
            }
        } else if (access.fetches()) {
            target.refuseFetch(message.source(), fetchSlot(details), offset, length);
        } else {
            target.refuseWrite(origin, offset, size);
        }
        origin.partial = 0;
        if (!access.fetches() && position + length == size) {
            target.finishWrite(origin, region == null);
        }
        return true;
    }

    private boolean apply(Inbound origin, Message message, Access access, @Nullable Shape type, int length) {
        if (access == Access.PUT) {
            // Keeps an origin's writes in order for the threads that load from local().
            VarHandle.releaseFence();
            place.advance(message.placed());
            place.write(message.frame(), message.dataAt() + message.placed(), length - message.placed());
            return true;
        }
        long details = message.word(3);
        Element element = Element.ofCode((int) details >>> 8 & 0xff);
        if (origin.partial == 0) {
            checkAtomic(message, type, element, length);
            origin.partialReply = access.fetches() ? Reply.reserve(origin, length) : Buffer.NONE.memory();
        }
        MemorySegment old = access.fetches() ? origin.partialReply : null;
        long done = origin.partial;
        origin.partial += target.context
                .engine()
                .kernels()
                .tryAccumulate(
                        target.stripes,
                        place,
                        element,
                        op(details),
                        message.frame(),
                        message.dataAt() + done,
                        old,
                        done,
                        length - done);
        if (origin.partial < length) {
            return false;
        }
        if (old != null) {
            origin.partialReply = Buffer.NONE.memory();
            Reply.withOld(target, origin, message.source(), fetchSlot(details), message.word(2), old, length);
        }
        return true;
    }

    private void checkAtomic(Message message, @Nullable Shape type, Element element, int length) {
        boolean aligned = type == null
                ? ((message.word(0) | message.word(2) | length) & (element.bytes() - 1)) == 0
                : type.isAligned() && message.word(0) % type.alignment() == 0 && place.endsBetweenElements(length);
        Message.require(aligned, "an accumulate is not aligned");
        boolean integers = type == null ? element.isInteger() : !type.hasFloatingPoint();
        Message.require(integers || !Scalars.isBitwise(op(message.word(3))), "a bitwise operation names reals");
    }

    private static Op op(long details) {
        return Scalars.op((int) details >>> 4 & 15);
    }

    private static int fetchSlot(long details) {
        return (int) details >>> 24;
    }
}
