package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.Op;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.Exposure.Region;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The records of single elements. The first word of a request holds the offset (56 bits), element (4) and operation (4),
 * and the second the value. Puts, and accumulates, that follow one another share a record. FETCH_SCALAR adds the expected value, and its slot above its mode. SCALAR_REPLY has that
 * slot and the old value.
 */
final class ScalarMessages {
    static final int READ = 0;
    static final int COMBINE = 1;
    static final int COMPARE = 2;

    private static final int RUN_WORDS = 64;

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
    private final long[] run = new long[RUN_WORDS];

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the loads ahead.
    private long loaded;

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
        int words = wordsOf(message);
        for (int first = 0; first < words; first += run.length) {
            int count = readRun(message, first, words);
            for (int i = 0; i < count; i += 2) {
                Region region = regionToWrite(origin, run[i]);
                if (region != null) {
                    // Keeps an origin's writes in order for the threads that load from local().
                    VarHandle.releaseFence();
                    store(region, run[i], run[i + 1]);
                }
                target.finishWrite(origin, region == null);
            }
        }
        return true;
    }

    private boolean onAccumulate(Message message) {
        Inbound origin = target.routes.from(message).inbound;
        int words = wordsOf(message);
        for (int first = (int) origin.partial; first < words; first += run.length) {
            int count = readRun(message, first, words);
            if (count > 2) {
                loadAhead(count);
            }
            for (int i = 0; i < count; i += 2) {
                if (!accumulate(origin, run[i], run[i + 1])) {
                    origin.partial = (long) first + i;
                    return false;
                }
            }
        }
        origin.partial = 0;
        return true;
    }

    /** Fills {@link #run} with the next of a record's words, and returns how many. */
    private int readRun(Message message, int first, int words) {
        int count = Math.min(run.length, words - first);
        if (words == 2) {
            run[0] = message.word(0);
            run[1] = message.word(1);
        } else {
            message.copyWords(first, run, count);
        }
        return count;
    }

    /** Taking a stripe waits for every earlier cache miss. These loads miss together instead. */
    private void loadAhead(int count) {
        long sum = 0;
        for (int i = 0; i < count; i += 2) {
            Region region = region(run[i]);
            sum += region == null ? 0 : load(region, run[i]);
        }
        loaded = sum;
    }

    private boolean accumulate(Inbound origin, long word, long bits) {
        Region region = regionToWrite(origin, word);
        if (region != null) {
            long at = offset(word) - region.start();
            if (!target.stripes.tryLock(at)) {
                return false;
            }
            try {
                var _ = combine(region, word, bits);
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
        return accumulate(origin, message.word(0), message.word(1));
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
        long at = offset(word) - region.start();
        long old;
        if (mode == READ) {
            old = load(region, word);
        } else if (!target.stripes.tryLock(at)) {
            return false;
        } else {
            try {
                old = mode == COMBINE ? combine(region, word, message.word(1)) : load(region, word);
                if (mode != COMBINE && old == message.word(2)) {
                    store(region, word, message.word(1));
                }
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

    private static int wordsOf(Message message) {
        Message.require(message.dataLength() % (2 * Long.BYTES) == 0, "a run of scalars is cut short");
        return 2 + message.dataLength() / Long.BYTES;
    }

    private static long combine(Region region, long word, long bits) {
        long old = load(region, word);
        Op op = op(word);
        if (op != Op.NO_OP) {
            store(region, word, Scalars.combine(element(word), op, old, bits));
        }
        return old;
    }

    // Not left to Scalars: the compiler profiles each call site, and these see only the memory that handlers serve.
    private static long load(Region region, long word) {
        long at = offset(word) - region.start();
        return Scalars.isWide(element(word))
                ? region.memory().get(JAVA_LONG_UNALIGNED, at)
                : Scalars.load(element(word), region.memory(), at);
    }

    private static void store(Region region, long word, long bits) {
        long at = offset(word) - region.start();
        if (Scalars.isWide(element(word))) {
            region.memory().set(JAVA_LONG_UNALIGNED, at, bits);
        } else {
            Scalars.store(element(word), region.memory(), at, bits);
        }
    }

    static long offset(long word) {
        return word >>> 8;
    }

    static Element element(long word) {
        return Element.ofCode((int) word >>> 4 & 15);
    }

    static Op op(long word) {
        Op op = Scalars.op((int) word & 15);
        Message.require(Scalars.supports(element(word), op), "a bitwise operation names a floating-point element");
        return op;
    }
}
