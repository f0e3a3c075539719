package io.rma4j.internal.sim.race;

import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.topology.Group;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One collective call, shared by the members of a group: their clocks on entering, and what the call makes. */
public final class CollectiveRound {
    private final GroupOrder group;
    private final @Nullable VectorClock[] clocks;
    private final Map<Integer, GroupOrder> children = new HashMap<>();
    private @Nullable VectorClock everyone;
    private int entered;

    /** The first clocks that have been replaced by the join of themselves and those below. */
    private int summed = 1;

    private CollectiveRound(GroupOrder group) {
        this.group = group;
        clocks = new VectorClock[group.size()];
    }

    /** Lets a member learn what the members that it has heard from knew on entering. */
    public void leave(int member, CallType type, int root) {
        group.learn(
                member,
                switch (type) {
                    case FROM_ROOT -> VectorClock.joinAll(clocks, root, root + 1);
                    case TO_ROOT -> member == root ? everyone() : VectorClock.EMPTY;
                    case SCAN -> below(member);
                    default -> everyone();
                });
    }

    /** Returns the order of a context that this call makes. The groups of one call have no member in common. */
    public GroupOrder child(Group members) {
        return children.computeIfAbsent(members.member(0), _ -> new GroupOrder(group.checker(), members));
    }

    boolean isFull() {
        return entered == clocks.length;
    }

    private VectorClock everyone() {
        VectorClock joined = everyone == null ? VectorClock.joinAll(clocks, 0, clocks.length) : everyone;
        everyone = isFull() ? joined : null;
        return joined;
    }

    private VectorClock below(int member) {
        for (; summed < member && clocks[summed - 1] != null && clocks[summed] != null; summed++) {
            clocks[summed] = VectorClock.joinAll(clocks, summed - 1, summed + 1);
        }
        return VectorClock.joinAll(clocks, Math.max(0, Math.min(summed, member) - 1), member);
    }

    /** Calls that every member makes in the same order, so that each one's n-th is the same round. */
    static final class Series {
        private final GroupOrder group;
        private final long[] counts;
        private final Map<Long, CollectiveRound> open = new HashMap<>();

        Series(GroupOrder group) {
            this.group = group;
            counts = new long[group.size()];
        }

        CollectiveRound enter(int member) {
            long number = counts[member]++;
            CollectiveRound round = open.computeIfAbsent(number, _ -> new CollectiveRound(group));
            round.clocks[member] = group.clock(member);
            round.entered++;
            if (round.isFull()) {
                open.remove(number);
            }
            return round;
        }
    }
}
