package io.rma4j.internal.type;

import org.jspecify.annotations.Nullable;

/**
 * A pattern of data, without bounds. Offsets count from its first byte in walking order. Nodes are immutable and may be
 * shared, so a walk over a whole tree must remember where it has been; what is asked often is summed up on construction.
 * Constructors throw {@link ArithmeticException} on overflow.
 */
abstract sealed class TypeNode permits Run, Branch {
    final long size;
    /** The lowest byte touched; never above 0. */
    final long low;
    /** One past the highest byte touched. */
    final long high;
    /** The offset of the last element in walking order. */
    final long last;

    /** The number of blocks: stretches of adjacent bytes, as far as they lie within one run or one dense node. */
    final long blocks;
    /** The bitwise or of the lengths of all blocks, whose lowest bit tells the widest word that divides them. */
    final long lengthBits;
    /** Likewise for the offsets of all blocks. */
    final long offsetBits;

    final Order order;
    final int depth;
    final int hash;
    /** Bit {@code code} is set for each element that occurs. */
    private final int elements;
    /** Bit r is set if every element is aligned when the first byte lies at r modulo 8. */
    private final int alignedAt;

    TypeNode(Summary summary) {
        size = summary.size;
        low = summary.low;
        high = summary.high;
        last = summary.last;
        order = summary.order;
        blocks = order == Order.DENSE ? 1 : summary.blocks;
        lengthBits = order == Order.DENSE ? size : summary.lengthBits;
        offsetBits = order == Order.DENSE ? 0 : summary.offsetBits;
        depth = summary.depth;
        hash = summary.hash;
        elements = summary.elements;
        alignedAt = summary.alignedAt;
        if (high - low < 0) {
            throw new ArithmeticException("long overflow");
        }
    }

    /** Returns how many bytes of data lie below an offset. The node must be {@link Order#ASCENDING} or better. */
    abstract long bytesBelow(long offset);

    /** Shows a visitor one or more bytes of this node, from a position on, when its first byte lies at {@code start}. */
    final void visit(long start, long position, long bytes, BlockVisitor visitor) {
        if (order == Order.DENSE) {
            visitor.blocks(start + position, bytes, 0, 1);
            return;
        }
        Branch branch = (Branch) this;
        int shift = WordTable.hasShortBlocks(branch, WordTable.SHIFTS - 1)
                ? visitor.wordShift(lengthBits, start, offsetBits)
                : -1;
        if (shift >= 0 && WordTable.suits(branch, shift)) {
            branch.table(shift).visit(start, position, bytes, visitor);
            return;
        }
        long index = position == 0 ? 0 : branch.indexAt(position);
        long within = position - branch.positionOf(index);
        for (long left = bytes; left > 0; within = 0) {
            TypeNode child = branch.child(index);
            long part = Math.min(left, child.size - within);
            long count = 1;
            if (child.order == Order.DENSE) {
                // The whole blocks of a repeat go in one call.
                long stride = branch instanceof Repeat repeat ? repeat.stride : 0;
                if (branch instanceof Repeat && part == child.size) {
                    count = bytes == size ? branch.count : left / part;
                }
                visitor.blocks(start + branch.offsetOf(index) + within, part, stride, count);
            } else {
                child.visit(start + branch.offsetOf(index), within, part, visitor);
            }
            left -= count * part;
            index += count;
        }
    }

    /**
     * Shows a visitor the elements in some bytes of this node, from a position on. In the packed data those bytes occur
     * {@code count} times, one stride apart from {@code at} on.
     */
    final void visitElements(long position, int bytes, int at, int stride, int count, ElementVisitor visitor) {
        Element only = onlyElement();
        if (only != null) {
            visitor.runs(only, at, bytes, stride, count);
            return;
        }
        Branch branch = (Branch) this;
        long index = branch.indexAt(position);
        long within = position - branch.positionOf(index);
        for (int done = 0; done < bytes; within = 0) {
            TypeNode child = branch.child(index);
            int part = (int) Math.min(bytes - done, child.size - within);
            // The whole copies of a repeat go in one call, unless the repeat already occurs several times.
            int copies = branch instanceof Repeat && part == child.size && count == 1 ? (bytes - done) / part : 1;
            child.visitElements(within, part, at + done, copies > 1 ? part : stride, copies * count, visitor);
            done += copies * part;
            index += copies;
        }
    }

