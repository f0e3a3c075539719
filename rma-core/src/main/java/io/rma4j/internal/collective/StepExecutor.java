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
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The one step that all collectives are made of: at most one send and one receive, then a wait for both. It needs no
 * matching and no handshake, because ranks call collectives in one order and a posted receive grants its sender credit.
 * It is used between {@link CallSequence#enter} and {@link CallSequence#leave}.
 *
 * <p>The words of a piece are the collective's number, its signature, the message's size, and the piece's position.
 */
final class StepExecutor {
    private static final int NOBODY = -1;
    private static final MemorySegment NOTHING = Buffer.NONE.memory();

    private final Context context;
    private final CallSequence sequence;
    private final @Nullable PeerChannel[] channels;
    private final Condition exchanged;
    private final Outgoing remainder = this::writeRemainder;
    private final WorkBuffer unsized = new WorkBuffer();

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

    StepExecutor(Context context, CallSequence sequence) {
        this.context = context;
        this.sequence = sequence;
        this.channels = new PeerChannel[context.size()];
        this.exchanged = Condition.of(
                _ -> isExchanged(),
                _ -> (awaited() == NOBODY ? "its turn to go on" : context.name(awaited())) + " in " + sequence,
                _ -> sequence.probe(awaited()));
        context.on(MessageType.COLLECTIVE, Handler.placing(this::onPiece, this::placeOf));
        context.on(MessageType.COLLECTIVE_CREDIT, this::onCredit);
    }

    StepExecutor send(int rank, MemorySegment data) {
        return send(rank, data, data.byteSize());
    }

    /** Sets the step's send to the first {@code size} bytes of {@code data}. */
    StepExecutor send(int rank, MemorySegment data, long size) {
        to = rank;
        out.reset(data, 0, null);
        outSize = size;
        outBegun = false;
        return this;
    }

    StepExecutor receive(int rank, MemorySegment into) {
        return receive(rank, into, into.byteSize());
    }

    /** Sets the step's receive to the first {@code size} bytes of {@code into}. */
    StepExecutor receive(int rank, MemorySegment into, long size) {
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
    StepExecutor receiveCombined(int rank, Reduction how, MemorySegment mine, MemorySegment into) {
        receive(rank, into);
        reduction = how;
        operand = mine;
        holdsOperand = mine.asOverlappingSlice(into).isPresent();
        return this;
    }

    /** Sets a receive of at most {@code limit} bytes, which {@link #unsizedData} then gives. */
    StepExecutor receiveUnsized(int rank, long limit) {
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
                takeEarly(channel(from));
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
        sequence.checkNotPassedBy(awaited());
        sequence.check();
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
        PeerChannel channel = channel(to);
        long cost = outBegun ? 0 : PeerChannel.MESSAGE_COST;
        long credit = channel.allowed - channel.spent - cost;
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
        long number = sequence.number();
        int handle = context.handleAt(to);
        if (!peer.writePiece(
                MessageType.COLLECTIVE, handle, number, sequence.signature(), outSize, out.position(), out, (int)
                        bytes)) {
            return Outgoing.Step.NO_ROOM;
        }
        channel.spent += cost + bytes;
        outBegun = true;
        if (out.position() < outSize) {
            return Outgoing.Step.MORE;
        }
        to = NOBODY;
        return Outgoing.Step.DONE;
    }

    private void promise() {
        PeerChannel channel = channel(from);
        channel.promised += PeerChannel.MESSAGE_COST + inSize;
        if (channel.granted - channel.promised <= PeerChannel.WINDOW / 2) {
            channel.granted = channel.promised + PeerChannel.WINDOW;
            context.reply(from, MessageType.COLLECTIVE_CREDIT, channel.granted, 0, 0);
        }
    }

    private void takeEarly(PeerChannel channel) {
        while (from != NOBODY && channel.hasEarly()) {
            land(
                    channel.word(0),
                    channel.word(1),
                    channel.word(2),
                    channel.word(3),
                    channel.memory(),
                    channel.dataAt(),
                    channel.dataLength(),
                    0);
            channel.dropEarliest();
        }
    }

    private boolean onPiece(Message message) {
        PeerChannel channel = channel(message.source());
        if (message.source() != from) {
            if (!sequence.isOver()) {
                channel.keep(message);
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
                && message.word(0) == sequence.number()
                && message.word(1) == sequence.signature()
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
        if (!sequence.agrees(from, number, signature)) {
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
            sequence.breakGroup(context.name(context.rank()) + " expects " + inSize + " bytes from "
                    + context.name(from) + " in " + sequence + ", but gets " + size);
            return;
        }
        Message.require(position == received && length <= size - position, "a piece of a collective is out of place");
        if (!holdsOperand) {
            Copies.bulk(data, at + placed, in, position + placed, length - placed);
        }
        if (reduction != null) {
            Message.require(length % reduction.element().bytes() == 0, "a piece of a reduction splits an element");
            MemorySegment values = holdsOperand ? data : operand;
            context.engine()
                    .kernels()
                    .combine(
                            reduction.element(),
                            reduction.op(),
                            in,
                            position,
                            values,
                            holdsOperand ? at : position,
                            length);
        }
        received += length;
        if (received == size) {
            from = NOBODY;
        }
    }

    private boolean onCredit(Message message) {
        PeerChannel channel = channel(message.source());
        Message.require(message.word(0) >= channel.allowed, "it takes credit back");
        channel.allowed = message.word(0);
        return true;
    }

    private PeerChannel channel(int rank) {
        PeerChannel channel = channels[rank];
        if (channel == null) {
            channel = new PeerChannel();
            channels[rank] = channel;
        }
        return channel;
    }
}
