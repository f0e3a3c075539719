package io.rma4j.internal.memory;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Element-by-element loops. They run on direct buffers, which are of one class whatever the segment, and which the
 * compiler can vectorise where it cannot with segments. Heap memory passes through a native copy.
 *
 * <p>The compiler must assume that the output overlaps the inputs. So each turn of a sum loads a vector's worth before
 * it stores any. It also needs to see where the views come from, and a bound on the count.
 */
public final class Kernels {
    /** Below this many elements, making the buffers costs more than they save. */
    private static final int FEW = 16;

    private static final int CHUNK = 64 << 10;
    private static final int STAGED_CHUNK = 8 << 10;

    private Kernels() {}

    /** Sets {@code out} to {@code old} combined with {@code value}. It may be the same bytes as either of them. */
    public static void combine(
            Element element,
            Op op,
            MemorySegment old,
            long oldAt,
            MemorySegment value,
            long valueAt,
            MemorySegment out,
            long outAt,
            long bytes) {
        if (bytes >> element.shift() < FEW) {
            for (long at = 0; at < bytes; at += element.bytes()) {
                long left = Scalars.load(element, old, oldAt + at);
                long right = Scalars.load(element, value, valueAt + at);
                Scalars.store(element, out, outAt + at, Scalars.combine(element, op, left, right));
            }
        } else if (old.isNative() && value.isNative() && out.isNative()) {
            for (long at = 0; at < bytes; at += CHUNK) {
                long size = Math.min(CHUNK, bytes - at);
                combine(
                        element,
                        op,
                        view(old, oldAt + at, size),
                        view(value, valueAt + at, size),
                        view(out, outAt + at, size));
            }
        } else {
            staged(element, op, old.asSlice(oldAt, bytes), value.asSlice(valueAt, bytes), out.asSlice(outAt, bytes));
        }
    }

