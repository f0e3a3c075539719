package io.rma4j.transport.shm;

import java.nio.ByteBuffer;
import org.agrona.AbstractMutableDirectBuffer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.AtomicBuffer;

/**
 * The methods of {@link AtomicBuffer} that a ring never calls. Those that it calls are in {@link SegmentBuffer}. The
 * inherited ones see a buffer of no bytes, and so refuse every access.
 */
abstract class UnsupportedBuffer extends AbstractMutableDirectBuffer implements AtomicBuffer {
    private static UnsupportedOperationException unsupported() {
        return new UnsupportedOperationException("a ring does not need this method");
    }

    @Override
    protected void ensureCapacity(int index, int length) {
        throw unsupported();
    }

    @Override
    public void wrap(byte[] other) {
        throw unsupported();
    }

    @Override
    public void wrap(byte[] other, int offset, int length) {
        throw unsupported();
    }

    @Override
    public void wrap(ByteBuffer other) {
        throw unsupported();
    }

    @Override
    public void wrap(ByteBuffer other, int offset, int length) {
        throw unsupported();
    }

    @Override
    public void wrap(DirectBuffer other) {
        throw unsupported();
    }

    @Override
    public void wrap(DirectBuffer other, int offset, int length) {
        throw unsupported();
    }

    @Override
    public void wrap(long address, int length) {
        throw unsupported();
    }

    @Override
    public ByteBuffer byteBuffer() {
        throw unsupported();
    }

    @Override
    public int wrapAdjustment() {
        throw unsupported();
    }

    @Override
    public boolean isExpandable() {
        throw unsupported();
    }

    @Override
    public long getLongAcquire(int index) {
        throw unsupported();
    }

    @Override
    public void putLongVolatile(int index, long value) {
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
