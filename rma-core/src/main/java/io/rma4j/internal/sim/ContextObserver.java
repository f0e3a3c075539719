package io.rma4j.internal.sim;

import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.sim.race.WindowMember;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Watches one rank's calls on one communicator, window or mailbox. */
final class ContextObserver implements Observer {
    final SimRank rank;
    final GroupOrder group;

    /** The rank as the context's group numbers it. */
    final int member;

    final PendingRequests requests = new PendingRequests();

    /** How many threads are in a collective call that has taken effect. */
    int openCollectives;

    /** The ranks whose memory is watched. Threads read it without the turn. */
    private final Set<Integer> revealed = ConcurrentHashMap.newKeySet(0);

    private @Nullable WindowMember window;

    ContextObserver(SimRank rank, GroupOrder group, int member) {
        this.rank = rank;
        this.group = group;
        this.member = member;
    }

    @Override
    public ObservedCall begin(CallType type, String name, int peer) {
        if (!SimCall.takeTurn(rank, type)) {
            return ObservedCall.NONE;
        }
        ContextCall call = new ContextCall(this, type, name, peer);
        call.admit();
        call.prepare();
        return call;
    }

    @Override
    public void isWindowOf(int elementBytes) {
        window = new WindowMember(group.window(elementBytes), member);
    }

    @Override
    public void reveals(int target, long offset, MemorySegment memory) {
        boolean attached = offset > 0;
        if (memory.byteSize() == 0
                || (!attached && revealed.contains(target))
                || !SimCall.takeTurn(rank, CallType.POLL)) {
            return;
        }
        try (SimCall call = new SimCall(rank, CallType.POLL, "local", EVERYONE)) {
            call.begin();
            if (revealed.add(target) || attached) {
                rank.windowAccesses.add(window(), target, offset, memory);
            }
        }
    }

    /** Returns whether the program can load from this rank's own part of the window. */
    boolean isOwnMemoryRevealed() {
        return revealed.contains(member);
    }

    boolean isWindow() {
        return window != null;
    }

    WindowMember window() {
        return Objects.requireNonNull(window, "an epoch call on something that is not a window");
    }
}
