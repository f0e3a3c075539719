package io.rma4j.internal.message;

import io.rma4j.Communicator;
import io.rma4j.Status;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Copies;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of a communicator: receives that wait for messages, and messages that wait for receives, each in
 * order. {@link Sender} says what the records' words mean. It needs the progress lock.
 */
final class Matcher {
    /** What this rank holds on behalf of one sender. */
    private static final class Source {
        final Map<Long, Receive> accepted = new LinkedHashMap<>(0);
        MemorySegment assembly = Buffer.NONE.memory();
        long assembled;
        long held;
        long unreturned;
        int offers;
    }

    private final Context context;
    private final ArrayDeque<Receive> posted = new ArrayDeque<>(0);
    private final ArrayDeque<Envelope> unexpected = new ArrayDeque<>(0);
    private final Map<Integer, Source> sources = new HashMap<>();
    private long ownInFlight;

    Matcher(Context context) {
        this.context = context;
        context.on(MessageType.EAGER, this::onEager);
        context.on(MessageType.OFFER, this::onOffer);
        context.on(MessageType.WITHDRAW, this::onWithdraw);
        context.on(MessageType.PAYLOAD, this::onPayload);
    }

    /** Notes a message from this rank to itself, which may still match a wildcard after all others have closed. */
    void expectOwn() {
        ownInFlight++;
    }

    Receive start(int source, int tag, Buffer buffer) {
        Limits.checkUnfinished(context.rank(), posted.size(), "receives");
        Receive receive = new Receive(this, context, source, tag, buffer);
        for (Iterator<Envelope> waiting = unexpected.iterator(); waiting.hasNext(); ) {
            Envelope envelope = waiting.next();
            if (envelope.matches(source, tag)) {
                if (receive.match(envelope.status())) {
                    waiting.remove();
                    deliver(envelope, receive);
                }
                return receive;
            }
        }
        posted.add(receive);
        return receive;
    }

    /** Makes sure that a receive touches its buffer no more. */
    void cancel(Receive receive, RuntimeException why) {
        posted.remove(receive);
        sources.values().forEach(source -> source.accepted.values().remove(receive));
        receive.finish(why);
    }

    @Nullable
    Status peek(int source, int tag) {
        for (Envelope envelope : unexpected) {
            if (envelope.matches(source, tag)) {
                return envelope.status();
            }
        }
        return null;
    }

    String describe(int source, int tag) {
        return "a message from " + (source == Communicator.ANY_SOURCE ? "any rank" : context.name(source))
                + (tag == Communicator.ANY_TAG ? " with any tag" : " with tag " + tag);
    }

    void watch(int source) {
        if (source == Communicator.ANY_SOURCE) {
            context.closing().watchOthers();
        } else {
            context.closing().watch(source);
        }
    }

    /** Returns whether no more messages can come from a source. */
    boolean isHopeless(int source) {
        return source == Communicator.ANY_SOURCE
                ? context.closing().areOthersGone() && ownInFlight <= 0
                : context.closing().isGone(source);
    }

    RuntimeException unsent(int source, int tag) {
        String doing = "sending what " + context.name(context.rank()) + " waits for: " + describe(source, tag);
        return source == Communicator.ANY_SOURCE
                ? context.closing().unmatchedByAll(doing)
                : context.closing().unmatched(source, doing);
    }

    void failHopeless() {
        posted.removeIf(receive -> {
            if (isHopeless(receive.source)) {
                receive.finish(unsent(receive.source, receive.tag));
            }
            return receive.isFinished();
        });
    }

    void close() {
        posted.forEach(receive -> receive.finish(context.closedError()));
        posted.clear();
        for (Source source : sources.values()) {
            source.accepted.values().forEach(receive -> receive.finish(context.closedError()));
            source.accepted.clear();
        }
    }