    private static void staged(Element element, Op op, MemorySegment old, MemorySegment value, MemorySegment out) {
        long chunk = Math.min(STAGED_CHUNK, out.byteSize());
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment stage = arena.allocate(2 * chunk, Long.BYTES);
            for (long at = 0; at < out.byteSize(); at += chunk) {
                long size = Math.min(chunk, out.byteSize() - at);
                MemorySegment.copy(old, at, stage, 0, size);
                MemorySegment.copy(value, at, stage, chunk, size);
                ByteBuffer left = view(stage, 0, size);
                combine(element, op, left, view(stage, chunk, size), left);
                MemorySegment.copy(stage, 0, out, at, size);
            }
        }
    }

    private static ByteBuffer view(MemorySegment memory, long offset, long size) {
        return memory.asSlice(offset, size).asByteBuffer().order(ByteOrder.nativeOrder());
    }

    private static void combine(Element element, Op op, ByteBuffer x, ByteBuffer y, ByteBuffer z) {
        int done = op == Op.SUM ? sum(element, x, y, z) : 0;
        if (done << element.shift() == z.limit()) {
            return;
        }
        switch (element) {
            case LONG, DOUBLE -> any(element, op, x.asLongBuffer(), y.asLongBuffer(), z.asLongBuffer(), done);
            case INT, FLOAT -> any(element, op, x.asIntBuffer(), y.asIntBuffer(), z.asIntBuffer(), done);
            case SHORT, CHAR -> any(element, op, x.asShortBuffer(), y.asShortBuffer(), z.asShortBuffer());
            case BYTE -> any(op, x, y, z);
        }
    }

    /** Returns how many elements it has done: all but a few, or none. */
    private static int sum(Element element, ByteBuffer x, ByteBuffer y, ByteBuffer z) {
        return switch (element) {
            case DOUBLE -> sumDoubles(x, y, z);
            case FLOAT -> sumFloats(x, y, z);
            case LONG -> sumLongs(x, y, z);
            case INT -> sumInts(x, y, z);
            case BYTE, SHORT, CHAR -> 0;
        };
    }

    private static int sumDoubles(ByteBuffer left, ByteBuffer right, ByteBuffer out) {
        DoubleBuffer x = left.asDoubleBuffer();
        DoubleBuffer y = right.asDoubleBuffer();
        DoubleBuffer z = out.asDoubleBuffer();
        int end = Math.min(z.limit(), CHUNK) & -4;
        for (int i = 0; i < end; i += 4) {
            double s0 = x.get(i) + y.get(i);
            double s1 = x.get(i + 1) + y.get(i + 1);
            double s2 = x.get(i + 2) + y.get(i + 2);
            double s3 = x.get(i + 3) + y.get(i + 3);
            z.put(i, s0);
            z.put(i + 1, s1);
            z.put(i + 2, s2);
            z.put(i + 3, s3);
        }
        return end;
    }

    private static int sumFloats(ByteBuffer left, ByteBuffer right, ByteBuffer out) {
        FloatBuffer x = left.asFloatBuffer();
        FloatBuffer y = right.asFloatBuffer();
        FloatBuffer z = out.asFloatBuffer();
        int end = Math.min(z.limit(), CHUNK) & -8;
        for (int i = 0; i < end; i += 8) {
            float s0 = x.get(i) + y.get(i);
            float s1 = x.get(i + 1) + y.get(i + 1);
            float s2 = x.get(i + 2) + y.get(i + 2);
            float s3 = x.get(i + 3) + y.get(i + 3);
            float s4 = x.get(i + 4) + y.get(i + 4);
            float s5 = x.get(i + 5) + y.get(i + 5);
            float s6 = x.get(i + 6) + y.get(i + 6);
            float s7 = x.get(i + 7) + y.get(i + 7);
            z.put(i, s0);
            z.put(i + 1, s1);
            z.put(i + 2, s2);
            z.put(i + 3, s3);
            z.put(i + 4, s4);
            z.put(i + 5, s5);
            z.put(i + 6, s6);
            z.put(i + 7, s7);
        }
        return end;
    }

    private static int sumLongs(ByteBuffer left, ByteBuffer right, ByteBuffer out) {
        LongBuffer x = left.asLongBuffer();
        LongBuffer y = right.asLongBuffer();
        LongBuffer z = out.asLongBuffer();
        int end = Math.min(z.limit(), CHUNK) & -4;
        for (int i = 0; i < end; i += 4) {
            long s0 = x.get(i) + y.get(i);
            long s1 = x.get(i + 1) + y.get(i + 1);
            long s2 = x.get(i + 2) + y.get(i + 2);
            long s3 = x.get(i + 3) + y.get(i + 3);
            z.put(i, s0);
            z.put(i + 1, s1);
            z.put(i + 2, s2);
            z.put(i + 3, s3);
        }
        return end;
    }

    private static int sumInts(ByteBuffer left, ByteBuffer right, ByteBuffer out) {
        IntBuffer x = left.asIntBuffer();
        IntBuffer y = right.asIntBuffer();
        IntBuffer z = out.asIntBuffer();
        int end = Math.min(z.limit(), CHUNK) & -8;
        for (int i = 0; i < end; i += 8) {
            int s0 = x.get(i) + y.get(i);
            int s1 = x.get(i + 1) + y.get(i + 1);
            int s2 = x.get(i + 2) + y.get(i + 2);
            int s3 = x.get(i + 3) + y.get(i + 3);
            int s4 = x.get(i + 4) + y.get(i + 4);
            int s5 = x.get(i + 5) + y.get(i + 5);
            int s6 = x.get(i + 6) + y.get(i + 6);
            int s7 = x.get(i + 7) + y.get(i + 7);
            z.put(i, s0);
            z.put(i + 1, s1);
            z.put(i + 2, s2);
            z.put(i + 3, s3);
            z.put(i + 4, s4);
            z.put(i + 5, s5);
            z.put(i + 6, s6);
            z.put(i + 7, s7);
        }
        return end;
    }

    private static void any(Element element, Op op, LongBuffer x, LongBuffer y, LongBuffer z, int from) {
        for (int i = from; i < z.limit(); i++) {
            z.put(i, Scalars.combine(element, op, x.get(i), y.get(i)));
        }
    }

    private static void any(Element element, Op op, IntBuffer x, IntBuffer y, IntBuffer z, int from) {
        for (int i = from; i < z.limit(); i++) {
            z.put(i, (int) Scalars.combine(element, op, x.get(i), y.get(i)));
        }
    }

    private static void any(Element element, Op op, ShortBuffer x, ShortBuffer y, ShortBuffer z) {
        for (int i = 0; i < z.limit(); i++) {
            z.put(i, (short) Scalars.combine(element, op, x.get(i), y.get(i)));
        }
    }

    private static void any(Op op, ByteBuffer x, ByteBuffer y, ByteBuffer z) {
        for (int i = 0; i < z.limit(); i++) {
            z.put(i, (byte) Scalars.combine(Element.BYTE, op, x.get(i), y.get(i)));
        }
    }
}
