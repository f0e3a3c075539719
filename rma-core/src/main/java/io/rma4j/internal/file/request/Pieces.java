package io.rma4j.internal.file.request;

import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Cursor;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.Shapes;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * An ordered list of (offset, length) pairs. It coalesces: a pair that starts where the one before it ends extends that
 * one. Evenly spaced pairs of one length share an <em>entry</em>, so a regular list is short and copies in tight loops.
 */
public final class Pieces {
    /** The most entries that a round, or a batch of a client's requests, may hold. */
    public static final int MAX_ENTRIES = 65_536;

    private static final long[] NONE = {};
    private static final int FIELDS = 4;
    private static final int LENGTH = 1;
    private static final int STRIDE = 2;
    private static final int COUNT = 3;

    /** From this many pairs on, an entry is worth making into a datatype to be copied. */
    private static final int MANY_PAIRS = 32;

    private final Span span = new Span();
    private long[] fields = NONE;
    private int entries;
    private long bytes;

    public int entries() {
        return entries;
    }

    public long bytes() {
        return bytes;
    }

    public long offset(int entry) {
        return fields[entry * FIELDS];
    }

    public long length(int entry) {
        return fields[entry * FIELDS + LENGTH];
    }

    public long stride(int entry) {
        return fields[entry * FIELDS + STRIDE];
    }

    public long count(int entry) {
        return fields[entry * FIELDS + COUNT];
    }

    public boolean isOnePair() {
        return entries == 1 && count(0) == 1;
    }

    public void clear() {
        entries = 0;
        bytes = 0;
    }

    public void add(long offset, long length) {
        bytes += length;
        int last = entries - 1;
        if (last >= 0 && lastOffset(last) + length(last) == offset) {
            long before = length(last);
            if (--fields[last * FIELDS + COUNT] == 0) {
                entries--;
            }
            append(offset - before, before + length, 0, 1);
        } else {
            append(offset, length, 0, 1);
        }
    }

    /** Adds one or more pairs, {@code stride} apart. */
    public void add(long offset, long length, long stride, long count) {
        if (count == 1 || stride == length) {
            add(offset, length * count);
        } else {
            add(offset, length);
            append(offset + stride, length, stride, count - 1);
            bytes += length * (count - 1);
        }
    }

    /** Adds a cursor's next bytes, shifted by {@code base}, until there are {@code maxEntries}. Returns how many. */
    public long addFrom(Cursor cursor, long base, long wanted, int maxEntries) {
        long left = wanted;
        while (left > 0 && entries < maxEntries) {
            long length = cursor.adjacent(left);
            long count = cursor.evenBlocks(left);
            add(base + cursor.offset(), length, cursor.stride(), count);
            cursor.skipBlocks(count, length);
            left -= count * length;
        }
        return wanted - left;
    }

    /**
     * Copies between these pieces of {@code scattered}, whose first byte has the offset {@code origin}, and consecutive
     * bytes of {@code packed}: into {@code packed} if {@code pack} is true, and else out of it.
     */
    public void copy(boolean pack, MemorySegment scattered, long origin, MemorySegment packed, long packedOffset) {
        long at = packedOffset;
        for (int i = 0; i < entries; i++) {
            long length = length(i);
            long count = count(i);
            if (count >= MANY_PAIRS) {
                Shape pairs = Shapes.vector(count, length, stride(i), 1, FileView.PLAIN.type());
                copy(pack, span.reset(scattered, offset(i) - origin, pairs), packed, at, length * count);
            } else {
                for (long k = 0; k < count; k++) {
                    span.reset(scattered, offset(i) - origin + k * stride(i), null);
                    copy(pack, span, packed, at + k * length, length);
                }
            }
            at += length * count;
        }
        span.clear();
    }

    private static void copy(boolean pack, Span scattered, MemorySegment packed, long at, long bytes) {
        if (pack) {
            scattered.read(packed, at, bytes);
        } else {
            scattered.write(packed, at, bytes);
        }
    }

    private long lastOffset(int entry) {
        return offset(entry) + (count(entry) - 1) * stride(entry);
    }

    private void append(long offset, long length, long stride, long count) {
        int last = entries - 1;
        if (last >= 0 && length(last) == length) {
            long step = offset - lastOffset(last);
            if ((count(last) == 1 || stride(last) == step) && (count == 1 || stride == step)) {
                fields[last * FIELDS + STRIDE] = step;
                fields[last * FIELDS + COUNT] += count;
                return;
            }
        }
        int at = entries++ * FIELDS;
        if (at == fields.length) {
            fields = Arrays.copyOf(fields, Math.max(4 * FIELDS, 2 * at));
        }
        fields[at] = offset;
        fields[at + LENGTH] = length;
        fields[at + STRIDE] = stride;
        fields[at + COUNT] = count;
    }

    /** Lists every pair, as in {@code (0,8)(10,2)}. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < entries; i++) {
            for (long k = 0; k < count(i); k++) {
                text.append("(" + (offset(i) + k * stride(i)) + "," + length(i) + ")");
            }
        }
        return text.toString();
    }
}
