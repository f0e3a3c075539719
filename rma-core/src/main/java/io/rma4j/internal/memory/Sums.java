package io.rma4j.internal.memory;

import io.rma4j.internal.type.Element;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * Sums in place, written so that the compiler vectorises them. It must assume that the buffers overlap, so each turn
 * loads 16 bytes before it stores any. It also needs to see where the views come from, and a bound on the count. Wider
 * turns, or a third buffer, gain a tenth and take two to three times as long to compile.
 */
final class Sums {
    static final int MOST_BYTES = 64 << 10;

    private Sums() {}

    /** Returns how many elements it has added: all but a few, or none. */
    static int add(Element element, ByteBuffer into, ByteBuffer from) {
        return switch (element) {
            case DOUBLE -> addDoubles(into, from);
            case FLOAT -> addFloats(into, from);
            case LONG -> addLongs(into, from);
            case INT -> addInts(into, from);
            case BYTE, SHORT, CHAR -> 0;
        };
    }

    private static int addDoubles(ByteBuffer into, ByteBuffer from) {
        DoubleBuffer x = into.asDoubleBuffer();
        DoubleBuffer y = from.asDoubleBuffer();
        int end = Math.min(x.limit(), MOST_BYTES) & -2;
        for (int i = 0; i < end; i += 2) {
            double s0 = x.get(i) + y.get(i);
            double s1 = x.get(i + 1) + y.get(i + 1);
            x.put(i, s0);
            x.put(i + 1, s1);
        }
        return end;
    }

    private static int addFloats(ByteBuffer into, ByteBuffer from) {
        FloatBuffer x = into.asFloatBuffer();
        FloatBuffer y = from.asFloatBuffer();
        int end = Math.min(x.limit(), MOST_BYTES) & -4;
        for (int i = 0; i < end; i += 4) {
            float s0 = x.get(i) + y.get(i);
            float s1 = x.get(i + 1) + y.get(i + 1);
            float s2 = x.get(i + 2) + y.get(i + 2);
            float s3 = x.get(i + 3) + y.get(i + 3);
            x.put(i, s0);
            x.put(i + 1, s1);
            x.put(i + 2, s2);
            x.put(i + 3, s3);
        }
        return end;
    }

    private static int addLongs(ByteBuffer into, ByteBuffer from) {
        LongBuffer x = into.asLongBuffer();
        LongBuffer y = from.asLongBuffer();
        int end = Math.min(x.limit(), MOST_BYTES) & -2;
        for (int i = 0; i < end; i += 2) {
            long s0 = x.get(i) + y.get(i);
            long s1 = x.get(i + 1) + y.get(i + 1);
            x.put(i, s0);
            x.put(i + 1, s1);
        }
        return end;
    }

    private static int addInts(ByteBuffer into, ByteBuffer from) {
        IntBuffer x = into.asIntBuffer();
        IntBuffer y = from.asIntBuffer();
        int end = Math.min(x.limit(), MOST_BYTES) & -4;
        for (int i = 0; i < end; i += 4) {
            int s0 = x.get(i) + y.get(i);
            int s1 = x.get(i + 1) + y.get(i + 1);
            int s2 = x.get(i + 2) + y.get(i + 2);
            int s3 = x.get(i + 3) + y.get(i + 3);
            x.put(i, s0);
            x.put(i + 1, s1);
            x.put(i + 2, s2);
            x.put(i + 3, s3);
        }
        return end;
    }
}
