package io.rma4j.transport.shm;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** The methods of {@link DirectBuffer} that a ring never calls. Those that it calls are in {@link SegmentBuffer}. */
abstract class UnsupportedReads implements DirectBuffer {
    static UnsupportedOperationException unsupported() {
        return new UnsupportedOperationException("a ring does not need this method");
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
    public long addressOffset() {
        throw unsupported();
    }

    @Override
    public byte[] byteArray() {
        throw unsupported();
    }

    @Override
    public ByteBuffer byteBuffer() {
        throw unsupported();
    }

    @Override
    public void checkLimit(int limit) {
        throw unsupported();
    }

    @Override
    public long getLong(int index, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public int getInt(int index, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public int parseNaturalIntAscii(int index, int length) {
        throw unsupported();
    }

    @Override
    public long parseNaturalLongAscii(int index, int length) {
        throw unsupported();
    }

    @Override
    public int parseIntAscii(int index, int length) {
        throw unsupported();
    }

    @Override
    public long parseLongAscii(int index, int length) {
        throw unsupported();
    }

    @Override
    public double getDouble(int index, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public double getDouble(int index) {
        throw unsupported();
    }

    @Override
    public float getFloat(int index, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public float getFloat(int index) {
        throw unsupported();
    }

    @Override
    public short getShort(int index, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public short getShort(int index) {
        throw unsupported();
    }

    @Override
    public char getChar(int index, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public char getChar(int index) {
        throw unsupported();
    }

    @Override
    public byte getByte(int index) {
        throw unsupported();
    }

    @Override
    public void getBytes(int index, byte[] other) {
        throw unsupported();
    }

    @Override
    public void getBytes(int index, byte[] other, int offset, int length) {
        throw unsupported();
    }

    @Override
    public void getBytes(int index, MutableDirectBuffer other, int offset, int length) {
        throw unsupported();
    }

    @Override
    public void getBytes(int index, ByteBuffer other, int length) {
        throw unsupported();
    }

    @Override
    public void getBytes(int index, ByteBuffer other, int offset, int length) {
        throw unsupported();
    }

    @Override
    public String getStringAscii(int index) {
        throw unsupported();
    }

    @Override
    public int getStringAscii(int index, Appendable other) {
        throw unsupported();
    }

    @Override
    public String getStringAscii(int index, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public int getStringAscii(int index, Appendable other, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public String getStringAscii(int index, int length) {
        throw unsupported();
    }

    @Override
    public int getStringAscii(int index, int length, Appendable other) {
        throw unsupported();
    }

    @Override
    public String getStringWithoutLengthAscii(int index, int length) {
        throw unsupported();
    }

    @Override
    public int getStringWithoutLengthAscii(int index, int length, Appendable other) {
        throw unsupported();
    }

    @Override
    public String getStringUtf8(int index) {
        throw unsupported();
    }

    @Override
    public String getStringUtf8(int index, ByteOrder order) {
        throw unsupported();
    }

    @Override
    public String getStringUtf8(int index, int length) {
        throw unsupported();
    }

    @Override
    public String getStringWithoutLengthUtf8(int index, int length) {
        throw unsupported();
    }

    @Override
    public void boundsCheck(int index, int length) {
        throw unsupported();
    }

    @Override
    public int wrapAdjustment() {
        throw unsupported();
    }

    @Override
    public int compareTo(DirectBuffer other) {
        throw unsupported();
    }
}
