package io.rma4j.internal.sim.race;

import io.rma4j.Communicator;
import io.rma4j.Status;
import io.rma4j.internal.sim.race.ClockQueues.Address;
import io.rma4j.internal.topology.Group;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The order that one communicator's messages and collectives create. A member is a rank as that group numbers it. */
public final class GroupOrder {
    private final RaceChecker checker;
    private final Group members;
    private final CollectiveRound.Series collectives;
    private final ClockQueues messages = new ClockQueues();
    private final Map<Integer, Set<Receive>> receives = new HashMap<>();
    private @Nullable WindowOrder window;

    public GroupOrder(RaceChecker checker, Group members) {
        this.checker = checker;
        this.members = members;
        collectives = new CollectiveRound.Series(this);
    }

    /** Returns what the members share if the context is a window. */
    public WindowOrder window(int elementBytes) {
        if (window == null) {
            window = new WindowOrder(this, elementBytes);
        }
        return window;
    }

    public CollectiveRound enterCollective(int member) {
        return collectives.enter(member);
    }

    public void send(int member, int target, int tag) {
        messages.add(new Address(member, target, tag), clock(member));
    }

    public Receive startReceive(int member, int source, int tag) {
        Receive receive = new Receive(member, source, tag);
        unfinished(member).add(receive);
        return receive;
    }

    /** Lets a member learn from a message that it has seen but not received. */
    public void probed(int member, Status status) {
        learnFromMessage(member, status, null);
    }

    /**
     * Receives are matched in the order started, but may be awaited in any. So a message's clock lies behind those of
     * the earlier receives that could have matched, at the furthest. A sender's later clock includes its earlier ones.
     */
    private void learnFromMessage(int member, Status status, @Nullable Receive receive) {
        Address address = new Address(status.source(), member, status.tag());
        int others = messages.count(address) - 1;
        int skipped = 0;
        for (Receive earlier : unfinished(member)) {
            if (earlier.equals(receive) || skipped >= others) {
                break;
            }
            skipped += earlier.accepts(status) ? 1 : 0;
        }
        learn(member, messages.peek(address, skipped));
    }

    private Set<Receive> unfinished(int member) {
        return receives.computeIfAbsent(member, _ -> new LinkedHashSet<>());
    }

    RaceChecker checker() {
        return checker;
    }

    int size() {
        return members.size();
    }

    int worldRank(int member) {
        return members.member(member);
    }

    VectorClock clock(int member) {
        return checker.clock(members.member(member));
    }

    /** Lets a member learn all that the others know at this moment. */
    public void learnFromAll(int member) {
        VectorClock[] clocks = new VectorClock[size()];
        Arrays.setAll(clocks, this::clock);
        learn(member, VectorClock.joinAll(clocks, 0, clocks.length));
    }

    void advance(int member, VectorClock clock) {
        checker.advance(members.member(member), clock);
    }

    void learn(int member, VectorClock clock) {
        advance(member, clock(member).join(clock));
    }

    /** A receive whose end its rank has not seen yet. */
    public final class Receive {
        private final int member;
        private final int source;
        private final int tag;

        private Receive(int member, int source, int tag) {
            this.member = member;
            this.source = source;
            this.tag = tag;
        }

        /** Ends the receive, which has taken this message, or none. */
        public void finish(@Nullable Status status) {
            if (status != null) {
                learnFromMessage(member, status, this);
                messages.take(new Address(status.source(), member, status.tag()));
            }
            unfinished(member).remove(this);
        }

        private boolean accepts(Status status) {
            return (source == Communicator.ANY_SOURCE || source == status.source())
                    && (tag == Communicator.ANY_TAG || tag == status.tag());
        }
    }
}
