package io.rma4j.internal.collective;

import static io.rma4j.internal.collective.Steps.NOBODY;
import static io.rma4j.internal.collective.Steps.NOTHING;

import io.rma4j.Reducer;
import io.rma4j.RmaException;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Outgoing;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Copies;
import io.rma4j.internal.memory.Kernels;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.topology.RankTable;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link Steps} of a context's current collective. {@link #advance} never waits, so whichever thread holds the
 * progress lock may call it. Messages need no matching and no handshake, because ranks call collectives in one order and
 * a posted receive grants its sender credit.
 *
 * <p>The words of a piece are the collective's number, signature and size, and the size of the whole message.
 */
final class StepExecutor extends CollectiveWait implements Handler, Outgoing {
    private static final long UNKNOWN = -1;
    private static final String BAD_LENGTH = "a piece of a collective has the wrong length";

    final Steps steps = new Steps();

    private final RankTable<PeerChannel> channels;

    private Steps.Step step = new Steps.Step();
    private int next;

    // The current step's send, until its last piece is written.
    private final Span out = new Span();
    private int to = NOBODY;
    private boolean outBegun;
    private boolean queued;
    private boolean needsSlot;

    // The current step's receive, until its last piece has landed.
    private int from = NOBODY;
    private long inSize;
    private long received;

    StepExecutor(Context context, CallSequence sequence) {
        super(context, sequence);
        this.channels = new RankTable<>(context.size());
        context.on(MessageType.COLLECTIVE, this);
        context.on(MessageType.COLLECTIVE_CREDIT, this);
    }

    /** Sends small messages through rings in this block from now on. All ranks begin that in the same collective. */
    void useRings(MemorySegment block) {
        for (int rank = 0; rank < context.size(); rank++) {
            if (rank != context.rank()) {
                channel(rank).ringOut = new SlotRing(block, context.size(), context.rank(), rank);
                channel(rank).ringIn = new SlotRing(block, context.size(), rank, context.rank());
            }
        }
    }

    /** Runs all the steps on this thread, and empties the list. */
    void run() {
        try {
            while (!advance()) {
                context.await(this, 0);
            }
        } finally {
            clear();
        }
    }

    /** Takes the steps that need no waiting, and returns whether all have ended. */
    boolean advance() {
        while (canAdvance()) {
            if (from != NOBODY && channel(from).hasNext()) {
                takeWaitingPiece();
            } else if (needsSlot) {
                send();
            } else if (next < steps.count()) {
                begin(steps.get(next++));
            } else if (steps.refill()) {
                next = 0;
            } else {
                return true;
            }
        }
        return false;
    }

    /** Drops the steps that are left. After a failure, nothing may touch the caller's buffers. */
    void clear() {
        to = NOBODY;
        from = NOBODY;
        needsSlot = false;
        next = 0;
        questions = 0;
        out.clear();
        steps.clear();
    }

    /** Returns whether {@link #advance} has something to do, or throws if it never will. */
    @Override
    public boolean isMet(long unused) {
        if (canAdvance()) {
            return true;
        }
        sequence.waitsFor(from != NOBODY ? from : to);
        return false;
    }

    @Override
    int neededRank() {
        boolean canSend = to != NOBODY && credit() >= Long.BYTES;
        return canSend || canAdvance() ? NOBODY : from != NOBODY ? from : to;
    }

    private boolean canAdvance() {
        if (from != NOBODY ? channel(from).hasNext() : to == NOBODY) {
            return true;
        }
        SlotRing ring = needsSlot ? channel(to).ringOut : null;
        return ring != null && (questions > 0 || ring.hasRoom());
    }

    private void begin(Steps.Step begun) {
        step = begun;
        to = step.to;
        from = step.from;
        received = 0;
        questions = 0;
        if (to == NOBODY && from == NOBODY) {
            if (step.operand != null && steps.reducer != null) {
                reduce(steps.reducer, step.operand);
            } else {
                store(step.out, step.outAt, step.inAt, step.outSize);
            }
            return;
        }
        inSize = UNKNOWN;
        if (from != NOBODY && step.allocator == null) {
            expect(step.in.byteSize());
        }
        if (to != NOBODY) {
            send();
        }
    }

