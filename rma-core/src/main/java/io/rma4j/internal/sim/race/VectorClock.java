package io.rma4j.internal.sim.race;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A vector clock: for each key, the highest number known to be complete. Immutable.
 *
 * <p>It is a trie whose unchanged branches are shared. So a snapshot is a reference, thousands of ranks that leave a
 * barrier hold one clock between them, and a join visits only the branches that differ.
 */
@SuppressWarnings("ReferenceEquality") // A shared branch is recognised by its identity.
final class VectorClock {
    static final VectorClock EMPTY = new VectorClock(0, null);

    private static final int BITS = 4;
    private static final int WIDTH = 1 << BITS;

    /** The number of levels above the leaves. A leaf is a {@code long[]}, and any other node an {@code Object[]}. */
    private final int height;

    private final @Nullable Object root;

    private VectorClock(int height, @Nullable Object root) {
        this.height = height;
        this.root = root;
    }

    long get(int key) {
        Object node = holds(key) ? root : null;
        for (int level = height; level > 0 && node != null; level--) {
            node = ((Object[]) node)[slot(key, level)];
        }
        return node == null ? 0 : ((long[]) node)[slot(key, 0)];
    }

    /** Returns a clock that has at least this value for the key. */
    VectorClock raise(int key, long value) {
        if (get(key) >= value) {
            return this;
        }
        VectorClock clock = this;
        while (!clock.holds(key)) {
            clock = clock.taller();
        }
        return new VectorClock(clock.height, with(clock.root, clock.height, key, value));
    }

    /** Returns the larger value of each key. Of equal branches it keeps the other's, so that receivers come to share. */
    VectorClock join(VectorClock other) {
        if (this == other || other.root == null) {
            return this;
        }
        if (root == null) {
            return other;
        }
        if (height != other.height) {
            return height < other.height ? taller().join(other) : join(other.taller());
        }
        Object joined = join(root, other.root, height);
        return joined == other.root ? other : joined == root ? this : new VectorClock(height, joined);
    }

    /** Joins a range of clocks, some perhaps missing. Going by halves visits each differing branch only log n times. */
    static VectorClock joinAll(@Nullable VectorClock[] clocks, int from, int to) {
        if (to - from > 1) {
            int middle = (from + to) >>> 1;
            return joinAll(clocks, from, middle).join(joinAll(clocks, middle, to));
        }
        VectorClock only = to > from ? clocks[from] : null;
        return only == null ? EMPTY : only;
    }

    private boolean holds(int key) {
        return (long) key >>> (BITS * (height + 1)) == 0;
    }

    private VectorClock taller() {
        @Nullable Object[] parent = new Object[WIDTH];
        parent[0] = root;
        return new VectorClock(height + 1, parent);
    }

    private static int slot(int key, int level) {
        return (key >>> (BITS * level)) & (WIDTH - 1);
    }

    private static Object with(@Nullable Object node, int level, int key, long value) {
        int slot = slot(key, level);
        if (level == 0) {
            long[] leaf = node == null ? new long[WIDTH] : ((long[]) node).clone();
            leaf[slot] = value;
            return leaf;
        }
        Object[] children = node == null ? new Object[WIDTH] : ((Object[]) node).clone();
        children[slot] = with(children[slot], level - 1, key, value);
        return children;
    }

    private static @Nullable Object join(@Nullable Object mine, @Nullable Object theirs, int level) {
        if (mine == null || mine == theirs) {
            return theirs;
        }
        if (theirs == null) {
            return mine;
        }
        if (level == 0) {
            return joinLeaves((long[]) mine, (long[]) theirs);
        }
        Object[] left = (Object[]) mine;
        Object[] right = (Object[]) theirs;
        @Nullable Object[] joined = new Object[WIDTH];
        for (int i = 0; i < WIDTH; i++) {
            joined[i] = join(left[i], right[i], level - 1);
        }
        return Arrays.equals(joined, right) ? right : Arrays.equals(joined, left) ? left : joined;
    }

    private static long[] joinLeaves(long[] left, long[] right) {
        long[] joined = new long[WIDTH];
        for (int i = 0; i < WIDTH; i++) {
            joined[i] = Math.max(left[i], right[i]);
        }
        return Arrays.equals(joined, right) ? right : Arrays.equals(joined, left) ? left : joined;
    }
}
