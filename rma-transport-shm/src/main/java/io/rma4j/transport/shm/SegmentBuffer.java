package io.rma4j.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** What Agrona's ring needs of a buffer, over a segment. Agrona's own buffers work only with a JVM flag. */
final class SegmentBuffer extends UnsupportedAtomics {
    private static final VarHandle INT = JAVA_INT.varHandle();
    private static final VarHandle LONG = JAVA_LONG.varHandle();

    private final MemorySegment memory;

    SegmentBuffer(MemorySegment memory) {
        this.memory = memory;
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
        return memory.get(JAVA_INT, index);
    }

    @Override
    public long getLong(int index) {
        return memory.get(JAVA_LONG, index);
    }

    @Override
    public void putInt(int index, int value) {
        memory.set(JAVA_INT, index, value);
    }

    @Override
    public void putLong(int index, long value) {
        memory.set(JAVA_LONG, index, value);
    }

    @Override
    public int getIntVolatile(int index) {
        return (int) INT.getVolatile(memory, (long) index);
    }

    @Override
    public long getLongVolatile(int index) {
        return (long) LONG.getVolatile(memory, (long) index);
    }

    @Override
    public void putIntRelease(int index, int value) {
        INT.setRelease(memory, (long) index, value);
    }

    @Override
    public void putLongRelease(int index, long value) {
        LONG.setRelease(memory, (long) index, value);
    }
}
