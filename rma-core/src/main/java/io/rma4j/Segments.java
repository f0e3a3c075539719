package io.rma4j;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Segments over arrays, and over parts of them that are counted in elements, for any method that takes a segment.
 *
 * <pre>{@code
 * window.put(target, index, Segments.of(values, from, count));
 * }</pre>
 *
 * <p>Nothing is copied: a segment reads and writes its array. Any thread may use it, so {@code Async} methods and {@link
 * Communicator#expose} accept it. A part that does not lie within its array throws {@link IndexOutOfBoundsException}.
 */
public final class Segments {
    private Segments() {}

    /** Returns a segment over the whole array. */
    public static MemorySegment of(long[] array) {
        return MemorySegment.ofArray(array);
    }

    /** Returns a segment over {@code count} elements, of which the first has the index {@code from}. */
    public static MemorySegment of(long[] array, int from, int count) {
        return part(of(array), array.length, Long.BYTES, from, count);
    }

    /** Returns a segment over the whole array. */
    public static MemorySegment of(int[] array) {
        return MemorySegment.ofArray(array);
    }

    /** Returns a segment over {@code count} elements, of which the first has the index {@code from}. */
    public static MemorySegment of(int[] array, int from, int count) {
        return part(of(array), array.length, Integer.BYTES, from, count);
    }

    /** Returns a segment over the whole array. */
    public static MemorySegment of(double[] array) {
        return MemorySegment.ofArray(array);
    }

    /** Returns a segment over {@code count} elements, of which the first has the index {@code from}. */
    public static MemorySegment of(double[] array, int from, int count) {
        return part(of(array), array.length, Double.BYTES, from, count);
    }

    /** Returns a segment over the whole array. */
    public static MemorySegment of(float[] array) {
        return MemorySegment.ofArray(array);
    }

    /** Returns a segment over {@code count} elements, of which the first has the index {@code from}. */
    public static MemorySegment of(float[] array, int from, int count) {
        return part(of(array), array.length, Float.BYTES, from, count);
    }

    /** Returns a segment over the whole array. */
    public static MemorySegment of(short[] array) {
        return MemorySegment.ofArray(array);
    }

    /** Returns a segment over {@code count} elements, of which the first has the index {@code from}. */
    public static MemorySegment of(short[] array, int from, int count) {
        return part(of(array), array.length, Short.BYTES, from, count);
    }

    /** Returns a segment over the whole array. */
    public static MemorySegment of(byte[] array) {
        return MemorySegment.ofArray(array);
    }

    /** Returns a segment over {@code count} elements, of which the first has the index {@code from}. */
    public static MemorySegment of(byte[] array, int from, int count) {
        return part(of(array), array.length, Byte.BYTES, from, count);
    }

    private static MemorySegment part(MemorySegment whole, int length, long elementBytes, int from, int count) {
        // Checked here, so that the message counts elements, as the caller did.
        Objects.checkFromIndexSize(from, count, length);
        return whole.asSlice(from * elementBytes, count * elementBytes);
    }
}
