package io.rma4j.internal.type;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What every datatype is: a tree of nodes, the offset of its first byte, and bounds. Safe for any thread. */
public class Shape {
    /** The deepest that factories may be nested. */
    public static final int MAX_NESTING = 128;

    private static final byte UNKNOWN = 0;
    private static final byte OVERLAPS = 1;
    private static final byte DISJOINT = 2;

    final TypeNode root;
    final long start;
    final Bounds bounds;
    final int nesting;

    private final long lowest;
    private final long highest;
    private final int alignment;
    private final @Nullable Element element;
    private final int hash;

    // Threads may race to fill these in: each computes the same value.
    private byte overlap;
    private int encodedSize;

    /** Takes explicit bounds as they are, and derives any others from the data. */
    Shape(TypeNode root, long start, Bounds bounds, int nesting) {
        if (nesting > MAX_NESTING) {
            throw new IllegalArgumentException("datatypes may be nested at most " + MAX_NESTING + " deep");
        }
        this.root = root;
        this.start = root.size == 0 ? 0 : start;
        this.bounds = bounds.explicit() ? bounds : Bounds.around(root, this.start);
        this.nesting = nesting;
        lowest = Math.addExact(this.start, root.low);
        highest = Math.addExact(this.start, root.high);
        alignment = root.widestElement();
        element = root.onlyElement();
        hash = TypeNode.mix(
                TypeNode.mix(TypeNode.mix(root.hash, this.start), this.bounds.lower()), this.bounds.extent());
    }

    protected Shape(Shape same) {
        this(same.root, same.start, same.bounds, same.nesting);
    }

    /** Returns a {@code Datatype} as the shape that it is. That interface is built on this package, so it is not named. */
    public static Shape of(Object datatype) {
        return (Shape) Objects.requireNonNull(datatype, "type");
    }

    public long size() {
        return root.size;
    }

    public long extent() {
        return bounds.extent();
    }

    public long lowerBound() {
        return bounds.lower();
    }

    /** Returns the offset of the lowest byte touched, or 0 if there is none. */
    public long lowest() {
        return lowest;
    }

    /** Returns one past the offset of the highest byte touched, or 0 if there is none. */
    public long highest() {
        return highest;
    }

    /** Returns whether the data is one ascending run that starts at {@link #lowest}, of whatever elements. */
    public boolean isDense() {
        return root.order == Order.DENSE;
    }

    /** Returns the order of the elements in a walk over many copies, one extent apart. */
    public Order repeatedOrder() {
        return root.order.and(root.orderBefore(extent()));
    }

    /** Returns whether each element of one copy starts at or after the end of the one before it. */
    public boolean isAscending() {
        return root.order.implies(Order.ASCENDING);
    }

    /** Returns whether the stretches of adjacent bytes are on average shorter than this. */
    public boolean hasBlocksBelow(int bytes) {
        return root.size / bytes < root.blocks;
    }

    /** Returns the length of each block, if the type is one row of evenly spaced blocks, and else 0. */
    public long evenBlock() {
        return root instanceof Repeat repeat && repeat.child.order == Order.DENSE ? repeat.child.size : 0;
    }

    /** Returns the distance from each {@link #evenBlock} to the next. */
    public long evenStride() {
        return ((Repeat) root).stride;
    }

    /** Returns the offset of the first byte of data. */
    public long first() {
        return start;
    }

    /** Shows a visitor which elements some bytes of the packed data hold. They begin and end between two elements. */
    public void visitElements(long position, int bytes, ElementVisitor visitor) {
        root.visitElements(position, bytes, 0, 0, 1, visitor);
    }

    /** Shows a visitor, in order, where some bytes of one copy lie, when that is laid out from {@code base}. */
    public void visit(long base, long position, long bytes, BlockVisitor visitor) {
        if (bytes > 0) {
            root.visit(base + start, position, bytes, visitor);
        }
    }

    /** Returns the one kind of element in this type, or null if it mixes several. */
    public @Nullable Element element() {
        return element;
    }

    /** Returns the size of the widest element. */
    public int alignment() {
        return alignment;
    }

    /** Returns whether each element of one copy is aligned, given a base that is a multiple of {@link #alignment}. */
    public boolean isAligned() {
        return root.isAlignedAt(start);
    }

    public boolean hasFloatingPoint() {
        return root.holds(Element.FLOAT) || root.holds(Element.DOUBLE);
    }

    /**
     * Returns whether one copy touches any byte twice. The first call on an irregular type whose parts interleave may
     * take as long as a walk over it, so check its range first.
     */
    public boolean overlapsItself() {
        byte known = overlap;
        if (known == UNKNOWN) {
            known = Overlap.within(root) ? OVERLAPS : DISJOINT;
            overlap = known;
        }
        return known == OVERLAPS;
    }

    /** Returns the length of this type's encoding, which may exceed {@link ShapeCodec#MAX_BYTES}. */
    public int encodedSize() {
        int known = encodedSize;
        if (known == 0) {
            known = ShapeCodec.measure(this);
            encodedSize = known;
        }
        return known;
    }

    /**
     * Returns how many bytes of data lie below an offset, in copies repeated without end. The type must not be empty,
     * and its {@link #repeatedOrder} must imply {@link Order#ASCENDING}.
     */
    public long bytesBelow(long offset) {
        if (offset <= lowest) {
            return 0;
        }
        long copies = (offset - lowest) / extent();
        return copies * root.size + root.bytesBelow(offset - lowest - copies * extent());
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Shape shape
                        && hash == shape.hash
                        && start == shape.start
                        && bounds.equals(shape.bounds)
                        && new NodeEquality().test(root, shape.root));
    }

    @Override
    public final int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return "Datatype[" + (element == null ? "mixed" : element) + ", size " + size() + ", lower bound "
                + lowerBound() + ", extent " + extent() + "]";
    }
}
