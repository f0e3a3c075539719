package io.rma4j.internal.loops;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * The loops that copy evenly spaced blocks. A buffer's copy of a block takes a third of the time that a segment's does.
 * Each has a method of its own, since one loop over several kinds of buffer takes the compiler several times as long.
 */
public final class BlockLoops {
    private BlockLoops() {}

    /**
     * Copies {@code count} blocks of {@code length} entries out of {@code x}.
     *
     * @param y an array of the element of {@code x}, or if that is a buffer of bytes, another one
     */
    @SuppressWarnings("IfChainToSwitch") // Linking a switch on types takes milliseconds.
    public static void get(Buffer x, int at, int stride, Object y, int yAt, int yStride, int length, int count) {
        if (y instanceof double[] array) {
            getEach((DoubleBuffer) x, at, stride, array, yAt, yStride, length, count);
        } else if (y instanceof long[] array) {
            getEach((LongBuffer) x, at, stride, array, yAt, yStride, length, count);
        } else if (y instanceof float[] array) {
            getEach((FloatBuffer) x, at, stride, array, yAt, yStride, length, count);
        } else if (y instanceof int[] array) {
            getEach((IntBuffer) x, at, stride, array, yAt, yStride, length, count);
        } else {
            copyEach((ByteBuffer) x, at, stride, (ByteBuffer) y, yAt, yStride, length, count);
        }
    }

    /** Does the reverse of {@link #get}. */
    @SuppressWarnings("IfChainToSwitch") // Linking a switch on types takes milliseconds.
    public static void put(Buffer x, int at, int stride, Object y, int yAt, int yStride, int length, int count) {
        if (y instanceof double[] array) {
            putEach((DoubleBuffer) x, at, stride, array, yAt, yStride, length, count);
        } else if (y instanceof long[] array) {
            putEach((LongBuffer) x, at, stride, array, yAt, yStride, length, count);
        } else if (y instanceof float[] array) {
            putEach((FloatBuffer) x, at, stride, array, yAt, yStride, length, count);
        } else if (y instanceof int[] array) {
            putEach((IntBuffer) x, at, stride, array, yAt, yStride, length, count);
        } else {
            copyEach((ByteBuffer) y, yAt, yStride, (ByteBuffer) x, at, stride, length, count);
        }
    }

    /** Copies blocks between two arrays of one element: out of {@code x} if {@code out} is true, and else into it. */
    public static void inArrays(
            boolean out, Object x, int at, int stride, Object y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            int here = at + i * stride;
            int there = yAt + i * yStride;
            System.arraycopy(out ? x : y, out ? here : there, out ? y : x, out ? there : here, length);
        }
    }

    private static void getEach(
            DoubleBuffer x, int at, int stride, double[] y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            x.get(at + i * stride, y, yAt + i * yStride, length);
        }
    }

    private static void getEach(
            LongBuffer x, int at, int stride, long[] y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            x.get(at + i * stride, y, yAt + i * yStride, length);
        }
    }

    private static void getEach(
            FloatBuffer x, int at, int stride, float[] y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            x.get(at + i * stride, y, yAt + i * yStride, length);
        }
    }

    private static void getEach(IntBuffer x, int at, int stride, int[] y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            x.get(at + i * stride, y, yAt + i * yStride, length);
        }
    }

    private static void putEach(
            DoubleBuffer x, int at, int stride, double[] y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            x.put(at + i * stride, y, yAt + i * yStride, length);
        }
    }

    private static void putEach(
            LongBuffer x, int at, int stride, long[] y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            x.put(at + i * stride, y, yAt + i * yStride, length);
        }
    }

    private static void putEach(
            FloatBuffer x, int at, int stride, float[] y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            x.put(at + i * stride, y, yAt + i * yStride, length);
        }
    }

    private static void putEach(IntBuffer x, int at, int stride, int[] y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            x.put(at + i * stride, y, yAt + i * yStride, length);
        }
    }

    private static void copyEach(
            ByteBuffer x, int at, int stride, ByteBuffer y, int yAt, int yStride, int length, int count) {
        for (int i = 0; i != count; i++) {
            y.put(yAt + i * yStride, x, at + i * stride, length);
        }
    }
}
