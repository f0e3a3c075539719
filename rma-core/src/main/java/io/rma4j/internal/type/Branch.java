package io.rma4j.internal.type;

/** A node made of two or more children, none of them empty. */
abstract sealed class Branch extends TypeNode permits Repeat, Sequence {
    final long count;

    Branch(Summary summary, long count) {
        super(summary);
        this.count = count;
    }

    abstract TypeNode child(long index);

    abstract long offsetOf(long index);

    /** Returns how many bytes of data come before a child. */
    abstract long positionOf(long index);

    /** Returns the child that holds a byte of data. */
    abstract long indexAt(long position);

    /** Returns the last child that starts at or below an offset, or else the first. Offsets must not decrease. */
    abstract long indexBelow(long offset);

    @Override
    final long bytesBelow(long offset) {
        long index = indexBelow(offset);
        return positionOf(index) + child(index).bytesBelow(offset - offsetOf(index));
    }
}
