package io.rma4j.internal.message;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Span;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a communicator. A small message goes at once while credit lasts. Any other is offered, and its
 * bytes follow when a receive accepts it. It needs the progress lock.
 *
 * <p>The words of EAGER and PAYLOAD are tag, size, position and id; those of OFFER are tag, size and id.
 */
final class Sender {
    final Context context;
    private final Map<Integer, Long> spent = new HashMap<>();
    private final Map<Long, Send> unfinished = new LinkedHashMap<>();
    long nextId;

    Sender(Context context) {
        this.context = context;
        context.on(MessageType.EAGER_CREDIT, this::onCredit);
        context.on(MessageType.ACCEPT, this::onAccept);
    }

    /** Starts a send, and returns null if it is done already. */
    @Nullable
    Send start(int target, int tag, Buffer buffer, boolean blocking) {
        Limits.checkUnfinished(context.rank(), unfinished.size(), "sends");
        Peer peer = context.peer(target);
        Span data = Span.of(buffer);
        long size = buffer.size();
        long total = spent.getOrDefault(target, 0L) + Limits.cost(size);
        boolean eager = size <= context.engine().eagerLimit() && total <= Limits.CREDIT;
        if (eager) {
            spent.put(target, total);
        }
        if (eager && peer.isInOrder() && size <= peer.maxPiece(data) && writeNow(peer, target, tag, data, (int) size)) {
            return null;
        }
        if (!eager && context.closing().isGone(target)) {
            throw unreceived(target);
        }
        Send.Phase phase = eager ? Send.Phase.EAGER : Send.Phase.OFFERING;
        Send send = new Send(this, target, tag, buffer, phase, blocking);
        unfinished.put(send.id, send);
        peer.request(send);
        return send;
    }

    void finish(Send send, @Nullable RuntimeException error) {
        unfinished.remove(send.id);
        send.finish(error);
    }

    void onGone(int rank) {
        for (Send send : offers(send -> send.target == rank)) {
            finish(send, unreceived(rank));
        }
    }

    /** Takes back the offers of calls that are blocked. Others stand, since a rank may send and then close. */
    void close() {
        for (Send send : offers(send -> send.blocking)) {
            withdraw(send, context.closedError());
        }
    }

    void withdraw(Send send, RuntimeException why) {
        if (!send.isFinished() && send.phase != Send.Phase.EAGER) {
            finish(send, why);
            context.request(send.target, MessageType.WITHDRAW, send.id, 0, 0);
        }
    }

    /** Ends the offers that nobody took before all ranks closed. */
    void release() {
        for (Send send : offers(_ -> true)) {
            finish(send, context.closedError());
        }
    }

    private List<Send> offers(Predicate<Send> chosen) {
        return unfinished.values().stream()
                .filter(send -> send.phase != Send.Phase.EAGER && chosen.test(send))
                .toList();
    }

    private RuntimeException unreceived(int rank) {
        return context.closing().unmatched(rank, "receiving a message from " + context.name(context.rank()));
    }

    private boolean writeNow(Peer peer, int target, int tag, Span data, int size) {
        try {
            return peer.writePiece(MessageType.EAGER, context.handleAt(target), tag, size, 0, 0, data, size);
        } catch (RuntimeException | Error e) {
            throw context.engine().failedWrite(e);
        }
    }

    private boolean onCredit(Message message) {
        long left = spent.getOrDefault(message.source(), 0L) - message.word(0);
        Message.require(message.word(0) > 0 && left >= 0, "it returns credit that was not spent");
        spent.put(message.source(), left);
        return true;
    }

    private boolean onAccept(Message message) {
        Send send = unfinished.get(message.word(0));
        if (send != null) {
            Message.require(
                    send.phase == Send.Phase.OFFERED && send.target == message.source(), "it accepts a wrong offer");
            send.phase = Send.Phase.ACCEPTED;
            context.peer(send.target).reply(send);
        }
        return true;
    }
}
