package io.rma4j.internal.memory;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** Combines runs of elements by way of two small arrays, on which the compiler vectorises a sum. For one thread. */
final class ArrayLoops {
    private static final int CHUNK = 4 << 10;

    /** Below this many elements, the copies cost more than they save. */
    private static final int FEW = 8;

    private final @Nullable Object[] arrays = new Object[2 * Element.values().length];

    void combine(
            Element element,
            Op op,
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment result,
            long resultAt,
            long bytes) {
        if (bytes >> element.shift() < FEW || op != Op.SUM || element.bytes() < Integer.BYTES) {
            for (long at = 0; at < bytes; at += element.bytes()) {
                long a = Scalars.load(element, left, leftAt + at);
                long b = Scalars.load(element, right, rightAt + at);
                Scalars.store(element, result, resultAt + at, Scalars.combine(element, op, a, b));
            }
            return;
        }
        Object x = array(element, 0);
        Object y = array(element, 1);
        for (long at = 0; at < bytes; at += CHUNK) {
            int count = (int) Math.min(CHUNK, bytes - at) >> element.shift();
            MemorySegment.copy(left, element.unaligned(), leftAt + at, x, 0, count);
            MemorySegment.copy(right, element.unaligned(), rightAt + at, y, 0, count);
            switch (element) {
                case DOUBLE -> add((double[]) x, (double[]) y, count);
                case FLOAT -> add((float[]) x, (float[]) y, count);
                case LONG -> add((long[]) x, (long[]) y, count);
                default -> add((int[]) x, (int[]) y, count);
            }
            MemorySegment.copy(x, 0, result, element.unaligned(), resultAt + at, count);
        }
    }

    private Object array(Element element, int operand) {
        int slot = 2 * element.code() + operand;
        Object array = arrays[slot];
        if (array == null) {
            array = Array.newInstance(element.layout().carrier(), CHUNK >> element.shift());
            arrays[slot] = array;
        }
        return array;
    }

    private static void add(double[] x, double[] y, int count) {
        for (int i = 0; i < count; i++) {
            x[i] += y[i];
        }
    }

    private static void add(float[] x, float[] y, int count) {
        for (int i = 0; i < count; i++) {
            x[i] += y[i];
        }
    }

    private static void add(long[] x, long[] y, int count) {
        for (int i = 0; i < count; i++) {
            x[i] += y[i];
        }
    }

    private static void add(int[] x, int[] y, int count) {
        for (int i = 0; i < count; i++) {
            x[i] += y[i];
        }
    }
}
