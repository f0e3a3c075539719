package io.rma4j.internal.window;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.type.Element;

/**
 * This rank as the target of handler operations: its memory, its count of finished writes, and the records that tell an
 * origin of their fate. It needs the progress lock.
 *
 * <p>The word of FLUSH and FLUSHED is the origin's count of writes. Those of REFUSED are the fetch's slot or {@link
 * #WRITE}, the offset, and the number of bytes refused.
 */
final class Target {
    private static final long WRITE = -1;

    final Context context;
    final Routes routes;
    final Exposure exposure;
    final Stripes stripes;

    private final Element element;
    private long handled;

    Target(Routes routes, Exposure exposure, Stripes stripes, Element element) {
        this.context = routes.context();
        this.routes = routes;
        this.exposure = exposure;
        this.stripes = stripes;
        this.element = element;
        context.on(MessageType.FLUSH, this::onFlush);
        context.on(MessageType.FLUSHED, this::onFlushed);
        context.on(MessageType.REFUSED, this::onRefused);
    }

    /** Returns the number of writes finished, from all origins. */
    long handled() {
        return handled;
    }

    /** Counts a write whose last byte has landed, or would have. */
    void finishWrite(Inbound origin, boolean refused) {
        origin.lastRefused = refused;
        origin.handled++;
        handled++;
    }

    void refuseWrite(Inbound origin, long offset, long size) {
        if (origin.refusedSize == 0) {
            origin.refusedOffset = offset;
            origin.refusedSize = size;
        }
    }

    void refuseFetch(int origin, int slot, long offset, long bytes) {
        context.reply(origin, MessageType.REFUSED, slot, offset, bytes);
    }

    private boolean onFlush(Message message) {
        Inbound origin = routes.from(message).inbound;
        Message.require(message.word(0) == origin.handled, "a flush counts other writes than have arrived");
        if (origin.refusedSize != 0) {
            context.reply(message.source(), MessageType.REFUSED, WRITE, origin.refusedOffset, origin.refusedSize);
            origin.refusedSize = 0;
        }
        context.reply(message.source(), MessageType.FLUSHED, origin.handled, 0, 0);
        return true;
    }

    private boolean onFlushed(Message message) {
        routes.from(message).outbound.confirm(message.word(0));
        return true;
    }

    private boolean onRefused(Message message) {
        Outbound outbound = routes.from(message).outbound;
        RuntimeException why = new IndexOutOfBoundsException("rank " + context.rank() + ": the "
                + (message.word(0) == WRITE ? "write" : "read") + " at index " + (message.word(1) >> element.shift())
                + " of rank " + message.source() + " does not lie within one segment that is attached there");
        if (message.word(0) == WRITE) {
            outbound.refuseWrite(why);
            return true;
        }
        long id = outbound.unfinished.idAt((int) message.word(0));
        switch (outbound.unfinished.find(id)) {
            case Operation operation -> operation.refuse(message.word(2), why);
            case ScalarMessages.Fetch fetch -> {
                fetch.refuse(why);
                outbound.unfinished.remove(id);
            }
            case null -> throw new IllegalArgumentException("it refuses an operation that is not waiting");
        }
        return true;
    }
}
