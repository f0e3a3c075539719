package io.rma4j.internal.type;

/**
 * A type's lower bound and extent.
 *
 * @param explicit whether they were set outright, as MPI's bound markers do, and so pass to the types built on this one
 */
record Bounds(long lower, long extent, boolean explicit) {
    static final Bounds NONE = new Bounds(0, 0, false);

    static Bounds explicit(long lower, long extent) {
        return new Bounds(lower, Math.addExact(lower, extent) - lower, true);
    }

    /** Returns the bounds that follow from the data alone. */
    static Bounds around(TypeNode node, long start) {
        int alignment = node.widestElement();
        long lower = Math.addExact(start, node.low);
        long extent = Math.multiplyExact(Math.ceilDiv(node.span(), alignment), alignment);
        return new Bounds(lower, Math.addExact(lower, extent) - lower, false);
    }

    /** Returns the explicit bounds, if any, of copies at {@code offset + i * stride}. */
    Bounds repeated(long offset, long count, long stride) {
        if (!explicit || count == 0) {
            return NONE;
        }
        long reach = Math.multiplyExact(count - 1, stride);
        return explicit(
                Math.addExact(Math.addExact(lower, offset), Math.min(0, reach)),
                Math.addExact(extent, Math.absExact(reach)));
    }

    /** Returns the explicit bounds, if any, of two parts together. */
    Bounds and(Bounds other) {
        if (!explicit || !other.explicit) {
            return explicit ? this : other;
        }
        long lowest = Math.min(lower, other.lower);
        return explicit(lowest, Math.subtractExact(Math.max(lower + extent, other.lower + other.extent), lowest));
    }
}
