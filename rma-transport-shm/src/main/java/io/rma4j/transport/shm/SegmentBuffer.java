package io.rma4j.transport.shm;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * What Agrona's ring needs of a buffer, over a segment. Agrona's own buffers work only with a JVM flag.
 *
 * <p>It uses a byte buffer and fences, which take the compiler a fraction of the time that a segment's handles do, and
 * so shorten a job's slow start. The ring's accesses are aligned, and therefore whole.
 */
final class SegmentBuffer extends UnsupportedBuffer {
    private final MemorySegment memory;
    private final ByteBuffer bytes;

    SegmentBuffer(MemorySegment memory) {
        this.memory = memory;
        this.bytes = memory.asByteBuffer().order(ByteOrder.nativeOrder());
    }

    @Override
    public int capacity() {
        return Math.toIntExact(memory.byteSize());
    }

    @Override
    public void verifyAlignment() {
        if (memory.maxByteAlignment() < ALIGNMENT) {
            throw new IllegalStateException("a ring must start at a multiple of " + ALIGNMENT + " bytes");
        }
    }

    @Override
    public int getInt(int index) {
        return bytes.getInt(index);
    }

    @Override
    public long getLong(int index) {
        return bytes.getLong(index);
    }

    @Override
    public void putInt(int index, int value) {
        bytes.putInt(index, value);
    }

    @Override
    public void putLong(int index, long value) {
        bytes.putLong(index, value);
    }

    @Override
    public int getIntVolatile(int index) {
        int value = getInt(index);
        VarHandle.acquireFence();
        return value;
    }

    @Override
    public long getLongVolatile(int index) {
        long value = getLong(index);
        VarHandle.acquireFence();
        return value;
    }

    @Override
    public void putIntRelease(int index, int value) {
        VarHandle.releaseFence();
        putInt(index, value);
    }

    @Override
    public void putLongRelease(int index, long value) {
        VarHandle.releaseFence();
        putLong(index, value);
    }

    /** Rings before Agrona 2.1 call this name. */
    @Override
    public void putIntOrdered(int index, int value) {
        putIntRelease(index, value);
    }

    /** Rings before Agrona 2.1 call this name. */
    @Override
    public void putLongOrdered(int index, long value) {
        putLongRelease(index, value);
    }
}
