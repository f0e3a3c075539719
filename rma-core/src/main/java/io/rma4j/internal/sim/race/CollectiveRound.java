package io.rma4j.internal.sim.race;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One collective call, shared by the members of a group: their clocks on entering, and what the call makes. */
public final class CollectiveRound {
    private final GroupOrder group;
    private final @Nullable Clock[] clocks;
    private final Map<Integer, GroupOrder> children = new HashMap<>();
    private @Nullable WindowOrder window;
    private @Nullable Clock everyone;
    private int entered;

    /** The first clocks that have been replaced by the join of themselves and those below. */
    private int summed = 1;

    private CollectiveRound(GroupOrder group) {
        this.group = group;
        clocks = new Clock[group.size()];
    }

    /** Lets a member learn what the members that it has heard from knew on entering. */
    public void leave(int member, Flow flow, int root) {
        group.learn(
                member,
                switch (flow) {
                    case ALL_TO_ALL -> everyone();
                    case FROM_ROOT -> Clock.joinAll(clocks, root, root + 1);
                    case TO_ROOT -> member == root ? everyone() : Clock.EMPTY;
                    case UPWARD -> below(member);
                });
    }

    /** Returns the group that this call makes of one colour. */
    public GroupOrder child(int colour, int size) {
        return children.computeIfAbsent(colour, _ -> new GroupOrder(group.checker(), size));
    }

    /** Returns the window that this call makes. */
    public WindowOrder window(int elementBytes) {
        if (window == null) {
            window = new WindowOrder(group, elementBytes);
        }
        return window;
    }

    boolean isFull() {
        return entered == clocks.length;
    }

    private Clock everyone() {
        Clock joined = everyone == null ? Clock.joinAll(clocks, 0, clocks.length) : everyone;
        everyone = isFull() ? joined : null;
        return joined;
    }

    private Clock below(int member) {
        for (; summed < member && clocks[summed - 1] != null && clocks[summed] != null; summed++) {
            clocks[summed] = Clock.joinAll(clocks, summed - 1, summed + 1);
        }
        return Clock.joinAll(clocks, Math.max(0, Math.min(summed, member) - 1), member);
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