    /**
     * Starts the step's send. If the ring is full, a blocking call waits for a slot until that is late, since records are
     * slower for the receiver, and it would never catch up with them. After that it runs ahead as far as its credit goes.
     */
    private void send() {
        PeerChannel channel = channel(to);
        SlotRing ring = step.outSize <= SlotRing.MAX_DATA ? channel.ringOut : null;
        needsSlot = false;
        outBegun = false;
        if (ring != null && ring.hasRoom()) {
            ring.write(channel.sent++, sequence, step.out, (int) step.outSize);
            channel.overflows = false;
            to = NOBODY;
        } else if (ring != null && !channel.overflows && questions == 0 && !sequence.isAsync()) {
            needsSlot = true;
        } else {
            channel.overflows |= ring != null;
            out.reset(step.out, 0, null);
            Peer peer = context.peer(to);
            if (writePiece(peer) != Step.DONE && !queued) {
                queued = true;
                peer.reply(this);
            }
            context.engine().push();
        }
    }

    /** Writes what {@link #send} could not, from the peer's queue. */
    @Override
    public Step writeNext(Peer peer) {
        Step written = to == NOBODY ? Step.DONE : writePiece(peer);
        queued = written != Step.DONE;
        return written;
    }

    private Step writePiece(Peer peer) {
        long credit = credit();
        // Steps mirror one another, so if this rank's data lands in place, so does what it sends.
        boolean placed = step.from != NOBODY && step.operand == null;
        long bytes = Math.min(step.outSize - out.position(), placed ? peer.maxPlacedPiece(out) : peer.maxPiece(out));
        if (bytes > credit) {
            // Enough to show the receiver a size that it does not know or expect.
            bytes = credit & -Long.BYTES;
            if (bytes <= 0) {
                return Step.HELD;
            }
        }
        if (!out.isAccessible()) {
            return Step.HELD;
        }
        long number = sequence.number();
        long signature = sequence.signature();
        int handle = context.handleAt(to);
        if (!peer.writePiece(
                MessageType.COLLECTIVE, handle, number, signature, sequence.size(), step.outSize, out, (int) bytes)) {
            return Step.NO_ROOM;
        }
        channel(to).spent += bytes + (outBegun ? 0 : PeerChannel.MESSAGE_COST);
        outBegun = true;
        questions = 0;
        if (out.position() < step.outSize) {
            return Step.MORE;
        }
        channel(to).sent++;
        to = NOBODY;
        return Step.DONE;
    }

    /** Returns how many more bytes the current send may write. */
    private long credit() {
        return channel(to).allowed - channel(to).spent - (outBegun ? 0 : PeerChannel.MESSAGE_COST);
    }

    /** Posts the receive, and grants the credit for it. */
    private void expect(long size) {
        inSize = size;
        PeerChannel channel = channel(from);
        channel.promised += PeerChannel.MESSAGE_COST + size;
        if (channel.granted - channel.promised <= PeerChannel.WINDOW / 2) {
            channel.granted = channel.promised + PeerChannel.WINDOW;
            context.reply(from, MessageType.COLLECTIVE_CREDIT, channel.granted, 0, 0);
        }
    }

    private void takeWaitingPiece() {
        PeerChannel channel = channel(from);
        channel.peek();
        long[] words = channel.words;
        if (inSize == UNKNOWN && sequence.agrees(from, words[0], words[1], words[2])) {
            step.in = step.allocator == null ? NOTHING : step.allocator.bufferFor(from, words[3]);
            expect(Math.min(words[3], step.in.byteSize()));
        }
        if (!accepts(words[0], words[1], words[2], words[3])) {
            sequence.check();
        }
        if (!land(channel.memory, channel.dataAt, channel.dataLength)) {
            throw context.malformed(from, BAD_LENGTH);
        }
        channel.drop();
    }