    final long span() {
        return high - low;
    }

    final boolean holds(Element element) {
        return (elements & (1 << element.code())) != 0;
    }

    final @Nullable Element onlyElement() {
        return Integer.bitCount(elements) == 1 ? Element.ofCode(Integer.numberOfTrailingZeros(elements)) : null;
    }

    final int widestElement() {
        int widest = 1;
        for (int rest = elements; rest != 0; rest &= rest - 1) {
            Element element = Element.ofCode(Integer.numberOfTrailingZeros(rest));
            widest = Math.max(widest, element.bytes());
        }
        return widest;
    }

    final boolean isAlignedAt(long offset) {
        return ((alignedAt >> (int) (offset & 7)) & 1) != 0;
    }

    /** Returns the order of this node followed by something that starts {@code distance} after its first byte. */
    final Order orderBefore(long distance) {
        if (distance >= high) {
            return distance == high ? Order.DENSE : Order.ASCENDING;
        }
        return distance >= last ? Order.NON_DECREASING : Order.ANY;
    }

    /** Gathers the facts about a node from its parts. */
    static final class Summary {
        private long size;
        private long low;
        private long high;
        private long last;
        private long blocks;
        private long lengthBits;
        private long offsetBits;
        private Order order = Order.DENSE;
        private int depth;
        private int hash;
        private int elements;
        private int alignedAt = 0xFF;

        static Summary ofRun(Element element, long bytes) {
            Summary summary = new Summary();
            summary.size = bytes;
            summary.high = bytes;
            summary.last = Math.max(0, bytes - element.bytes());
            summary.hash = mix(element.code(), bytes);
            summary.elements = 1 << element.code();
            summary.alignedAt = 0xFF / ((1 << element.bytes()) - 1);
            return summary;
        }

        static Summary ofRepeat(long count, long stride, TypeNode child) {
            Summary summary = new Summary();
            // Alignment repeats after eight copies, and the last copy settles the rest.
            for (int i = 0; i < Math.min(count - 1, 8); i++) {
                summary.include(Math.multiplyExact(stride, i), child);
            }
            summary.include(Math.multiplyExact(stride, count - 1), child);
            summary.size = Math.multiplyExact(count, child.size);
            summary.blocks = count * child.blocks;
            summary.order = summary.order.and(child.orderBefore(stride));
            return summary;
        }

        static Summary ofSequence(long[] offsets, TypeNode[] children) {
            Summary summary = new Summary();
            for (int i = 0; i < children.length; i++) {
                summary.include(offsets[i], children[i]);
                summary.size = Math.addExact(summary.size, children[i].size);
                summary.blocks += children[i].blocks;
                if (i > 0) {
                    long distance = Math.subtractExact(offsets[i], offsets[i - 1]);
                    summary.order = summary.order.and(children[i - 1].orderBefore(distance));
                }
            }
            return summary;
        }

        private void include(long offset, TypeNode child) {
            low = Math.min(low, Math.addExact(offset, child.low));
            high = Math.max(high, Math.addExact(offset, child.high));
            last = offset + child.last;
            lengthBits |= child.lengthBits;
            offsetBits |= offset | child.offsetBits;
            order = order.and(child.order);
            depth = Math.max(depth, child.depth + 1);
            hash = mix(mix(hash, offset), child.hash);
            elements |= child.elements;
            alignedAt &= (child.alignedAt | (child.alignedAt << 8)) >> (int) (offset & 7);
        }
    }

    static int mix(int hash, long value) {
        return Long.hashCode((hash * 0xC2B2AE3D27D4EB4FL + value + 1) * 0x9E3779B97F4A7C15L);
    }
}
