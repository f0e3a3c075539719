package io.rma4j.internal.sim.race;

import io.rma4j.internal.observer.Footprint;
import io.rma4j.internal.sim.race.AccessHistory.Conflict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the ranks of one window share: the histories of their memories, and the clocks that their epochs hand over. */
public final class WindowOrder {
    final GroupOrder group;
    final int elementBytes;
    final int number;
    final CollectiveRound.Series fences;
    final CollectiveRound.Series closings;
    final LockOrder locks = new LockOrder();
    final ClockQueues notices = new ClockQueues();

    private final RaceChecker checker;
    private final Map<Integer, AccessHistory> histories = new HashMap<>();
    private final List<AccessStream> streams = new ArrayList<>();

    WindowOrder(GroupOrder group, int elementBytes) {
        this.group = group;
        this.elementBytes = elementBytes;
        fences = new CollectiveRound.Series(group);
        closings = new CollectiveRound.Series(group);
        checker = group.checker();
        number = checker.opened(this);
    }

    AccessStream newStream(int origin, int target) {
        AccessStream stream = new AccessStream(checker.newStream(), origin, target);
        streams.add(stream);
        return stream;
    }

    /** Records an access, and throws if it races with an earlier one. */
    void add(MemoryAccess access) {
        access.footprint.forEach((from, to) -> {
            AccessHistory history = histories.computeIfAbsent(access.stream.target, _ -> new AccessHistory());
            long before = history.entries();
            Conflict conflict = history.add(access, from, to);
            checker.grew(history.entries() - before);
            if (conflict != null) {
                throw checker.race(RaceReport.describe(this, conflict, access));
            }
        });
    }

    /** Lets a member that has read some bytes atomically learn what their writers knew. */
    void acquire(int member, int target, Footprint footprint) {
        AccessHistory history = histories.get(target);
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
        streams.forEach(checker::free);
        streams.clear();
        checker.closed(this);
    }
}
