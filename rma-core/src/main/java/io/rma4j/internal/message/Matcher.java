package io.rma4j.internal.message;

import io.rma4j.Communicator;
import io.rma4j.Status;
import io.rma4j.internal.engine.Closing;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Copies;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of a communicator: receives that wait for messages, and messages that wait for receives, each in
 * order. {@link Sender} says what the records' words mean. It needs the progress lock.
 */
final class Matcher {
    final Context context;
    final UnexpectedMessages unexpected = new UnexpectedMessages();

    /** The messages from this rank to itself that are on their way. A wildcard may match one after all others close. */
    long ownInFlight;

    private final KeyedQueues<Receive> posted = new KeyedQueues<>();
    private final int[] postedByPattern = new int[Envelope.PATTERNS];
    private long lastOrder;

    Matcher(Context context) {
        this.context = context;
    }

    /** Starts a receive, or a probe if there is no buffer. */
    void start(Receive receive, int source, int tag, @Nullable Buffer buffer) {
        Limits.checkUnfinished(context.rank(), posted.size(), "receives");
        receive.reset(source, tag, buffer);
        Envelope envelope = unexpected.first(source, tag);
        if (envelope != null) {
            take(envelope, receive);
            return;
        }
        int pattern = Envelope.patternOf(source, tag);
        posted.add(Envelope.key(pattern, source, tag), receive.entry);
        postedByPattern[pattern]++;
        receive.order = ++lastOrder;
    }

    /** Stops a receive from matching, and returns false if it was not waiting for a message. */
    boolean unpost(Receive receive) {
        if (receive.order == 0) {
            return false;
        }
        receive.order = 0;
        posted.remove(receive.entry);
        postedByPattern[Envelope.patternOf(receive.source, receive.tag)]--;
        return true;
    }

    String describe(int source, int tag) {
        return "a message from " + (source == Communicator.ANY_SOURCE ? "any rank" : context.name(source))
                + (tag == Communicator.ANY_TAG ? " with any tag" : " with tag " + tag);
    }

    /** Finds out whether the ranks that a waiting receive names have closed. */
    void askAfter(Receive receive) {
        if (receive.source == Communicator.ANY_SOURCE) {
            context.closing().watchOthers();
        } else {
            context.closing().watch(receive.source);
        }
        failIfHopeless(receive);
    }

    /** Fails the receives for which no more messages can come. */
    void failHopeless() {
        for (KeyedQueues.Entry<Receive> entry : posted.entries()) {
            failIfHopeless(entry.item);
        }
    }

    void close() {
        for (KeyedQueues.Entry<Receive> entry : posted.entries()) {
            var _ = unpost(entry.item);
            entry.item.finish(context.closedError());
        }
    }

    /** Handles EAGER, and OFFER. */
    boolean onMessage(Partner sender, Message message, boolean eager) {
        long size = message.word(1);
        int length = message.dataLength();
        int tag = (int) message.word(0);
        Message.require(tag >= 0 && tag == message.word(0) && size >= 0, "a bad tag or size");
        if (eager) {
            Message.require(
                    message.word(2) == sender.assembled
                            && size <= Limits.CREDIT
                            && sender.held + Limits.cost(size) <= Limits.CREDIT
                            && sender.assembled + length <= size
                            && (sender.assembled == 0 || sender.assembly.byteSize() == size),
                    "an eager message is out of order or beyond its credit");
            if (sender.assembled + length < size) {
                sender.assembly = copyOf(sender, message, size);
                sender.assembled += length;
                return true;
            }
        } else {
            Message.require(
                    message.word(3) >= 0
                            && (length == 0 || length == size)
                            && sender.assembled == 0
                            && sender.offersHeld < 2 * Limits.UNFINISHED
                            && sender.offeredBytesHeld + length <= Limits.OFFERED_BYTES,
                    "an offer is out of order or beyond its limits");
        }
        long id = eager ? Envelope.EAGER : message.word(3);
        boolean hasData = eager || length > 0;
        Receive receive = firstTaker(sender.rank, tag, size);
        if (receive == null) {
            keep(new Envelope(sender, tag, size, id, hasData ? copyOf(sender, message, size) : null));
        } else if (hasData && !receive.isWritable()) {
            return false;
        } else {
            var _ = unpost(receive);
            receive.match(new Status(sender.rank, tag, size));
            if (sender.assembled > 0) {
                deliver(sender, id, receive, copyOf(sender, message, size), 0);
            } else {
                deliver(sender, id, receive, hasData ? message.frame() : null, message.dataAt());
            }
        }
        sender.held += eager ? Limits.cost(size) : 0;
        if (sender.assembled > 0) {
            sender.assembly = Buffer.NONE.memory();
            sender.assembled = 0;
        }
        if (sender.rank == context.rank()
                && --ownInFlight == 0
                && context.closing().areOthersGone()) {
            failHopeless();
        }
        return true;
    }

