package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.Exposure.Region;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The records of single elements. The first word of a request holds the offset (56 bits), element (4) and operation (4),
 * and the second the value. FETCH_SCALAR adds the expected value, and its slot above its mode. SCALAR_REPLY has that
 * slot and the old value.
 */
final class ScalarMessages {
    static final int READ = 0;
    static final int COMBINE = 1;
    static final int COMPARE = 2;

    /** Where the reply to one fetch lands. It is used again, so that a fetch allocates nothing. */
    static final class Fetch implements Unfinished.Entry {
        private long bits;
        private @Nullable RuntimeException refusal;

        void refuse(RuntimeException why) {
            refusal = why;
        }

        long take() {
            RuntimeException why = refusal;
            if (why != null) {
                refusal = null;
                throw why;
            }
            return bits;
        }
    }

    private final Target target;

    private ScalarMessages(Target target) {
        this.target = target;
    }

    static void serve(Target target) {
        ScalarMessages handlers = new ScalarMessages(target);
        target.context.on(MessageType.PUT_SCALAR, handlers::onPut);
        target.context.on(MessageType.ACCUMULATE_SCALAR, handlers::onAccumulate);
        target.context.on(MessageType.SIGNAL, handlers::onSignal);
        target.context.on(MessageType.FETCH_SCALAR, handlers::onFetch);
        target.context.on(MessageType.SCALAR_REPLY, handlers::onReply);
    }

    static long word(long offset, Element element, Op op) {
        return offset << 8 | (long) element.code() << 4 | Scalars.code(op);
    }

    static boolean writeFetch(Peer peer, int handle, long word, long bits, long expected, int mode, long id) {
        return peer.write(
                MessageType.FETCH_SCALAR, handle, word, bits, expected, (long) Unfinished.slot(id) << 2 | mode);
    }

    private boolean onPut(Message message) {
        Inbound origin = target.routes.from(message).inbound;
        long word = message.word(0);
        Region region = regionToWrite(origin, word);
        if (region != null) {
            // Keeps an origin's writes in order for the threads that load from local().
            VarHandle.releaseFence();
            Scalars.store(element(word), region.memory(), offset(word) - region.start(), message.word(1));
        }
        target.finishWrite(origin, region == null);
        return true;
    }

    private boolean onAccumulate(Message message) {
        Inbound origin = target.routes.from(message).inbound;
        long word = message.word(0);
        Region region = regionToWrite(origin, word);
        if (region != null) {
            long at = offset(word) - region.start();
            if (!target.stripes.tryLock(at)) {
                return false;
            }
            try {
                var _ = Scalars.accumulate(element(word), region.memory(), at, message.word(1), op(word));
            } finally {
                target.stripes.unlock(at);
            }
        }
        target.finishWrite(origin, region == null);
        return true;
    }

    private boolean onSignal(Message message) {
        Inbound origin = target.routes.from(message).inbound;
        if (origin.lastRefused) {
            target.finishWrite(origin, true);
            return true;
        }
        return onAccumulate(message);
    }

    private boolean onFetch(Message message) {
        var _ = target.routes.from(message);
        long word = message.word(0);
        int mode = (int) message.word(3) & 3;
        int slot = Unfinished.slot(message.word(3) >> 2);
        Region region = region(word);
        if (region == null) {
            target.refuseFetch(
                    message.source(), slot, offset(word), element(word).bytes());
            return true;
        }
        MemorySegment memory = region.memory();
        long at = offset(word) - region.start();
        long old;
        if (mode == READ) {
            old = Scalars.load(element(word), memory, at);
        } else if (!target.stripes.tryLock(at)) {
            return false;
        } else {
            try {
                old = mode == COMBINE
                        ? Scalars.accumulate(element(word), memory, at, message.word(1), op(word))
                        : Scalars.compareAndExchange(element(word), memory, at, message.word(2), message.word(1));
            } finally {
                target.stripes.unlock(at);
            }
        }
        target.context.reply(message.source(), MessageType.SCALAR_REPLY, slot, old, 0);
        return true;
    }

    private boolean onReply(Message message) {
        Unfinished unfinished = target.routes.from(message).outbound.unfinished;
        long id = unfinished.idAt((int) message.word(0));
        if (!(unfinished.find(id) instanceof Fetch fetch)) {
            throw new IllegalArgumentException("it answers a fetch that is not waiting");
        }
        fetch.bits = message.word(1);
        unfinished.remove(id);
        return true;
    }

    private @Nullable Region regionToWrite(Inbound origin, long word) {
        Region region = region(word);
        if (region == null) {
            target.refuseWrite(origin, offset(word), element(word).bytes());
        }
        return region;
    }

    private @Nullable Region region(long word) {
        long offset = offset(word);
        int size = element(word).bytes();
        Message.require((offset & (size - 1)) == 0, "a scalar is not aligned");
        return target.exposure.find(offset, offset + size);
    }

    private static long offset(long word) {
        return word >>> 8;
    }

    private static Element element(long word) {
        return Element.ofCode((int) word >>> 4 & 15);
    }

    private static Op op(long word) {
        Op op = Scalars.op((int) word & 15);
        Message.require(Scalars.supports(element(word), op), "a bitwise operation names a floating-point element");
        return op;
    }
}
