package io.rma4j.internal.memory;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Element-by-element loops. They run on direct buffers, which are of one class whatever the segment, and which the
 * compiler can vectorise where it cannot with segments. Heap memory passes through a native copy.
 */
public final class Kernels {
    /** Below this many elements, making the buffers costs more than they save. */
    private static final int FEW = 16;

    private static final int STAGED_CHUNK = 8 << 10;

    private Kernels() {}

    /** Combines values into the bytes of {@code into}, which are the left operand. */
    public static void combine(
            Element element, Op op, MemorySegment into, long at, MemorySegment values, long valuesAt, long bytes) {
        if (bytes >> element.shift() < FEW) {
            few(element, op, into, at, values, valuesAt, bytes);
        } else if (into.isNative() && values.isNative()) {
            for (long done = 0; done < bytes; done += Sums.MOST_BYTES) {
                long size = Math.min(Sums.MOST_BYTES, bytes - done);
                combine(element, op, view(into, at + done, size), view(values, valuesAt + done, size));
            }
        } else {
            staged(element, op, into, at, values, valuesAt, bytes);
        }
    }

    private static void few(
            Element element, Op op, MemorySegment into, long at, MemorySegment values, long valuesAt, long bytes) {
        for (long done = 0; done < bytes; done += element.bytes()) {
            long left = Scalars.load(element, into, at + done);
            long right = Scalars.load(element, values, valuesAt + done);
            Scalars.store(element, into, at + done, Scalars.combine(element, op, left, right));
        }
    }

    private static void staged(
            Element element, Op op, MemorySegment into, long at, MemorySegment values, long valuesAt, long bytes) {
        long chunk = Math.min(STAGED_CHUNK, bytes);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment stage = arena.allocate(2 * chunk, Long.BYTES);
            for (long done = 0; done < bytes; done += chunk) {
                long size = Math.min(chunk, bytes - done);
                Copies.bulk(into, at + done, stage, 0, size);
                Copies.bulk(values, valuesAt + done, stage, chunk, size);
                combine(element, op, view(stage, 0, size), view(stage, chunk, size));
                Copies.bulk(stage, 0, into, at + done, size);
            }
        }
    }

    private static ByteBuffer view(MemorySegment memory, long offset, long size) {
        return memory.asSlice(offset, size).asByteBuffer().order(ByteOrder.nativeOrder());
    }

    private static void combine(Element element, Op op, ByteBuffer x, ByteBuffer y) {
        int done = op == Op.SUM ? Sums.add(element, x, y) : 0;
        if (done << element.shift() == x.limit()) {
            return;
        }
        switch (element) {
            case LONG, DOUBLE -> any(element, op, x.asLongBuffer(), y.asLongBuffer(), done);
            case INT, FLOAT -> any(element, op, x.asIntBuffer(), y.asIntBuffer(), done);
            case SHORT, CHAR -> any(element, op, x.asShortBuffer(), y.asShortBuffer());
            case BYTE -> any(op, x, y);
        }
    }

    private static void any(Element element, Op op, LongBuffer x, LongBuffer y, int from) {
        for (int i = from; i < x.limit(); i++) {
            x.put(i, Scalars.combine(element, op, x.get(i), y.get(i)));
        }
    }

    private static void any(Element element, Op op, IntBuffer x, IntBuffer y, int from) {
        for (int i = from; i < x.limit(); i++) {
            x.put(i, (int) Scalars.combine(element, op, x.get(i), y.get(i)));
        }
    }

    private static void any(Element element, Op op, ShortBuffer x, ShortBuffer y) {
        for (int i = 0; i < x.limit(); i++) {
            x.put(i, (short) Scalars.combine(element, op, x.get(i), y.get(i)));
        }
    }

    private static void any(Op op, ByteBuffer x, ByteBuffer y) {
        for (int i = 0; i < x.limit(); i++) {
            x.put(i, (byte) Scalars.combine(Element.BYTE, op, x.get(i), y.get(i)));
        }
    }
}
