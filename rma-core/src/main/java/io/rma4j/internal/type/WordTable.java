package io.rma4j.internal.type;

/**
 * The offset of every word in a node of short blocks, so that one loop without branches can move them, whatever the
 * node's structure. For a {@link Repeat} it lists a few copies of the child, and is used again for the next ones.
 * Immutable.
 */
final class WordTable {
    static final int SHIFTS = 4;

    // A table has at most the larger of these, so that a type's memory still follows the length of its description.
    private static final int WORDS = 1024;
    private static final int WORDS_PER_CHILD = 32;

    // Copying a block takes as long as moving this many words, or the fewer if it is one of evenly spaced blocks.
    private static final int BLOCK_WORDS = 20;
    private static final int EVEN_BLOCK_WORDS = 8;

    private final int[] offsets;
    private final int shift;
    /** The distance from one use of the table to the next. */
    private final long period;

    WordTable(Branch node, int shift) {
        this.shift = shift;
        long children = node.count;
        if (node instanceof Repeat repeat) {
            long withinReach = (BlockVisitor.REACH - repeat.child.span()) / Math.max(1, Math.abs(repeat.stride)) + 1;
            long enough = Math.max(1, ((long) BlockVisitor.MOST_WORDS << shift) / repeat.child.size);
            children = Math.min(children, Math.min(withinReach, enough));
        }
        boolean whole = children == node.count;
        offsets = new int[(int) ((whole ? node.size : node.positionOf(children)) >> shift)];
        period = whole ? 0 : node.offsetOf(children);
        list(node, children, 0, 0);
    }

    /** Returns whether a node that is not dense is worth a table, and small enough for one. */
    static boolean suits(Branch node, int shift) {
        TypeNode listed = node instanceof Repeat repeat ? repeat.child : node;
        long children = listed instanceof Sequence sequence ? sequence.count : 0;
        return hasShortBlocks(node, shift)
                && listed.span() <= BlockVisitor.REACH
                && listed.size >> shift <= Math.max(WORDS, WORDS_PER_CHILD * children);
    }

    /** Returns whether moving a node word by word is faster than copying its blocks. */
    static boolean hasShortBlocks(Branch node, int shift) {
        int most = node instanceof Repeat repeat && repeat.child.order == Order.DENSE ? EVEN_BLOCK_WORDS : BLOCK_WORDS;
        return node.size >> shift <= (double) node.blocks * most;
    }

    void visit(long start, long position, long bytes, BlockVisitor visitor) {
        long size = (long) offsets.length << shift;
        long uses = position < size ? 0 : position / size;
        long at = start + uses * period;
        long within = position - uses * size;
        for (long left = bytes, part; left > 0; left -= part) {
            if (within == size) {
                within = 0;
                at += period;
            }
            int first = (int) (within >> shift);
            long intoWord = within - ((long) first << shift);
            if (intoWord != 0 || left >> shift == 0) {
                part = Math.min(left, (1 << shift) - intoWord);
                visitor.blocks(at + offsets[first] + intoWord, part, 0, 1);
            } else {
                int count = (int) Math.min(left >> shift, Math.min(offsets.length - first, BlockVisitor.MOST_WORDS));
                visitor.words(at, offsets, first, count, shift);
                part = (long) count << shift;
            }
            within += part;
        }
    }

    /** Lists the words of a node's first children from the entry {@code next} on, and returns the entry after them. */
    private int list(Branch node, long children, int start, int next) {
        int entry = next;
        for (long i = 0; i < children; i++) {
            TypeNode child = node.child(i);
            int at = start + (int) node.offsetOf(i);
            if (child instanceof Branch branch && child.order != Order.DENSE) {
                entry = list(branch, branch.count, at, entry);
            } else {
                for (int word = 0; word < child.size; word += 1 << shift) {
                    offsets[entry++] = at + word;
                }
            }
        }
        return entry;
    }
}
