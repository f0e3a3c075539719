package io.rma4j.internal.message;

import io.rma4j.RmaException;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Outgoing;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A send that could not be written at once: an eager one that waits for room, or an offer that waits for its receive. */
final class Send extends Completion implements Outgoing {
    enum Phase {
        EAGER,
        OFFERING,
        OFFERED,
        ACCEPTED
    }

    final Partner target;
    final long id;
    final long size;
    final Span data;
    final boolean blocking;
    Phase phase;

    /** Whether all its bytes went with its offer. */
    boolean pushed;

    private final Sender sender;
    private final int tag;

    Send(Sender sender, Partner target, int tag, Buffer buffer, Phase phase, boolean blocking) {
        super(sender.context.engine());
        this.sender = sender;
        this.target = target;
        this.tag = tag;
        this.data = Span.of(buffer);
        this.size = buffer.size();
        this.id = sender.nextId++;
        this.phase = phase;
        this.blocking = blocking;
    }

    /** Lets go of the caller's buffer by copying it, unless the send no longer depends on a receive or that fails. */
    boolean copyData() {
        if (isFinished() || phase == Phase.EAGER || phase == Phase.ACCEPTED) {
            return false;
        }
        if (pushed) {
            return true;
        }
        MemorySegment copy;
        try {
            copy = Arena.ofAuto().allocate(size);
        } catch (OutOfMemoryError e) {
            sender.withdraw(
                    this,
                    new RmaException(
                            "rank " + sender.context.rank() + ": sendReceive's buffer is too small, "
                                    + "and there is no memory to keep its send until the next receive",
                            e));
            return false;
        }
        data.read(copy, 0, size);
        data.reset(copy, 0, null);
        return true;
    }

    @Override
    public Step writeNext(Peer peer) {
        if (isFinished()) {
            return Step.DONE;
        }
        int handle = target.handle;
        if (phase == Phase.OFFERING) {
            if (!peer.write(MessageType.OFFER, handle, tag, size, 0, id)) {
                return Step.NO_ROOM;
            }
            phase = Phase.OFFERED;
            return Step.DONE;
        }
        if (!data.isAccessible()) {
            needWaiter();
            return Step.HELD;
        }
        MessageType type = phase == Phase.EAGER ? MessageType.EAGER : MessageType.PAYLOAD;
        int bytes = (int) Math.min(
                size - data.position(), phase == Phase.EAGER ? peer.maxPiece(data) : peer.maxPlacedPiece(data));
        if (!peer.writePiece(type, handle, tag, size, data.position(), id, data, bytes)) {
            return Step.NO_ROOM;
        }
        if (data.position() < size) {
            return Step.MORE;
        }
        sender.finish(this, null);
        return Step.DONE;
    }

    @Override
    protected String description() {
        return sender.context.name(target.rank) + " to receive " + size + " bytes with tag " + tag;
    }

    @Override
    protected void whenLate() {
        if (phase != Phase.EAGER) {
            sender.context.closing().watch(target.rank);
        }
    }

    @Override
    protected boolean allowsParking() {
        return true;
    }
}
