package io.rma4j.internal.type;

import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** The factories behind {@code Datatype}: they check arguments, and build the simplest tree. */
public final class Shapes {
    private Shapes() {}

    public static Shape of(ValueLayout layout) {
        Element element = Element.of(layout);
        return new Shape(new Run(element, element.bytes()), 0, Bounds.NONE, 0);
    }

    public static Shape contiguous(long count, Shape type) {
        requireNotNegative("count", count);
        return exactly("contiguous", () -> repeat(count, type.extent(), type, type.nesting + 1));
    }

    /** Returns a vector whose stride counts units of {@code unit} bytes. */
    public static Shape vector(long count, long blockLength, long stride, long unit, Shape type) {
        requireNotNegative("count", count);
        requireNotNegative("block length", blockLength);
        return exactly("vector", () -> {
            Shape block = repeat(count == 0 ? 0 : blockLength, type.extent(), type, type.nesting);
            return repeat(count, Math.multiplyExact(stride, unit), block, type.nesting + 1);
        });
    }

    /** Returns an indexed type whose offsets count units of {@code unit} bytes. */
    public static Shape indexed(long[] blockLengths, long[] offsets, long unit, Shape type) {
        requireSameLength("block lengths", blockLengths.length, "offsets", offsets.length);
        // Blocks of one length share a node, so that a long list costs little more than its offsets.
        Map<Long, Shape> byLength = new HashMap<>();
        IntFunction<Shape> blockAt = i -> byLength.computeIfAbsent(blockLengths[i], length -> block(length, type));
        return exactly("indexed", () -> list(offsets, unit, blockAt, type));
    }

    public static Shape struct(long[] blockLengths, long[] offsets, Shape[] types) {
        requireSameLength("block lengths", blockLengths.length, "offsets", offsets.length);
        requireSameLength("block lengths", blockLengths.length, "types", types.length);
        Shape first = types.length == 0 ? of(ValueLayout.JAVA_BYTE) : types[0];
        return exactly("struct", () -> list(offsets, 1, i -> block(blockLengths[i], types[i]), first));
    }

    public static Shape subarray(long[] sizes, long[] subsizes, long[] starts, Shape type) {
        requireSameLength("sizes", sizes.length, "subsizes", subsizes.length);
        requireSameLength("sizes", sizes.length, "starts", starts.length);
        if (sizes.length == 0) {
            throw new IllegalArgumentException("a subarray needs at least one dimension");
        }
        return exactly("subarray", () -> {
            TypeNode box = type.root;
            long start = type.start;
            long stride = type.extent();
            for (int d = sizes.length - 1; d >= 0; d--) {
                requireInside(d, sizes[d], subsizes[d], starts[d]);
                box = repeat(subsizes[d], stride, box);
                start = Math.addExact(start, Math.multiplyExact(starts[d], stride));
                stride = Math.multiplyExact(stride, sizes[d]);
            }
            return new Shape(box, start, Bounds.explicit(0, stride), type.nesting + 1);
        });
    }

    public static Shape resized(long lowerBound, long extent, Shape type) {
        return exactly(
                "resized", () -> new Shape(type.root, type.start, Bounds.explicit(lowerBound, extent), type.nesting));
    }

    /** Runs a factory, and reports overflow as a mistake in its arguments. */
    static Shape exactly(String factory, Supplier<Shape> build) {
        try {
            return build.get();
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException(
                    "the size, an offset or the extent of this " + factory + " datatype overflows a long", e);
        }
    }

    private static Shape block(long length, Shape type) {
        requireNotNegative("block length", length);
        return repeat(length, type.extent(), type, type.nesting);
    }

    private static Shape repeat(long count, long stride, Shape type, int nesting) {
        return new Shape(repeat(count, stride, type.root), type.start, type.bounds.repeated(0, count, stride), nesting);
    }

    private static TypeNode repeat(long count, long stride, TypeNode node) {
        return count == 0 || node.size == 0 ? emptyLike(node) : Repeat.of(count, stride, node);
    }

    private static Shape list(long[] offsets, long unit, IntFunction<Shape> blockAt, Shape firstType) {
        SequenceBuilder nodes = new SequenceBuilder(offsets.length);
        Bounds bounds = Bounds.NONE;
        int nesting = firstType.nesting;
        for (int i = 0; i < offsets.length; i++) {
            Shape block = blockAt.apply(i);
            long offset = Math.multiplyExact(offsets[i], unit);
            if (block.size() > 0) {
                nodes.add(Math.addExact(offset, block.start), block.root);
            }
            bounds = bounds.and(block.bounds.repeated(offset, 1, 0));
            nesting = Math.max(nesting, block.nesting);
        }
        TypeNode root = nodes.isEmpty() ? emptyLike(firstType.root) : nodes.build();
        return new Shape(root, nodes.start(), bounds, nesting + 1);
    }

    /** An empty type keeps its element, so that it is accepted wherever a longer one would be. */
    private static TypeNode emptyLike(TypeNode node) {
        Element element = node.onlyElement();
        return new Run(element == null ? Element.BYTE : element, 0);
    }

    private static void requireInside(int dimension, long size, long subsize, long start) {
        if (size < 0 || subsize < 0 || start < 0 || subsize > size - start) {
            throw new IllegalArgumentException("dimension " + dimension + " of a subarray takes " + subsize
                    + " elements from index " + start + ", but the array has " + size);
        }
    }

    private static void requireNotNegative(String name, long value) {
        if (value < 0) {
            throw new IllegalArgumentException("a datatype's " + name + " must not be negative, but is " + value);
        }
    }

    private static void requireSameLength(String first, int firstLength, String second, int secondLength) {
        if (firstLength != secondLength) {
            throw new IllegalArgumentException("a datatype needs as many " + first + " as " + second + ", but has "
                    + firstLength + " and " + secondLength);
        }
    }
}
