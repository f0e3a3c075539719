package io.rma4j.internal.window.route;

import io.rma4j.Op;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.ElementMemory;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/**
 * Operations of one kind on single elements, which are applied together and in order. Taking a stripe waits for every
 * earlier cache miss, and often misses itself. So a batch loads all its places first, which lets those misses overlap,
 * and then takes each stripe once. One thread at a time uses it.
 *
 * <p>An operation is a <em>word</em> and a value. The word holds the offset (56 bits), element (4) and op (4).
 */
public final class ElementBatch {
    public static final int CAPACITY = 256;

    public long[] words = {};

    /** The values to write or combine. Applying replaces them by the old values, except for a put. */
    public long[] values = {};

    public long[] expected = {};

    /** Holds elements as they lie in a buffer, on their way to or from {@link #values}. */
    private ByteBuffer packed = ByteBuffer.allocate(0);

    private MemorySegment packedView = Buffer.NONE.memory();
    private MemorySegment valuesView = Buffer.NONE.memory();

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the loads ahead.
    private long loaded;

    public static long word(long offset, Element element, Op op) {
        return offset << 8 | (long) element.code() << 4 | Scalars.code(op);
    }

    public static long offset(long word) {
        return word >>> 8;
    }

    public static Element element(long word) {
        return Element.ofCode((int) word >>> 4 & 15);
    }

    /** Makes room for this many operations, up to the capacity, forgetting those that it holds. */
    public void reserve(int count) {
        if (count > words.length) {
            int length = count == 1 ? 1 : CAPACITY;
            values = new long[length];
            valuesView = MemorySegment.ofArray(values);
            expected = new long[length];
            words = new long[length];
        }
    }

    /** Makes the words for {@code count} indices. */
    public void setWords(long[] indices, int first, int count, Element element, Op op) {
        long[] into = words;
        long codes = word(0, element, op);
        int shift = 8 + element.shift();
        for (int i = 0; i < count; i++) {
            into[i] = indices[first + i] << shift | codes;
        }
    }

    /** Reads the next elements of a buffer into {@link #values} or {@link #expected}. */
    @SuppressWarnings("ReferenceEquality")
    public void unpack(Span from, Element element, long[] into, int count) {
        if (Scalars.isWide(element) && into == values) {
            from.read(valuesView, 0, (long) count * Long.BYTES);
            return;
        }
        ByteBuffer bytes = packed();
        from.read(packedView, 0, (long) count << element.shift());
        int size = element.bytes();
        for (int i = 0; i < count; i++) {
            into[i] = size == Long.BYTES
                    ? bytes.getLong(i * Long.BYTES)
                    : size == Integer.BYTES
                            ? bytes.getInt(i * Integer.BYTES)
                            : size == Short.BYTES ? bytes.getShort(i * Short.BYTES) : bytes.get(i);
        }
    }

    /** Writes the first values as the next elements of a buffer. */
    public void pack(Span to, Element element, int count) {
        if (Scalars.isWide(element)) {
            to.write(valuesView, 0, (long) count * Long.BYTES);
            return;
        }
        ByteBuffer bytes = packed();
        long[] from = values;
        int size = element.bytes();
        for (int i = 0; i < count; i++) {
            if (size == Integer.BYTES) {
                bytes.putInt(i * Integer.BYTES, (int) from[i]);
            } else if (size == Short.BYTES) {
                bytes.putShort(i * Short.BYTES, (short) from[i]);
            } else {
                bytes.put(i, (byte) from[i]);
            }
        }
        to.write(packedView, 0, (long) count << element.shift());
    }

    /**
     * Applies operations until one meets a busy stripe, and returns the number of the first that is not applied.
     *
     * @param start the offset of the memory's first byte
     */
    public int tryApply(OperationKind kind, ElementMemory memory, long start, Stripes stripes, int from, int to) {
        if (kind == OperationKind.GET) {
            load(memory, start, from, to);
            return to;
        }
        if (kind == OperationKind.PUT) {
            store(memory, start, from, to);
            return to;
        }
        int wanted = to - from > 1 ? touch(memory, start, from, to) : Stripes.bit(offset(words[from]) - start);
        int held = stripes.tryLockAll(wanted);
        try {
            int end = to;
            if (held != wanted) {
                for (end = from; (held & Stripes.bit(offset(words[end]) - start)) != 0; ) {
                    end++;
                }
            }
            if (kind == OperationKind.COMPARE_AND_EXCHANGE) {
                exchange(memory, start, from, end);
            } else {
                combine(memory, start, from, end);
            }
            return end;
        } finally {
            stripes.unlockAll(held);
        }
    }

    private void load(ElementMemory memory, long start, int from, int to) {
        long[] places = words;
        long[] bits = values;
        ByteBuffer view = memory.buffer();
        // The gets of one batch are all of one element.
        Element element = element(places[from]);
        if (view != null && Scalars.isWide(element)) {
            // With no other kind of memory in it, this loop keeps its checks outside, and more misses overlap.
            for (int i = from; i < to; i++) {
                bits[i] = view.getLong((int) (offset(places[i]) - start));
            }
        } else if (view != null && element.bytes() == Integer.BYTES) {
            for (int i = from; i < to; i++) {
                bits[i] = view.getInt((int) (offset(places[i]) - start));
            }
        } else {
            for (int i = from; i < to; i++) {
                bits[i] = memory.load(null, element, offset(places[i]) - start);
            }
        }
        VarHandle.acquireFence();
    }

    private void store(ElementMemory memory, long start, int from, int to) {
        long[] places = words;
        long[] bits = values;
        LongBuffer view = memory.view();
        for (int i = from; i < to; i++) {
            // Keeps an origin's writes in order for the threads that load from the window.
            VarHandle.releaseFence();
            memory.store(view, element(places[i]), offset(places[i]) - start, bits[i]);
        }
    }

    /** Brings the places into the cache, and returns the set of their stripes. */
    private int touch(ElementMemory memory, long start, int from, int to) {
        long[] places = words;
        ByteBuffer view = memory.buffer();
        long sum = 0;
        // The fewer instructions lie between the loads, the more of their misses overlap.
        if (view != null) {
            for (int i = from; i < to; i++) {
                sum += view.get((int) (offset(places[i]) - start));
            }
        } else {
            for (int i = from; i < to; i++) {
                sum += memory.touch(offset(places[i]) - start);
            }
        }
        loaded = sum;
        int stripes = 0;
        for (int i = from; i < to; i++) {
            stripes |= Stripes.bit(offset(places[i]) - start);
        }
        return stripes;
    }

    private void combine(ElementMemory memory, long start, int from, int to) {
        long[] places = words;
        long[] bits = values;
        LongBuffer view = memory.view();
        for (int i = from; i < to; i++) {
            long word = places[i];
            bits[i] = memory.combine(view, element(word), offset(word) - start, bits[i], Scalars.op((int) word & 15));
        }
    }

    private void exchange(ElementMemory memory, long start, int from, int to) {
        LongBuffer view = memory.view();
        for (int i = from; i < to; i++) {
            values[i] = memory.exchange(view, element(words[i]), offset(words[i]) - start, expected[i], values[i]);
        }
    }

    private ByteBuffer packed() {
        if (packed.capacity() == 0) {
            byte[] bytes = new byte[CAPACITY * Long.BYTES];
            packedView = MemorySegment.ofArray(bytes);
            packed = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        }
        return packed;
    }
}