    @Override
    public boolean handle(Message message) {
        PeerChannel channel = channel(message.source());
        if (message.type() == MessageType.COLLECTIVE_CREDIT) {
            Message.require(message.word(0) >= channel.allowed, "it takes credit back");
            channel.allowed = message.word(0);
        } else if (message.source() != from || inSize == UNKNOWN || channel.hasNext()) {
            if (!sequence.isOver()) {
                channel.keep(message);
            }
        } else if (!isAccessible(step.in) || (step.operand != null && !isAccessible(step.operand))) {
            return false;
        } else if (accepts(message.word(0), message.word(1), message.word(2), message.word(3))) {
            int placed = message.placed();
            received += placed;
            Message.require(
                    land(message.frame(), message.dataAt() + placed, message.dataLength() - placed), BAD_LENGTH);
        }
        return true;
    }

    @Override
    public @Nullable MemorySegment placeOf(Message message) {
        boolean expected = message.type() == MessageType.COLLECTIVE
                && message.source() == from
                && !channel(from).hasNext()
                && sequence.isCurrent(message.word(0), message.word(1), message.word(2))
                && message.word(3) == inSize
                && message.dataLength() <= inSize - received;
        return expected && step.operand == null && isAccessible(step.in)
                ? step.in.asSlice(received, message.dataLength())
                : null;
    }

    /** Returns whether a piece with these words is the one expected. If not, the ranks disagree and the group breaks. */
    private boolean accepts(long number, long signature, long size, long messageSize) {
        if (sequence.agrees(from, number, signature, size) && messageSize != inSize) {
            sequence.breakGroup(context.name(context.rank()) + " expects " + inSize + " bytes from "
                    + context.name(from) + " in " + sequence + ", but gets " + messageSize);
        }
        return !sequence.isBroken();
    }

    /** Stores the next bytes of the message, and returns whether their length is one that a sender may choose. */
    private boolean land(MemorySegment data, long at, int length) {
        boolean splitsElement = step.operand != null && (length & (steps.element.bytes() - 1)) != 0;
        if (length > inSize - received || splitsElement) {
            return false;
        }
        store(data, at, received, length);
        received += length;
        if (received == inSize) {
            channel(from).received++;
            from = NOBODY;
        }
        return true;
    }

    private void store(MemorySegment data, long at, long inAt, long length) {
        MemorySegment operand = step.operand;
        Kernels kernels = context.engine().kernels();
        if (operand == null) {
            Copies.bulk(data, at, step.in, inAt, length);
        } else if (step.dataOnLeft) {
            kernels.combine(steps.element, steps.op, data, at, operand, inAt, step.in, inAt, length);
        } else {
            kernels.combine(steps.element, steps.op, operand, inAt, data, at, step.in, inAt, length);
        }
    }

    /** Runs the user's reducer, without the lock. Only blocking collectives have one, so this is the caller's thread. */
    private void reduce(Reducer reducer, MemorySegment mine) {
        if (mine.byteSize() == 0) {
            return;
        }
        MemorySegment left = step.dataOnLeft ? step.out : mine;
        MemorySegment right = step.dataOnLeft ? step.in.copyFrom(mine) : step.out;
        context.engine().letGo();
        try {
            reducer.combine(left.asReadOnly(), right);
        } catch (Exception | AssertionError e) {
            throw new RmaException("rank " + context.rank() + ": the reducer threw " + e, e);
        } finally {
            context.engine().retake();
        }
        context.checkOpen();
        if (!step.dataOnLeft) {
            step.in.copyFrom(right);
        }
    }

    private static boolean isAccessible(MemorySegment memory) {
        return memory.isAccessibleBy(Thread.currentThread());
    }

    private PeerChannel channel(int rank) {
        PeerChannel channel = channels.get(rank);
        if (channel == null) {
            channel = new PeerChannel();
            channels.set(rank, channel);
        }
        return channel;
    }
}
