package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.engine.Condition;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Outgoing;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Copies;
import io.rma4j.internal.memory.Kernels;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The one step that all collectives are made of: at most one send and one receive, then a wait for both. It needs no
 * matching and no handshake, because ranks call collectives in one order and a posted receive grants its sender credit.
 * It is used between {@link Lockstep#enter} and {@link Lockstep#leave}.
 *
 * <p>The words of a piece are the collective's number, its signature, the message's size, and the piece's position.
 */
final class Mailbox {
    private static final int NOBODY = -1;
    private static final MemorySegment NOTHING = Buffer.NONE.memory();

    private final Context context;
    private final Lockstep lockstep;
    private final @Nullable Lane[] lanes;
    private final Condition exchanged;
    private final Outgoing remainder = this::writeRemainder;
    private final Scratch unsized = new Scratch();

    private final Span out = new Span();
    private int to = NOBODY;
    private long outSize;
    private boolean outBegun;
    private boolean queued;

    private int from = NOBODY;
    private MemorySegment in = NOTHING;
    private long inSize;
    private long received;
    private boolean sizeUnknown;
    private @Nullable Reduction reduction;
    private MemorySegment operand = NOTHING;

    /** Whether the operand is the very memory that is received into, so that the data cannot land there first. */
    private boolean holdsOperand;

    /** What a receive does to combine the data as it lands. */
    record Reduction(Element element, Op op) {}

    Mailbox(Context context, Lockstep lockstep) {
        this.context = context;
        this.lockstep = lockstep;
        this.lanes = new Lane[context.size()];
        this.exchanged = new Condition(
                _ -> isExchanged(),
                _ -> (awaited() == NOBODY ? "its turn to go on" : context.name(awaited())) + " in " + lockstep,
                _ -> lockstep.probe(awaited()));
        context.on(MessageType.COLLECTIVE, Handler.placing(this::onPiece, this::placeOf));
        context.on(MessageType.COLLECTIVE_CREDIT, this::onCredit);
    }

    Mailbox send(int rank, MemorySegment data) {
        return send(rank, data, data.byteSize());
    }

    /** Sets the step's send to the first {@code size} bytes of {@code data}. */
    Mailbox send(int rank, MemorySegment data, long size) {
        to = rank;
        out.reset(data, 0, null);
        outSize = size;
        outBegun = false;
        return this;
    }

    Mailbox receive(int rank, MemorySegment into) {
        return receive(rank, into, into.byteSize());
    }

    /** Sets the step's receive to the first {@code size} bytes of {@code into}. */
    Mailbox receive(int rank, MemorySegment into, long size) {
        from = rank;
        in = into;
        inSize = size;
        received = 0;
        sizeUnknown = false;
        reduction = null;
        holdsOperand = false;
        return this;
    }

    /** Sets a receive that stores {@code mine} combined with the data. It must not overlap what the step sends. */
    Mailbox receiveCombined(int rank, Reduction how, MemorySegment mine, MemorySegment into) {
        receive(rank, into);
        reduction = how;
        operand = mine;
        holdsOperand = mine.asOverlappingSlice(into).isPresent();
        return this;
    }

    /** Sets a receive of at most {@code limit} bytes, which {@link #unsizedData} then gives. */
    Mailbox receiveUnsized(int rank, long limit) {
        receive(rank, NOTHING, limit);
        sizeUnknown = true;
        return this;
    }

    MemorySegment unsizedData() {
        return unsized.take(inSize);
    }

    /** Returns the size of the last message received. */
    long receivedSize() {
        return inSize;
    }

    /** Runs the step. */
    void exchange() {
        try {
            if (from != NOBODY && !sizeUnknown) {
                promise();
            }
            if (to != NOBODY) {
                Peer peer = context.peer(to);
                if (writeNext(peer) != Outgoing.Step.DONE && !queued) {
                    queued = true;
                    peer.reply(remainder);
                }
                context.engine().push();
            }
            if (from != NOBODY) {
                takeEarly(lane(from));
            }
            context.await(exchanged, 0);
        } finally {
            // After a failure, nothing may touch the caller's buffers.
            to = NOBODY;
            from = NOBODY;
            out.reset(NOTHING, 0, null);
            in = NOTHING;
            operand = NOTHING;
        }
    }

    private boolean isExchanged() {
        if (to == NOBODY && from == NOBODY) {
            return true;
        }
        lockstep.checkNotPassedBy(awaited());
        lockstep.check();
        return false;
    }

    private int awaited() {
        return from != NOBODY ? from : to;
    }

    private Outgoing.Step writeRemainder(Peer peer) {
        Outgoing.Step step = to == NOBODY ? Outgoing.Step.DONE : writeNext(peer);
        queued = step != Outgoing.Step.DONE;
        return step;
    }

    private Outgoing.Step writeNext(Peer peer) {
        Lane lane = lane(to);
        long cost = outBegun ? 0 : Lane.MESSAGE_COST;
        long credit = lane.allowed - lane.spent - cost;
        // Steps mirror one another, so if this rank's data lands in place, so does what it sends.
        boolean placed = from != NOBODY && reduction == null;
        long bytes = Math.min(outSize - out.position(), placed ? peer.maxPlacedPiece(out) : peer.maxPiece(out));
        if (bytes > credit) {
            // Enough to show the receiver a size that it does not know or expect.
            bytes = credit & -Long.BYTES;
            if (bytes <= 0) {
                return Outgoing.Step.HELD;
            }
        }
        if (!out.isAccessible()) {
            return Outgoing.Step.HELD;
        }
        long number = lockstep.number();
        int handle = context.handleAt(to);
        if (!peer.writePiece(
                MessageType.COLLECTIVE, handle, number, lockstep.signature(), outSize, out.position(), out, (int)
                        bytes)) {
            return Outgoing.Step.NO_ROOM;
        }
        lane.spent += cost + bytes;
        outBegun = true;
        if (out.position() < outSize) {
            return Outgoing.Step.MORE;
        }
        to = NOBODY;
        return Outgoing.Step.DONE;
    }

    private void promise() {
        Lane lane = lane(from);
        lane.promised += Lane.MESSAGE_COST + inSize;
        if (lane.granted - lane.promised <= Lane.WINDOW / 2) {
            lane.granted = lane.promised + Lane.WINDOW;
            context.reply(from, MessageType.COLLECTIVE_CREDIT, lane.granted, 0, 0);
        }
    }

    private void takeEarly(Lane lane) {
        while (from != NOBODY && lane.hasEarly()) {
            land(
                    lane.word(0),
                    lane.word(1),
                    lane.word(2),
                    lane.word(3),
                    lane.memory(),
                    lane.dataAt(),
                    lane.dataLength(),
                    0);
            lane.dropEarliest();
        }
    }

    private boolean onPiece(Message message) {
        Lane lane = lane(message.source());
        if (message.source() != from) {
            if (!lockstep.isOver()) {
                lane.keep(message);
            }
            return true;
        }
        Thread thread = Thread.currentThread();
        if (!in.isAccessibleBy(thread) || !operand.isAccessibleBy(thread)) {
            return false;
        }
        land(
                message.word(0),
                message.word(1),
                message.word(2),
                message.word(3),
                message.frame(),
                message.dataAt(),
                message.dataLength(),
                message.placed());
        return true;
    }

    /** Names the place of a piece that {@link #land} will copy before all else. */
    private @Nullable MemorySegment placeOf(Message message) {
        boolean expected = message.source() == from
                && message.word(0) == lockstep.number()
                && message.word(1) == lockstep.signature()
                && message.word(2) == inSize
                && message.word(3) == received
                && message.dataLength() <= inSize - received;
        return expected && !holdsOperand && !sizeUnknown && in.isAccessibleBy(Thread.currentThread())
                ? in.asSlice(received, message.dataLength())
                : null;
    }

    private void land(
            long number,
            long signature,
            long size,
            long position,
            MemorySegment data,
            long at,
            int length,
            int placed) {
        if (!lockstep.agrees(from, number, signature)) {
            return;
        }
        if (sizeUnknown) {
            Message.require(size >= 0 && size <= inSize, "a collective's message is too large");
            sizeUnknown = false;
            inSize = size;
            in = unsized.take(size);
            promise();
        }
        if (size != inSize) {
            lockstep.breakGroup(context.name(context.rank()) + " expects " + inSize + " bytes from "
                    + context.name(from) + " in " + lockstep + ", but gets " + size);
            return;
        }
        Message.require(position == received && length <= size - position, "a piece of a collective is out of place");
        if (!holdsOperand) {
            Copies.bulk(data, at + placed, in, position + placed, length - placed);
        }
        if (reduction != null) {
            Message.require(length % reduction.element().bytes() == 0, "a piece of a reduction splits an element");
            MemorySegment values = holdsOperand ? data : operand;
            Kernels.combine(
                    reduction.element(), reduction.op(), in, position, values, holdsOperand ? at : position, length);
        }
        received += length;
        if (received == size) {
            from = NOBODY;
        }
    }

    private boolean onCredit(Message message) {
        Lane lane = lane(message.source());
        Message.require(message.word(0) >= lane.allowed, "it takes credit back");
        lane.allowed = message.word(0);
        return true;
    }

    private Lane lane(int rank) {
        Lane lane = lanes[rank];
        if (lane == null) {
            lane = new Lane();
            lanes[rank] = lane;
        }
        return lane;
    }
}
