package io.rma4j.internal.topology;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An ordered choice of ranks from a larger group, one of which is this rank. Immutable. */
public final class Group {
    private final int rank;
    private final int size;

    /** Null when the choice is every rank in order, which then costs no memory. */
    private final int @Nullable [] members;

    /** Each member in the high half with its rank in the low half, sorted. */
    private final long[] lookup;

    private Group(int rank, int size, int @Nullable [] members) {
        this.rank = rank;
        this.size = size;
        this.members = members;
        this.lookup = new long[members == null ? 0 : size];
        if (members != null) {
            for (int i = 0; i < size; i++) {
                lookup[i] = (long) members[i] << 32 | i;
            }
            Arrays.sort(lookup);
        }
    }

    public static Group all(int rank, int size) {
        return new Group(rank, size, null);
    }

    /** Chooses {@code members}, among which is {@code self}. */
    public static Group of(int[] members, int self) {
        int size = members.length;
        int rank = -1;
        boolean inOrder = true;
        for (int i = 0; i < size; i++) {
            inOrder &= members[i] == i;
            rank = members[i] == self ? i : rank;
        }
        return new Group(Objects.checkIndex(rank, size), size, inOrder ? null : members.clone());
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return size;
    }

    /** Returns a rank's number in the larger group. */
    public int member(int rank) {
        return members == null ? rank : members[rank];
    }

    /** Returns the rank here of a member of the larger group, or -1. */
    public int rankOf(int member) {
        if (members == null) {
            return member < size ? member : -1;
        }
        int found = Arrays.binarySearch(lookup, (long) member << 32);
        int at = found >= 0 ? found : -found - 1;
        return at < size && lookup[at] >>> 32 == member ? (int) lookup[at] : -1;
    }

    /** Returns this rank's parent in a binary tree of the group, or -1 at the root. */
    public int parent() {
        return rank == 0 ? -1 : (rank - 1) / 2;
    }

    public int[] children() {
        return Arrays.copyOf(new int[] {2 * rank + 1, 2 * rank + 2}, Math.clamp(size - 2L * rank - 1, 0, 2));
    }

    /** Returns the parent and the children. News that each rank passes to these reaches the whole group. */
    public int[] neighbours() {
        int[] all = {parent(), 2 * rank + 1, 2 * rank + 2};
        return Arrays.copyOfRange(all, rank == 0 ? 1 : 0, 1 + children().length);
    }
}
