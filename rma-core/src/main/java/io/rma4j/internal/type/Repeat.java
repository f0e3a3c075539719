package io.rma4j.internal.type;

/** Evenly spaced copies of one child. */
final class Repeat extends Branch {
    final long stride;
    final TypeNode child;

    Repeat(long count, long stride, TypeNode child) {
        super(Summary.ofRepeat(count, stride, child), count);
        this.stride = stride;
        this.child = child;
    }

    /** Returns the simplest node for one or more copies of a child that is not empty. */
    static TypeNode of(long count, long stride, TypeNode child) {
        if (count == 1) {
            return child;
        }
        if (child instanceof Run run && run.size == stride) {
            return new Run(run.element, Math.multiplyExact(count, stride));
        }
        if (child instanceof Repeat inner && stride % inner.count == 0 && stride / inner.count == inner.stride) {
            return new Repeat(Math.multiplyExact(count, inner.count), inner.stride, inner.child);
        }
        return new Repeat(count, stride, child);
    }

    @Override
    TypeNode child(long index) {
        return child;
    }

    @Override
    long offsetOf(long index) {
        return index * stride;
    }

    @Override
    long positionOf(long index) {
        return index * child.size;
    }

    @Override
    long indexAt(long position) {
        return position / child.size;
    }

    @Override
    long indexBelow(long offset) {
        return Math.clamp(offset / stride, 0, count - 1);
    }
}
