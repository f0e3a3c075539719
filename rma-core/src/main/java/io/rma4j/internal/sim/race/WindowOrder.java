package io.rma4j.internal.sim.race;

import io.rma4j.internal.sim.race.History.Conflict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the ranks of one window share: the histories of their memories, and the clocks that their epochs hand over. */
public final class WindowOrder {
    final GroupOrder group;
    final Meeting.Series fences;
    final Meeting.Series closings;
    final LockOrder locks = new LockOrder();
    final Letters notices = new Letters();

    private final Checker checker;
    private final int elementBytes;
    private final int number;
    private final Map<Integer, History> histories = new HashMap<>();
    private final List<Lane> lanes = new ArrayList<>();

    WindowOrder(GroupOrder group, int elementBytes) {
        this.group = group;
        this.elementBytes = elementBytes;
        fences = new Meeting.Series(group);
        closings = new Meeting.Series(group);
        checker = group.checker();
        number = checker.opened(this);
    }

    Lane newLane(int origin, int target) {
        Lane lane = new Lane(checker.newLane(), origin, target);
        lanes.add(lane);
        return lane;
    }

    /** Records an access, and throws if it races with an earlier one. */
    void add(Touch touch) {
        touch.footprint.forEach((from, to) -> {
            History history = histories.computeIfAbsent(touch.lane.target, _ -> new History());
            long before = history.entries();
            Conflict conflict = history.add(touch, from, to);
            checker.grew(history.entries() - before);
            if (conflict != null) {
                throw checker.race(describe(conflict, touch));
            }
        });
    }

    /** Lets a member that has read some bytes atomically learn what their writers knew. */
    void acquire(int member, int target, Footprint footprint) {
        History history = histories.get(target);
        if (history != null) {
            footprint.forEach((from, to) -> group.advance(member, history.acquire(group.clock(member), from, to)));
        }
    }

    void forget() {
        histories.values().forEach(history -> checker.shrank(history.entries()));
        histories.clear();
    }

    void closedByAll() {
        forget();
        lanes.forEach(checker::free);
        lanes.clear();
        checker.closed(this);
    }

    private String describe(Conflict conflict, Touch later) {
        return "nothing orders these two accesses to bytes " + range(conflict.from(), conflict.to()) + " of rank "
                + later.lane.target + " in window " + number + ":\n  " + describe(conflict.earlier()) + "\n  "
                + describe(later);
    }

    private String describe(Touch touch) {
        int origin = touch.lane.origin;
        int inWorld = group.worldRank(origin);
        long from = touch.footprint.lowest();
        long to = touch.footprint.highest();
        boolean whole = from % elementBytes == 0 && to % elementBytes == 0;
        return "rank " + origin + (inWorld == origin ? "" : " (" + inWorld + " in the world)") + ": "
                + touch.kind.phrase + " rank " + touch.lane.target + " covers "
                + (touch.footprint.isDense() ? "" : "parts of ")
                + (whole ? "elements " + range(from / elementBytes, to / elementBytes) : "bytes " + range(from, to))
                + ", at " + touch.site;
    }

    private static String range(long from, long to) {
        return "[" + from + ", " + to + ")";
    }
}