    private boolean onEager(Message message) {
        Status status = envelopeOf(message);
        Source source = source(message.source());
        int length = message.dataLength();
        Message.require(
                message.word(2) == source.assembled
                        && status.size() <= Limits.CREDIT
                        && source.held + Limits.cost(status.size()) <= Limits.CREDIT
                        && source.assembled + length <= status.size()
                        && (source.assembled == 0 || source.assembly.byteSize() == status.size()),
                "an eager message is out of order or beyond its credit");
        boolean last = source.assembled + length == status.size();
        Receive receive = last ? firstFitting(status) : null;
        if (receive != null && !receive.into.isAccessible()) {
            return false;
        }
        MemorySegment data;
        if (receive != null && source.assembled == 0) {
            data = message.frame().asSlice(message.dataAt(), length);
        } else {
            data = source.assembled == 0 ? MemorySegment.ofArray(new byte[(int) status.size()]) : source.assembly;
            Copies.bulk(message.frame(), message.dataAt(), data, source.assembled, length);
        }
        source.assembly = last ? Buffer.NONE.memory() : data;
        source.assembled = last ? 0 : source.assembled + length;
        if (last) {
            source.held += Limits.cost(status.size());
            arrive(new Envelope(status, data, 0), receive);
        }
        return true;
    }

    private boolean onOffer(Message message) {
        Status status = envelopeOf(message);
        Message.require(++source(message.source()).offers <= 2 * Limits.UNFINISHED, "it offers too many messages");
        arrive(new Envelope(status, null, message.word(2)), firstFitting(status));
        return true;
    }

    private boolean onWithdraw(Message message) {
        int rank = message.source();
        long id = message.word(0);
        if (unexpected.removeIf(offer -> offer.data() == null && offer.status().source() == rank && offer.id() == id)) {
            source(rank).offers--;
        }
        Receive receive = source(rank).accepted.remove(id);
        if (receive != null) {
            receive.finish(context.closing().unmatched(rank, "finishing a send"));
        }
        return true;
    }

    private boolean onPayload(Message message) {
        Map<Long, Receive> accepted = source(message.source()).accepted;
        Receive receive = accepted.get(message.word(3));
        if (receive == null) {
            // The receive was cancelled.
            return true;
        }
        long missing = receive.matched().size() - receive.into.position();
        Message.require(
                message.word(2) == receive.into.position() && message.dataLength() <= missing,
                "a piece of a message is out of place");
        if (!receive.into.isAccessible()) {
            return false;
        }
        receive.into.write(message.frame(), message.dataAt(), message.dataLength());
        if (message.dataLength() == missing) {
            accepted.remove(message.word(3));
            receive.finish(null);
        }
        return true;
    }

    private static Status envelopeOf(Message message) {
        long tag = message.word(0);
        Message.require(tag >= 0 && tag <= Integer.MAX_VALUE && message.word(1) >= 0, "a bad tag or size");
        return new Status(message.source(), (int) tag, message.word(1));
    }

    /** Returns the first posted receive that takes the message, failing those before it that are too small. */
    private @Nullable Receive firstFitting(Status status) {
        for (Iterator<Receive> waiting = posted.iterator(); waiting.hasNext(); ) {
            Receive receive = waiting.next();
            if (Envelope.matches(receive.source, receive.tag, status.source(), status.tag())) {
                if (receive.match(status)) {
                    return receive;
                }
                waiting.remove();
            }
        }
        return null;
    }

    private void arrive(Envelope envelope, @Nullable Receive receive) {
        if (receive != null) {
            posted.remove(receive);
            deliver(envelope, receive);
        } else if (!context.closing().isClosed()) {
            unexpected.add(envelope);
        }
        if (envelope.status().source() == context.rank()
                && --ownInFlight == 0
                && context.closing().areOthersGone()) {
            failHopeless();
        }
    }

    private void deliver(Envelope envelope, Receive receive) {
        int rank = envelope.status().source();
        Source source = source(rank);
        MemorySegment data = envelope.data();
        if (data == null) {
            source.offers--;
            source.accepted.put(envelope.id(), receive);
            context.reply(rank, MessageType.ACCEPT, envelope.id(), 0, 0);
            return;
        }
        receive.into.write(data, 0, data.byteSize());
        receive.finish(null);
        source.unreturned += Limits.cost(data.byteSize());
        if (source.unreturned >= Limits.CREDIT / 8) {
            context.reply(rank, MessageType.EAGER_CREDIT, source.unreturned, 0, 0);
            source.held -= source.unreturned;
            source.unreturned = 0;
        }
    }

    private Source source(int rank) {
        return sources.computeIfAbsent(rank, _ -> new Source());
    }
}
