package io.rma4j.internal.window.target;

import io.rma4j.Op;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.route.ElementBatch;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.target.Exposure.Region;
import io.rma4j.internal.window.wire.BulkRecord;
import io.rma4j.internal.window.wire.ScalarRecord;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Checks the records that name single elements, and applies them: those of {@link ScalarRecord}, and the scattered pieces
 * of {@link BulkRecord}. It needs the progress lock.
 */
final class ScalarHandler implements Handler {
    private static final int PAIR = 2 * Long.BYTES;
    private static final long NONE = -1;

    private final Target target;
    private final ElementBatch batch = new ElementBatch();
    private final Span span = new Span();

    // Two views of room for the words of one batch, as they lie in a record.
    private long[] pairs = {};
    private MemorySegment pairsView = Buffer.NONE.memory();

    /** The offset of the first element that was not attached, since this was last cleared. */
    private long refused;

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
        if (type == MessageType.SIGNAL && origin.lastRefused) {
            target.finishWrites(origin, 1);
            return true;
        }
        return onWrites(origin, message, type == MessageType.PUT_SCALAR ? OperationKind.PUT : OperationKind.ACCUMULATE);
    }

    /** Applies a piece of a scattered operation, and packs the old values into {@code old} if it fetches. */
    boolean onScattered(OriginState origin, Message message, OperationKind kind, @Nullable MemorySegment old) {
        long details = message.word(3);
        Element element = BulkRecord.element(details);
        Op op = BulkRecord.op(details);
        int length = BulkRecord.length(details);
        int total = length >> element.shift();
        long valuesAt = message.dataAt() + (long) total * Long.BYTES;
        Message.require(
                total << element.shift() == length
                        && message.dataLength() == (long) total * BulkRecord.bytesPerIndex(kind, element, op),
                "a scattered piece has a false length");
        refused = NONE;
        for (int first = (int) origin.partial, count; first < total; first += count) {
            count = Math.min(ElementBatch.CAPACITY, total - first);
            long position = (long) first << element.shift();
            batch.reserve(count);
            message.copyWords(BulkRecord.WORDS + first, pairsView(), count);
            batch.setWords(pairs, 0, count, element, op);
            if (kind.hasSource(op)) {
                batch.unpack(span.reset(message.frame(), valuesAt + position, null), element, batch.values, count);
            }
            if (kind == OperationKind.COMPARE_AND_EXCHANGE) {
                batch.unpack(
                        span.reset(message.frame(), valuesAt + length + position, null),
                        element,
                        batch.expected,
                        count);
            }
            int done = apply(origin, kind, count);
            if (old != null) {
                batch.pack(span.reset(old, position, null), element, done);
            }
            origin.partial += done;
            if (done < count) {
                break;
            }
        }
        span.clear();
        if (refused != NONE && kind.fetches()) {
            target.refuseFetch(origin, BulkRecord.fetchSlot(details), refused, 0);
        }
        return origin.partial == total;
    }

    private boolean onWrites(OriginState origin, Message message, OperationKind kind) {
        Message.require(message.dataLength() % PAIR == 0, "a run of scalars is cut short");
        int total = 1 + message.dataLength() / PAIR;
        for (int first = (int) origin.partial, count; first < total; first += count) {
            count = Math.min(ElementBatch.CAPACITY, total - first);
            if (total == 1) {
                readOne(message);
            } else {
                readPairs(message, first, count);
            }
            int done = apply(origin, kind, count);
            target.finishWrites(origin, done);
            if (done < count) {
                origin.partial = (long) first + done;
                return false;
            }
        }
        origin.partial = 0;
        return true;
    }

    private boolean onFetch(OriginState origin, Message message) {
        int slot = ScalarRecord.slot(message.word(3));
        readOne(message);
        batch.expected[0] = message.word(2);
        refused = NONE;
        if (apply(origin, ScalarRecord.kind(message.word(3)), 1) == 0) {
            return false;
        }
        if (refused == NONE) {
            target.context.reply(origin.rank, MessageType.SCALAR_REPLY, slot, batch.values[0], 0);
        } else {
            target.refuseFetch(origin, slot, refused, 0);
        }
        return true;
    }

    private void readOne(Message message) {
        batch.reserve(1);
        batch.words[0] = message.word(0);
        batch.values[0] = message.word(1);
    }

    private void readPairs(Message message, int first, int count) {
        batch.reserve(count);
        message.copyWords(2 * first, pairsView(), 2 * count);
        for (int i = 0; i < count; i++) {
            batch.words[i] = pairs[2 * i];
            batch.values[i] = pairs[2 * i + 1];
        }
    }

    private MemorySegment pairsView() {
        if (pairs.length == 0) {
            long[] made = new long[2 * ElementBatch.CAPACITY];
            pairsView = MemorySegment.ofArray(made);
            pairs = made;
        }
        return pairsView;
    }

    /** Checks the first operations of the batch, and returns how many it could apply before a stripe was busy. */
    private int apply(OriginState origin, OperationKind kind, int count) {
        long low = Long.MAX_VALUE;
        long high = 0;
        for (int i = 0; i < count; i++) {
            long offset = ElementBatch.offset(batch.words[i]);
            low = Math.min(low, offset);
            high = Math.max(high, offset + ScalarRecord.checkedSize(batch.words[i]));
        }
        Region all = target.exposure.find(low, high);
        return all != null
                ? batch.tryApply(kind, all.elements(), all.start, target.stripes, 0, count)
                : applySingly(origin, kind, count);
    }

    /** Serves a dynamic window, where each element may lie in another region, or in none. */
    private int applySingly(OriginState origin, OperationKind kind, int count) {
        for (int i = 0; i < count; i++) {
            long offset = ElementBatch.offset(batch.words[i]);
            int size = ElementBatch.element(batch.words[i]).bytes();
            Region region = target.exposure.find(offset, offset + size);
            if (region == null) {
                refused = refused == NONE ? offset : refused;
                batch.values[i] = 0;
                if (!kind.fetches()) {
                    target.refuseWrite(origin, offset, size);
                }
            } else if (batch.tryApply(kind, region.elements(), region.start, target.stripes, i, i + 1) == i) {
                return i;
            }
        }
        return count;
    }
}
