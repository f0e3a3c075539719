package io.rma4j.internal.message;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Span;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a communicator. A small message goes at once while credit lasts. Any other is offered, and is done
 * only once a receive has accepted it. Its bytes follow then, unless they are few enough to go with the offer, which
 * spares a round trip. It needs the progress lock.
 *
 * <p>The words of EAGER, OFFER and PAYLOAD are the tag, the size, the piece's position, and the offer's number.
 */
final class Sender {
    final Context context;
    long nextId;

    private final Map<Long, Send> unfinished = new LinkedHashMap<>();
    private final Span data = new Span();
    private final int eagerLimit;

    Sender(Context context) {
        this.context = context;
        this.eagerLimit = context.engine().eagerLimit();
    }

    /** Starts a send, and returns null if it is done already. */
    @Nullable
    Send start(Partner target, int tag, Buffer buffer, boolean blocking) {
        Limits.checkUnfinished(context.rank(), unfinished.size(), "sends");
        long size = buffer.size();
        boolean eager = size <= eagerLimit && target.spent + Limits.cost(size) <= Limits.CREDIT;
        if (eager) {
            target.spent += Limits.cost(size);
            if (writeWhole(MessageType.EAGER, target, tag, buffer, 0)) {
                return null;
            }
        } else if (context.closing().isGone(target.rank)) {
            throw unreceived(target.rank);
        }
        return startSlowly(target, tag, buffer, eager, blocking);
    }

    void finish(Send send, @Nullable RuntimeException error) {
        if (unfinished.remove(send.id) != null && send.pushed) {
            send.target.bytesOffered -= send.size;
        }
        send.finish(error);
    }

    void onGone(int rank) {
        for (Send send : offers()) {
            if (send.target.rank == rank) {
                finish(send, unreceived(rank));
            }
        }
    }

    /** Takes back the offers of calls that are blocked. Others stand, since a rank may send and then close. */
    void close() {
        for (Send send : offers()) {
            if (send.blocking) {
                withdraw(send, context.closedError());
            }
        }
    }

    void withdraw(Send send, RuntimeException why) {
        if (!send.isFinished() && send.phase != Send.Phase.EAGER) {
            finish(send, why);
            context.request(send.target.rank, MessageType.WITHDRAW, send.id, 0, 0);
        }
    }

    /** Ends the offers that nobody took before all ranks closed. */
    void release() {
        for (Send send : offers()) {
            finish(send, context.closedError());
        }
    }

    void onAccept(Partner target, long id) {
        Send send = unfinished.get(id);
        if (send == null) {
            return;
        }
        Message.require(
                send.phase == Send.Phase.OFFERED && send.target.rank == target.rank, "it accepts a wrong offer");
        send.phase = Send.Phase.ACCEPTED;
        if (send.pushed) {
            finish(send, null);
        } else {
            target.peer.reply(send);
        }
    }

    private Send startSlowly(Partner target, int tag, Buffer buffer, boolean eager, boolean blocking) {
        Send send = new Send(this, target, tag, buffer, eager ? Send.Phase.EAGER : Send.Phase.OFFERING, blocking);
        unfinished.put(send.id, send);
        send.pushed = send.size > eagerLimit
                && send.size <= (long) Limits.OFFER_FACTOR * eagerLimit
                && target.bytesOffered + send.size <= Limits.OFFERED_BYTES
                && writeWhole(MessageType.OFFER, target, tag, buffer, send.id);
        if (send.pushed) {
            send.phase = Send.Phase.OFFERED;
            target.bytesOffered += send.size;
        } else {
            target.peer.request(send);
        }
        return send;
    }

    /** Writes a message as one record, if that can be done now. */
    private boolean writeWhole(MessageType type, Partner target, int tag, Buffer buffer, long id) {
        long size = buffer.size();
        data.reset(buffer.memory(), 0, buffer.type());
        try {
            return target.peer.isInOrder()
                    && size <= target.peer.maxPiece(data)
                    && target.peer.writeLastPiece(type, target.handle, tag, size, 0, id, data, (int) size);
        } catch (RuntimeException e) {
            throw context.engine().failedWrite(e);
        } finally {
            data.clear();
        }
    }

    private List<Send> offers() {
        List<Send> offers = new ArrayList<>();
        for (Send send : unfinished.values()) {
            if (send.phase != Send.Phase.EAGER) {
                offers.add(send);
            }
        }
        return offers;
    }

    private RuntimeException unreceived(int rank) {
        return context.closing().unmatched(rank, "receiving a message from " + context.name(context.rank()));
    }
}
