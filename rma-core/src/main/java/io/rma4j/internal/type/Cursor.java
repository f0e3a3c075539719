package io.rma4j.internal.type;

/**
 * Walks a type piece by piece, repeated without end at its extent. A piece is contiguous, holds one kind of element,
 * and ends with its copy of the type at the latest. For one thread; it allocates only for a type deeper than any before.
 *
 * <p>A <em>position</em> counts bytes of data, and an <em>offset</em> counts bytes of memory. Callers check that the
 * offsets they walk to are in range. An empty type has only position 0, where the run is 0.
 */
public final class Cursor {
    private Shape shape;
    /** Whether the copies of the type leave no gap, so that all data is adjacent. */
    private boolean dense;

    // The path from the root to the current piece: each branch, where it starts, and which child is being walked.
    private Branch[] branches = {};
    private long[] starts = {};
    private long[] indices = {};
    private int depth;

    private long copyStart;
    private Run piece;
    private long position;
    private long offset;
    private long run;

    public Cursor(Shape shape) {
        reset(shape);
    }

    /** Moves to the start of another type. */
    public void reset(Shape shape) {
        int levels = shape.root.depth;
        if (levels > branches.length) {
            starts = new long[levels];
            indices = new long[levels];
            branches = new Branch[levels];
        }
        this.shape = shape;
        dense = shape.repeatedOrder() == Order.DENSE;
        position = 0;
        copyStart = shape.start;
        piece = enter(0, shape.root, copyStart);
    }

    public long position() {
        return position;
    }

    /** Returns the offset of the next byte. */
    public long offset() {
        return offset;
    }

    /** Returns the bytes left in the current piece. */
    public long run() {
        return run;
    }

    /** Returns the element of the current piece. */
    public Element element() {
        return piece.element;
    }

    /** Moves ahead by at most {@link #run} bytes. */
    public void advance(long bytes) {
        position += bytes;
        offset += bytes;
        run -= bytes;
        if (run == 0) {
            nextPiece();
        }
    }

    /** Moves to any position, skipping whole copies and blocks. */
    public void seek(long target) {
        long ahead = target - position;
        if (ahead >= 0 && ahead <= run) {
            advance(ahead);
        } else {
            jump(target);
        }
    }

    /**
     * Moves ahead to the first byte at or above an offset, unless already past it. The type's {@link
     * Shape#repeatedOrder} must imply {@link Order#ASCENDING}.
     */
    public void seekOffset(long target) {
        if (target > offset) {
            seek(target - offset < run ? position + (target - offset) : shape.bytesBelow(target));
        }
    }

    /** Returns how many of the next bytes, at most {@code limit}, are known to be adjacent, whatever their elements. */
    public long adjacent(long limit) {
        return dense ? limit : Math.min(run, limit);
    }

    /**
     * Returns how many blocks of the {@link #adjacent} length, from here on, lie one {@link #stride} apart and hold at
     * most {@code limit} bytes together. It is at least 1.
     */
    public long evenBlocks(long limit) {
        if (dense || run != piece.size || limit <= run) {
            return 1;
        }
        if (depth == 0) {
            return limit / run;
        }
        if (branches[depth - 1] instanceof Repeat repeat) {
            long pieces = repeat.count - indices[depth - 1];
            return pieces * run <= limit ? pieces : limit / run;
        }
        return 1;
    }

    /** Returns the distance between {@link #evenBlocks}, if there are several. */
    public long stride() {
        if (depth == 0) {
            return shape.extent();
        }
        return branches[depth - 1] instanceof Repeat repeat ? repeat.stride : 0;
    }

    /** Moves past one or more of the {@link #evenBlocks}, each of this length. */
    public void skipBlocks(long blocks, long length) {
        if (blocks > 1) {
            long distance = (blocks - 1) * stride();
            position += (blocks - 1) * length;
            offset += distance;
            if (depth == 0) {
                copyStart += distance;
            } else {
                indices[depth - 1] += blocks - 1;
            }
        }
        seek(position + length);
    }

    private void nextPiece() {
        for (int level = depth - 1; level >= 0; level--) {
            Branch branch = branches[level];
            long index = ++indices[level];
            if (index < branch.count) {
                piece = enter(level + 1, branch.child(index), starts[level] + branch.offsetOf(index));
                return;
            }
        }
        if (piece.size > 0) {
            copyStart += shape.extent();
            piece = enter(0, shape.root, copyStart);
        }
    }

    /** Goes down to the first piece of a node, which starts where the node does. */
    private Run enter(int from, TypeNode top, long start) {
        int level = from;
        TypeNode node = top;
        while (node instanceof Branch branch) {
            branches[level] = branch;
            starts[level] = start;
            indices[level++] = 0;
            node = branch.child(0);
        }
        depth = level;
        offset = start;
        run = node.size;
        return (Run) node;
    }

    private void jump(long target) {
        TypeNode node = shape.root;
        if (target < 0 || node.size == 0) {
            throw new IllegalArgumentException("there is no position " + target + " in " + shape);
        }
        long copies = target < node.size ? 0 : target / node.size;
        long within = target - copies * node.size;
        copyStart = shape.start + copies * shape.extent();
        long start = copyStart;
        int level = 0;
        while (node instanceof Branch branch) {
            long index = within == 0 ? 0 : branch.indexAt(within);
            branches[level] = branch;
            starts[level] = start;
            indices[level++] = index;
            within -= branch.positionOf(index);
            start += branch.offsetOf(index);
            node = branch.child(index);
        }
        depth = level;
        piece = (Run) node;
        position = target;
        offset = start + within;
        run = node.size - within;
    }
}
