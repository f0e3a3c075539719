package io.rma4j.transport.shm;

import org.agrona.concurrent.AtomicBuffer;

/** The methods of {@link AtomicBuffer} that a ring never calls. Those that it calls are in {@link SegmentBuffer}. */
abstract class UnsupportedAtomics extends UnsupportedWrites implements AtomicBuffer {
    @Override
    public long getLongAcquire(int index) {
        throw unsupported();
    }

    @Override
    public void putLongVolatile(int index, long value) {
        throw unsupported();
    }

    @Override
    public void putLongOrdered(int index, long value) {
        throw unsupported();
    }

    @Override
    public long addLongOrdered(int index, long value) {
        throw unsupported();
    }

    @Override
    public void putLongOpaque(int index, long value) {
        throw unsupported();
    }

    @Override
    public long getLongOpaque(int index) {
        throw unsupported();
    }

    @Override
    public long addLongOpaque(int index, long value) {
        throw unsupported();
    }

    @Override
    public long addLongRelease(int index, long value) {
        throw unsupported();
    }

    @Override
    public boolean compareAndSetLong(int index, long expected, long value) {
        throw unsupported();
    }

    @Override
    public long compareAndExchangeLong(int index, long expected, long value) {
        throw unsupported();
    }

    @Override
    public long getAndSetLong(int index, long value) {
        throw unsupported();
    }

    @Override
    public long getAndAddLong(int index, long value) {
        throw unsupported();
    }

    @Override
    public void putIntVolatile(int index, int value) {
        throw unsupported();
    }

    @Override
    public int getIntAcquire(int index) {
        throw unsupported();
    }

    @Override
    public void putIntOrdered(int index, int value) {
        throw unsupported();
    }

    @Override
    public int addIntOrdered(int index, int value) {
        throw unsupported();
    }

    @Override
    public int addIntRelease(int index, int value) {
        throw unsupported();
    }

    @Override
    public void putIntOpaque(int index, int value) {
        throw unsupported();
    }

    @Override
    public int getIntOpaque(int index) {
        throw unsupported();
    }

    @Override
    public int addIntOpaque(int index, int value) {
        throw unsupported();
    }

    @Override
    public boolean compareAndSetInt(int index, int expected, int value) {
        throw unsupported();
    }

    @Override
    public int compareAndExchangeInt(int index, int expected, int value) {
        throw unsupported();
    }

    @Override
    public int getAndSetInt(int index, int value) {
        throw unsupported();
    }

    @Override
    public int getAndAddInt(int index, int value) {
        throw unsupported();
    }

    @Override
    public short getShortVolatile(int index) {
        throw unsupported();
    }

    @Override
    public void putShortVolatile(int index, short value) {
        throw unsupported();
    }

    @Override
    public char getCharVolatile(int index) {
        throw unsupported();
    }

    @Override
    public void putCharVolatile(int index, char value) {
        throw unsupported();
    }

    @Override
    public byte getByteVolatile(int index) {
        throw unsupported();
    }

    @Override
    public void putByteVolatile(int index, byte value) {
        throw unsupported();
    }
}
