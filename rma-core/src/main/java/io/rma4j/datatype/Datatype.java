package io.rma4j.datatype;

import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.Shapes;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/**
 * An ordered list of elements and the byte offset of each: a column of a matrix, a face of a grid, a record. The n-th
 * byte of data on one side of a transfer goes to the n-th byte of data on the other.
 *
 * <pre>{@code
 * Datatype column = Datatype.vector(rows, 1, columns, Datatype.of(JAVA_DOUBLE));
 * window.put(target, firstIndex, column, values);
 * }</pre>
 *
 * <p>A datatype is an immutable value, safe for any thread, with nothing to commit or free. Arrays are not kept. Its
 * memory follows the length of its description, not the number of its elements. Types built in the same way are equal,
 * and equal types are interchangeable.
 *
 * <p><b>Bounds</b> follow MPI. The lower bound is the offset of the lowest element. The extent reaches from there past
 * the highest, rounded up to a multiple of the widest element's size. {@link #resized} and {@link #subarray} set both
 * outright, and a type that holds such parts takes its bounds from those parts alone. Strides and offsets may be
 * negative, and counts may be zero.
 *
 * <p>Every factory throws {@link IllegalArgumentException} for a negative count or length, for arrays of different
 * lengths, for a size, offset or extent that overflows a {@code long}, and for types nested more than 128 deep.
 */
public sealed interface Datatype permits ShapeDatatype {

    /**
     * Returns the type of one element at offset 0.
     *
     * @throws IllegalArgumentException if the layout is not numeric, or not in native byte order
     */
    static Datatype of(ValueLayout element) {
        return new ShapeDatatype(Shapes.of(element));
    }

    /** Returns {@code count} copies of {@code type}, one extent apart. */
    static Datatype contiguous(long count, Datatype type) {
        return new ShapeDatatype(Shapes.contiguous(count, Shape.of(type)));
    }

    /** Returns {@code count} blocks of {@code blockLength} copies of {@code type}, starting {@code stride} extents apart. */
    static Datatype vector(long count, long blockLength, long stride, Datatype type) {
        Shape shape = Shape.of(type);
        return new ShapeDatatype(Shapes.vector(count, blockLength, stride, shape.extent(), shape));
    }

    /** Returns a {@link #vector} whose stride counts bytes. */
    static Datatype vectorBytes(long count, long blockLength, long byteStride, Datatype type) {
        return new ShapeDatatype(Shapes.vector(count, blockLength, byteStride, 1, Shape.of(type)));
    }

    /** Returns blocks in the order given: {@code blockLengths[i]} copies of {@code type}, {@code offsets[i]} extents in. */
    static Datatype indexed(long[] blockLengths, long[] offsets, Datatype type) {
        Shape shape = Shape.of(type);
        return new ShapeDatatype(Shapes.indexed(blockLengths, offsets, shape.extent(), shape));
    }

    /** Returns an {@link #indexed} type whose offsets count bytes. */
    static Datatype indexedBytes(long[] blockLengths, long[] byteOffsets, Datatype type) {
        return new ShapeDatatype(Shapes.indexed(blockLengths, byteOffsets, 1, Shape.of(type)));
    }

    /** Returns fields in the order given: {@code blockLengths[i]} copies of {@code types[i]} at {@code byteOffsets[i]}. */
    static Datatype struct(long[] blockLengths, long[] byteOffsets, Datatype... types) {
        Shape[] shapes = new Shape[types.length];
        Arrays.setAll(shapes, i -> Shape.of(types[i]));
        return new ShapeDatatype(Shapes.struct(blockLengths, byteOffsets, shapes));
    }

    /**
     * Returns a box within a row-major array of {@code type}. Its lower bound is 0, and its extent is the whole array's.
     *
     * @param sizes the array's length in each dimension
     * @param subsizes the box's length in each dimension
     * @param starts the box's first index in each dimension
     * @throws IllegalArgumentException if there is no dimension, or the box reaches outside the array
     */
    static Datatype subarray(long[] sizes, long[] subsizes, long[] starts, Datatype type) {
        return new ShapeDatatype(Shapes.subarray(sizes, subsizes, starts, Shape.of(type)));
    }

    /**
     * Returns the same data with other bounds, in bytes, so that its copies lie closer together or further apart.
     *
     * @throws IllegalArgumentException if the upper bound overflows a {@code long}
     */
    Datatype resized(long lowerBound, long extent);

    /** Returns the number of bytes of data, not counting holes. */
    long size();

    /** Returns the distance in bytes from one copy of this type to the next. */
    long extent();

    /** Returns the offset in bytes at which the extent begins. */
    long lowerBound();
}
