package io.rma4j.transport.shm;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** The methods of {@link MutableDirectBuffer} that a ring never calls. Those that it calls are in {@link SegmentBuffer}. */
abstract class UnsupportedWrites extends UnsupportedReads implements MutableDirectBuffer {
    @Override
    public boolean isExpandable() {
        throw unsupported();
    }

    @Override
    public void setMemory(int index, int length, byte value) {
        throw unsupported();
    }

    @Override
    public void putLong(int index, long value, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public void putInt(int index, int value, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public int putIntAscii(int index, int value) {
        throw unsupported();
    }

    @Override
    public int putNaturalIntAscii(int index, int value) {
        throw unsupported();
    }

    @Override
    public void putNaturalPaddedIntAscii(int index, int length, int value) {
        throw unsupported();
    }

    @Override
    public int putNaturalIntAsciiFromEnd(int value, int end) {
        throw unsupported();
    }

    @Override
    public int putNaturalLongAscii(int index, long value) {
        throw unsupported();
    }

    @Override
    public int putLongAscii(int index, long value) {
        throw unsupported();
    }

    @Override
    public void putDouble(int index, double value, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public void putDouble(int index, double value) {
        throw unsupported();
    }

    @Override
    public void putFloat(int index, float value, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public void putFloat(int index, float value) {
        throw unsupported();
    }

    @Override
    public void putShort(int index, short value, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public void putShort(int index, short value) {
        throw unsupported();
    }

    @Override
    public void putChar(int index, char value, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public void putChar(int index, char value) {
        throw unsupported();
    }

    @Override
    public void putByte(int index, byte value) {
        throw unsupported();
    }

    @Override
    public void putBytes(int index, byte[] other) {
        throw unsupported();
    }

    @Override
    public void putBytes(int index, byte[] other, int offset, int length) {
        throw unsupported();
    }

    @Override
    public void putBytes(int index, ByteBuffer other, int length) {
        throw unsupported();
    }

    @Override
    public void putBytes(int index, ByteBuffer other, int offset, int length) {
        throw unsupported();
    }

    @Override
    public void putBytes(int index, DirectBuffer other, int offset, int length) {
        throw unsupported();
    }

    @Override
    public int putStringAscii(int index, String value) {
        throw unsupported();
    }

    @Override
    public int putStringAscii(int index, CharSequence value) {
        throw unsupported();
    }

    @Override
    public int putStringAscii(int index, String value, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public int putStringAscii(int index, CharSequence value, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public int putStringWithoutLengthAscii(int index, String value) {
        throw unsupported();
    }

    @Override
    public int putStringWithoutLengthAscii(int index, CharSequence value) {
        throw unsupported();
    }

    @Override
    public int putStringWithoutLengthAscii(int index, String value, int offset, int length) {
        throw unsupported();
    }

    @Override
    public int putStringWithoutLengthAscii(int index, CharSequence value, int offset, int length) {
        throw unsupported();
    }

    @Override
    public int putStringUtf8(int index, String value) {
        throw unsupported();
    }

    @Override
    public int putStringUtf8(int index, String value, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public int putStringUtf8(int index, String value, int length) {
        throw unsupported();
    }

    @Override
    public int putStringUtf8(int index, String value, ByteOrder order, int length) {
        throw unsupported();
    }

    @Override
    public int putStringWithoutLengthUtf8(int index, String value) {
        throw unsupported();
    }
}
