package io.rma4j.internal.type;

import java.util.Arrays;

/** Children at listed offsets, of which the first is 0. It takes over the arrays that it is given. */
final class Sequence extends Branch {
    final long[] offsets;
    final TypeNode[] children;
    /** The largest span of any child. */
    final long widest;

    private final long[] positions;

    Sequence(long[] offsets, TypeNode[] children) {
        super(Summary.ofSequence(offsets, children), children.length);
        this.offsets = offsets;
        this.children = children;
        positions = new long[children.length];
        long position = 0;
        long widestSoFar = 0;
        for (int i = 0; i < children.length; i++) {
            positions[i] = position;
            position += children[i].size;
            widestSoFar = Math.max(widestSoFar, children[i].span());
        }
        widest = widestSoFar;
    }

    @Override
    TypeNode child(long index) {
        return children[(int) index];
    }

    @Override
    long offsetOf(long index) {
        return offsets[(int) index];
    }

    @Override
    long positionOf(long index) {
        return positions[(int) index];
    }

    @Override
    long indexAt(long position) {
        return floor(positions, position);
    }

    @Override
    long indexBelow(long offset) {
        return floor(offsets, offset);
    }

    private static int floor(long[] sorted, long key) {
        int found = Arrays.binarySearch(sorted, key);
        return found >= 0 ? found : Math.max(0, -found - 2);
    }
}