    void onWithdraw(Partner sender, long id) {
        Message.require(id >= 0, "it withdraws no offer");
        Receive receive = sender.accepted.remove(id);
        Envelope offer = receive == null ? unexpected.offer(sender, id) : null;
        if (receive != null) {
            receive.finish(context.closing().unmatched(sender.rank, "finishing a send"));
        } else if (offer != null) {
            forget(offer);
        }
    }

    /** Returns where a piece of a payload belongs, if it may land there before {@link #onPayload} sees it. */
    @Nullable
    MemorySegment placeOf(Partner sender, Message message) {
        Receive receive = receiveOf(sender, message);
        return receive == null || !receive.into.isContiguous() || !receive.into.isAccessible()
                ? null
                : receive.into.memory().asSlice(receive.into.offset(), message.dataLength());
    }

    boolean onPayload(Partner sender, Message message) {
        Receive receive = receiveOf(sender, message);
        if (receive == null) {
            return true;
        }
        if (!receive.isWritable()) {
            return false;
        }
        receive.into.advance(message.placed());
        receive.into.write(
                message.frame(), message.dataAt() + message.placed(), message.dataLength() - message.placed());
        if (receive.into.position() == receive.matched().size()) {
            sender.accepted.remove(message.word(3));
            receive.finish(null);
        }
        return true;
    }

    /** Returns null if the receive has been given up. */
    private static @Nullable Receive receiveOf(Partner sender, Message payload) {
        Receive receive = sender.accepted.get(payload.word(3));
        if (receive != null) {
            long position = receive.into.position();
            Message.require(
                    payload.word(2) == position
                            && payload.dataLength() <= receive.matched().size() - position,
                    "a piece of a message is out of place");
        }
        return receive;
    }

    /** Returns the earliest waiting receive that takes a message, having ended the probes and small ones before it. */
    private @Nullable Receive firstTaker(int source, int tag, long size) {
        while (true) {
            Receive first = null;
            for (int pattern = 0; pattern < Envelope.PATTERNS; pattern++) {
                Receive next = postedByPattern[pattern] == 0 ? null : posted.first(Envelope.key(pattern, source, tag));
                first = next != null && (first == null || next.order < first.order) ? next : first;
            }
            if (first == null || first.takes(size)) {
                return first;
            }
            var _ = unpost(first);
            first.match(new Status(source, tag, size));
        }
    }

    /** Adds a record's data to the earlier pieces of its message, if there are any, and returns them all. */
    private static MemorySegment copyOf(Partner sender, Message message, long size) {
        MemorySegment data = sender.assembled == 0 ? MemorySegment.ofArray(new byte[(int) size]) : sender.assembly;
        Copies.bulk(message.frame(), message.dataAt(), data, sender.assembled, message.dataLength());
        return data;
    }

    private void keep(Envelope envelope) {
        if (!context.closing().isClosed()) {
            unexpected.add(envelope);
            count(envelope, 1);
        }
    }

    private void forget(Envelope envelope) {
        unexpected.remove(envelope);
        count(envelope, -1);
    }

    private static void count(Envelope envelope, int change) {
        if (envelope.id != Envelope.EAGER) {
            envelope.sender.offersHeld += change;
            envelope.sender.offeredBytesHeld += envelope.data == null ? 0 : change * envelope.size;
        }
    }

    private void take(Envelope envelope, Receive receive) {
        receive.match(envelope.status());
        if (receive.takes(envelope.size)) {
            forget(envelope);
            try {
                deliver(envelope.sender, envelope.id, receive, envelope.data, 0);
            } catch (RuntimeException e) {
                throw context.engine().failedWrite(e);
            }
        }
    }

    /** Gives a receive its message, whose bytes are at an offset in {@code data}, or still with the sender. */
    private static void deliver(Partner sender, long id, Receive receive, @Nullable MemorySegment data, long at) {
        long size = receive.matched().size();
        if (data == null) {
            sender.accepted.put(id, receive);
        } else {
            receive.into.write(data, at, size);
            receive.finish(null);
        }
        if (id != Envelope.EAGER) {
            sender.peer.reply(MessageType.ACCEPT, sender.handle, id, 0, 0);
            return;
        }
        sender.unreturned += Limits.cost(size);
        if (sender.unreturned >= Limits.CREDIT / 8) {
            sender.peer.reply(MessageType.EAGER_CREDIT, sender.handle, sender.unreturned, 0, 0);
            sender.held -= sender.unreturned;
            sender.unreturned = 0;
        }
    }

    private void failIfHopeless(Receive receive) {
        Closing closing = context.closing();
        boolean any = receive.source == Communicator.ANY_SOURCE;
        if (any ? closing.areOthersGone() && ownInFlight <= 0 : closing.isGone(receive.source)) {
            String doing = "sending what " + context.name(context.rank()) + " waits for: "
                    + describe(receive.source, receive.tag);
            var _ = unpost(receive);
            receive.finish(any ? closing.unmatchedByAll(doing) : closing.unmatched(receive.source, doing));
        }
    }
}
