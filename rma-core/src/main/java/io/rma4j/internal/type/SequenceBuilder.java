package io.rma4j.internal.type;

import java.util.Arrays;

/** Lists nodes at their offsets, and finds the simplest node for them all. */
final class SequenceBuilder {
    private final long[] offsets;
    private final TypeNode[] children;
    private int count;
    private long start;

    SequenceBuilder(int capacity) {
        offsets = new long[capacity];
        children = new TypeNode[capacity];
    }

    /** Adds a node that is not empty. */
    void add(long offset, TypeNode child) {
        if (count == 0) {
            start = offset;
        }
        long relative = Math.subtractExact(offset, start);
        if (count > 0
                && child instanceof Run next
                && children[count - 1] instanceof Run previous
                && next.element == previous.element
                && Math.addExact(offsets[count - 1], previous.size) == relative) {
            children[count - 1] = new Run(next.element, Math.addExact(previous.size, next.size));
            return;
        }
        offsets[count] = relative;
        children[count++] = child;
    }

    boolean isEmpty() {
        return count == 0;
    }

    /** Returns the offset of the first node added. */
    long start() {
        return start;
    }

    TypeNode build() {
        if (count == 1) {
            return children[0];
        }
        if (isRegular()) {
            return Repeat.of(count, offsets[1], children[0]);
        }
        return new Sequence(Arrays.copyOf(offsets, count), Arrays.copyOf(children, count));
    }

    private boolean isRegular() {
        NodeEquality equality = new NodeEquality();
        for (int i = 1; i < count; i++) {
            if (Math.subtractExact(offsets[i], offsets[i - 1]) != offsets[1]
                    || !equality.test(children[0], children[i])) {
                return false;
            }
        }
        return true;
    }
}
