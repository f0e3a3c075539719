package io.rma4j.internal.type;

import org.jspecify.annotations.Nullable;

/** A node made of two or more children, none of them empty. */
abstract sealed class Branch extends TypeNode permits Repeat, Sequence {
    final long count;

    /** The table for each size of word that has been asked for. Threads may race to make one: all are equal. */
    private volatile @Nullable WordTable @Nullable [] tables;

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

    /** Returns the table of this node's words of {@code 1 << shift} bytes, if {@link WordTable#suits} it. */
    final WordTable table(int shift) {
        @Nullable WordTable[] known = tables;
        WordTable table = known == null ? null : known[shift];
        if (table == null) {
            table = new WordTable(this, shift);
            known = known == null ? new WordTable[WordTable.SHIFTS] : known;
            known[shift] = table;
            tables = known;
        }
        return table;
    }

    @Override
    final long bytesBelow(long offset) {
        long index = indexBelow(offset);
        return positionOf(index) + child(index).bytesBelow(offset - offsetOf(index));
    }
}
