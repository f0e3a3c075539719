package io.rma4j.internal.type;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * Copies many evenly spaced words or long blocks within native memory. The loops run on direct buffers, which are of one
 * class whether or not the memory is mapped, and which take the compiler a fraction of the time that segments do.
 */
final class NativeBlocks {
    /** For fewer, making the buffers costs more than they save. */
    private static final int LEAST = 32;

    /** A loop that is compiled before it has ever ended is compiled again when it does, so each runs only this long. */
    private static final int TURN = 256;

    /** Up to this stride the gaps cost nothing to fetch, as they share cache lines with the data. */
    private static final int CLOSE = 32;

    private static final int MANY = 4096;
    private static final int STAGE_BYTES = 16 << 10;

    private NativeBlocks() {}

    static boolean suits(long fromStride, long toStride, long length, long blocks) {
        return (length == Integer.BYTES || length == Long.BYTES || length >= Strided.LONG_BLOCK)
                && blocks >= LEAST
                && Math.min(fromStride, toStride) >= length
                && Math.max(fromStride, toStride) <= Integer.MAX_VALUE / blocks;
    }

    static void copy(
            MemorySegment from, long at, int step, MemorySegment to, long toAt, int toStep, int length, int n) {
        ByteBuffer source = view(from, at, (n - 1) * step + length);
        ByteBuffer target = view(to, toAt, (n - 1) * toStep + length);
        if (toStep == length && step <= CLOSE && step % length == 0 && n >= MANY) {
            if (length == Long.BYTES) {
                gather(source.asLongBuffer(), step / length, target.asLongBuffer());
            } else {
                gather(source.asIntBuffer(), step / length, target.asIntBuffer());
            }
            return;
        }
        for (int done = 0; done < n; done += TURN) {
            int end = Math.min(n, done + TURN) * step;
            if (length == Long.BYTES) {
                copyLongs(source, done * step, end, step, target, done * toStep, toStep);
            } else if (length == Integer.BYTES) {
                copyInts(source, done * step, end, step, target, done * toStep, toStep);
            } else {
                copyBlocks(source, done * step, end, step, target, done * toStep, toStep, length);
            }
        }
    }

    private static ByteBuffer view(MemorySegment memory, long offset, int size) {
        return memory.asSlice(offset, size).asByteBuffer().order(ByteOrder.nativeOrder());
    }

    private static void copyLongs(ByteBuffer from, int at, int end, int step, ByteBuffer to, int toAt, int toStep) {
        for (; at < end; at += step, toAt += toStep) {
            to.putLong(toAt, from.getLong(at));
        }
    }

    private static void copyInts(ByteBuffer from, int at, int end, int step, ByteBuffer to, int toAt, int toStep) {
        for (; at < end; at += step, toAt += toStep) {
            to.putInt(toAt, from.getInt(at));
        }
    }

    private static void copyBlocks(
            ByteBuffer from, int at, int end, int step, ByteBuffer to, int toAt, int toStep, int length) {
        for (; at < end; at += step, toAt += toStep) {
            to.put(toAt, from, at, length);
        }
    }

    /** Copies the span to an array and closes the gaps there, which is fast even before it is fully compiled. */
    private static void gather(LongBuffer spread, int step, LongBuffer packed) {
        long[] stage = new long[STAGE_BYTES / Long.BYTES];
        while (packed.hasRemaining()) {
            int count = Math.min(stage.length / step, packed.remaining());
            spread.get(packed.position() * step, stage, 0, (count - 1) * step + 1);
            compact(stage, step, count);
            packed.put(stage, 0, count);
        }
    }

    private static void gather(IntBuffer spread, int step, IntBuffer packed) {
        int[] stage = new int[STAGE_BYTES / Integer.BYTES];
        while (packed.hasRemaining()) {
            int count = Math.min(stage.length / step, packed.remaining());
            spread.get(packed.position() * step, stage, 0, (count - 1) * step + 1);
            compact(stage, step, count);
            packed.put(stage, 0, count);
        }
    }

    private static void compact(long[] words, int step, int count) {
        for (int i = 0, at = 0; i < count; i++, at += step) {
            words[i] = words[at];
        }
    }

    private static void compact(int[] words, int step, int count) {
        for (int i = 0, at = 0; i < count; i++, at += step) {
            words[i] = words[at];
        }
    }
}
