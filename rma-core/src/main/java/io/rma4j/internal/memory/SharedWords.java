package io.rma4j.internal.memory;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/**
 * Ordered access to aligned longs in native memory that ranks share. It goes through direct buffers, with one var handle
 * in one mode, because each further mode takes milliseconds to link, and a segment's accesses take long to compile. That
 * handle needs a buffer of bytes. Loads and stores take one of longs, which has fewer checks. All offsets count bytes.
 */
public final class SharedWords {
    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private SharedWords() {}

    public static ByteBuffer view(MemorySegment memory) {
        return memory.asByteBuffer().order(ByteOrder.nativeOrder());
    }

    /** Loads a word, and then sees all that was written before it was stored. */
    public static long getAcquire(LongBuffer words, int at) {
        long value = words.get(at / Long.BYTES);
        VarHandle.acquireFence();
        return value;
    }

    public static void setRelease(LongBuffer words, int at, long value) {
        VarHandle.releaseFence();
        words.put(at / Long.BYTES, value);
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
