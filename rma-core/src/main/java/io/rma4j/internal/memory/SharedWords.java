package io.rma4j.internal.memory;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Ordered access to aligned longs in native memory that ranks share. It goes through direct buffers, with one var handle
 * in one mode, because each further mode takes milliseconds to link, and a segment's accesses take long to compile.
 */
public final class SharedWords {
    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private SharedWords() {}

    public static ByteBuffer view(MemorySegment memory) {
        return memory.asByteBuffer().order(ByteOrder.nativeOrder());
    }

    /** Loads a word, and then sees all that was written before it was stored. */
    public static long getAcquire(ByteBuffer words, int at) {
        long value = words.getLong(at);
        VarHandle.acquireFence();
        return value;
    }

    public static void setRelease(ByteBuffer words, int at, long value) {
        VarHandle.releaseFence();
        words.putLong(at, value);
    }

    public static boolean compareAndSet(ByteBuffer words, int at, long expected, long value) {
        return WORD.compareAndSet(words, at, expected, value);
    }

    public static long getAndAdd(ByteBuffer words, int at, long delta) {
        long old;
        do {
            old = words.getLong(at);
        } while (!compareAndSet(words, at, old, old + delta));
        return old;
    }
}
