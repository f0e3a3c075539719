package io.rma4j.internal.loops;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/** The loops that copy evenly spaced blocks. A buffer's copy of a block takes a third of the time that a segment's does. */
public final class BlockLoops {
    private BlockLoops() {}

    /**
     * Copies {@code count} blocks of {@code length} entries out of {@code x} if {@code out} is true, and else into it.
     *
     * @param y an array of the element of {@code x}, or if that is a buffer of bytes, another one
     */
    public static void copy(
            boolean out, Buffer x, int at, int stride, Object y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            if (out) {
                get(x, at + i * stride, y, yAt + i * yStride, length);
            } else {
                put(x, at + i * stride, y, yAt + i * yStride, length);
            }
        }
    }

    @SuppressWarnings("IfChainToSwitch") // Linking a switch on types takes milliseconds.
    private static void get(Buffer x, int at, Object y, int yAt, int length) {
        if (y instanceof double[] array) {
            ((DoubleBuffer) x).get(at, array, yAt, length);
        } else if (y instanceof long[] array) {
            ((LongBuffer) x).get(at, array, yAt, length);
        } else if (y instanceof float[] array) {
            ((FloatBuffer) x).get(at, array, yAt, length);
        } else if (y instanceof int[] array) {
            ((IntBuffer) x).get(at, array, yAt, length);
        } else {
            ((ByteBuffer) y).put(yAt, (ByteBuffer) x, at, length);
        }
    }

    @SuppressWarnings("IfChainToSwitch") // Linking a switch on types takes milliseconds.
    private static void put(Buffer x, int at, Object y, int yAt, int length) {
        if (y instanceof double[] array) {
            ((DoubleBuffer) x).put(at, array, yAt, length);
        } else if (y instanceof long[] array) {
            ((LongBuffer) x).put(at, array, yAt, length);
        } else if (y instanceof float[] array) {
            ((FloatBuffer) x).put(at, array, yAt, length);
        } else if (y instanceof int[] array) {
            ((IntBuffer) x).put(at, array, yAt, length);
        } else {
            ((ByteBuffer) x).put(at, (ByteBuffer) y, yAt, length);
        }
    }
}
