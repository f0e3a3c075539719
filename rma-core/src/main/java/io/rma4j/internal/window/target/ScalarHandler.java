package io.rma4j.internal.window.target;

import static io.rma4j.internal.window.wire.ScalarRecord.element;
import static io.rma4j.internal.window.wire.ScalarRecord.offset;
import static io.rma4j.internal.window.wire.ScalarRecord.op;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.Op;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.target.Exposure.Region;
import io.rma4j.internal.window.wire.ScalarRecord;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Checks the records of single elements, which {@link ScalarRecord} describes, and applies them. It needs the lock. */
final class ScalarHandler implements Handler {
    private static final int RUN_WORDS = 64;

    private final Target target;
    private final long[] run = new long[RUN_WORDS];

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the loads ahead.
    private long loaded;

    ScalarHandler(Target target) {
        this.target = target;
    }

    @Override
    public boolean handle(Message message) {
        OriginState origin = target.originOf(message);
        MessageType type = message.type();
        if (type == MessageType.FETCH_SCALAR) {
            return onFetch(origin, message);
        }
        if (type == MessageType.PUT_SCALAR) {
            onPut(origin, message);
            return true;
        }
        return type == MessageType.SIGNAL ? onSignal(origin, message) : onAccumulate(origin, message);
    }

    private void onPut(OriginState origin, Message message) {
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
    }

    private boolean onAccumulate(OriginState origin, Message message) {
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

    private boolean accumulate(OriginState origin, long word, long bits) {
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

    private boolean onSignal(OriginState origin, Message message) {
        if (origin.lastRefused) {
            target.finishWrite(origin, true);
            return true;
        }
        return accumulate(origin, message.word(0), message.word(1));
    }

    private boolean onFetch(OriginState origin, Message message) {
        long word = message.word(0);
        OperationKind kind = ScalarRecord.kind(message.word(3));
        int slot = ScalarRecord.slot(message.word(3));
        Region region = region(word);
        if (region == null) {
            target.refuseFetch(origin, slot, offset(word), element(word).bytes());
            return true;
        }
        long at = offset(word) - region.start();
        long old;
        if (kind == OperationKind.GET) {
            old = load(region, word);
        } else if (!target.stripes.tryLock(at)) {
            return false;
        } else {
            try {
                boolean compares = kind == OperationKind.COMPARE_AND_EXCHANGE;
                old = compares ? load(region, word) : combine(region, word, message.word(1));
                if (compares && old == message.word(2)) {
                    store(region, word, message.word(1));
                }
            } finally {
                target.stripes.unlock(at);
            }
        }
        target.context.reply(origin.rank, MessageType.SCALAR_REPLY, slot, old, 0);
        return true;
    }

    private @Nullable Region regionToWrite(OriginState origin, long word) {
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
}
