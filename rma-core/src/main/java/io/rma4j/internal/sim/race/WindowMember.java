package io.rma4j.internal.sim.race;

import io.rma4j.internal.observer.AccessType;
import io.rma4j.internal.observer.Footprint;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.sim.race.ClockQueues.Address;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part in a window: what each of its operations and epoch calls completes, publishes and learns.
 *
 * <p>Whatever publishes is called before another rank can see the call's effect, and whatever learns after the call has
 * returned. So a rank may learn of an atomic that was issued but not yet applied. That can hide a race from one schedule,
 * but never invents one.
 */
public final class WindowMember {
    private static final int POSTED = 0;
    private static final int COMPLETED = 1;

    private final WindowOrder window;
    private final GroupOrder group;
    private final int member;
    private final Map<Integer, AccessStream> streams = new HashMap<>();
    private final Map<Integer, AccessStream> localStreams = new HashMap<>();
    private final Map<Integer, AccessStream> unflushed = new LinkedHashMap<>();

    /** For each target that this rank has locked, or {@link Observer#EVERYONE} after lockAll, whether exclusively. */
    private final Map<Integer, Boolean> locked = new LinkedHashMap<>();

    private int[] origins = {};
    private int[] targets = {};
    private @Nullable CollectiveRound closing;

    public WindowMember(WindowOrder window, int member) {
        this.window = window;
        this.member = member;
        group = window.group;
    }

    public int member() {
        return member;
    }

    /** Records an operation, and throws if it races with an earlier one. */
    public MemoryAccess access(AccessType kind, int target, Footprint footprint, CallSite site, CallStart start) {
        AccessStream stream = streams.computeIfAbsent(target, _ -> window.newStream(member, target));
        unflushed.put(target, stream);
        MemoryAccess access = new MemoryAccess(
                stream, kind, footprint, null, site, group.checker().nextOperation(), start);
        // A putSignal makes two accesses, which keep their order.
        start.operations = access.number;
        if (kind.writes) {
            stream.lastWrite = access.number;
        } else {
            stream.lastRead = access.number;
        }
        window.add(access);
        return access;
    }

    /**
     * Records a load or a store, which is complete at once, and throws if it races with an earlier access.
     *
     * @param changed the bytes of the footprint that were stored, or null for all
     * @param call the call that it is part of, or null if it follows all that the rank has done
     */
    public void accessLocally(
            AccessType kind,
            int target,
            Footprint footprint,
            @Nullable BitSet changed,
            CallSite site,
            @Nullable CallStart call) {
        RaceChecker checker = group.checker();
        AccessStream stream = localStreams.computeIfAbsent(target, _ -> window.newStream(member, target));
        CallStart start = call != null ? call : checker.start(group.worldRank(member));
        MemoryAccess access = new MemoryAccess(stream, kind, footprint, changed, site, checker.nextOperation(), start);
        group.advance(member, clock().raise(stream.key(kind.writes), access.number));
        if (call != null) {
            call.clock = access.seen();
        }
        window.add(access);
    }

    /** Notes that the simulator holds back a write, so that nobody can have seen it or the later ones to its target. */
    public void hold(MemoryAccess write) {
        write.stream.firstHeld = Math.min(write.stream.firstHeld, write.number);
    }

    /** Notes that the writes to a target are no longer held back. */
    public void release(int target) {
        AccessStream stream = streams.get(target);
        if (stream != null) {
            stream.firstHeld = Long.MAX_VALUE;
        }
    }

    /** Notes a step whose order the checker cannot follow, and so takes to come after all that the ranks have done. */
    public void learnFromAll() {
        group.learnFromAll(member);
    }

    /** Notes that an operation is done with its buffers, which completes it if it brings a result. */
    public void done(MemoryAccess access) {
        if (!access.kind.fetches || access.footprint.size() == 0) {
            return;
        }
        AccessStream stream = access.stream;
        group.advance(
                member,
                clock().raise(stream.key(access.kind.writes), access.number)
                        .raise(stream.key(true), access.ownWriteSeen));
        if (access.kind.atomic) {
            window.acquire(member, stream.target, access.footprint);
        }
    }

    /** Notes that this rank has waited for a value in a target's memory, and so follows whoever wrote it. */
    public void observed(int target, Footprint footprint) {
        window.acquire(member, target, footprint);
    }

    /** Notes a flush of one target, or of {@link Observer#EVERYONE}. */
    public void flush(int target) {
        if (target == Observer.EVERYONE) {
            List.copyOf(unflushed.keySet()).forEach(this::flush);
        }
        AccessStream stream = unflushed.remove(target);
        if (stream != null) {
            group.advance(member, stream.completeAll(clock()));
        }
    }

    public CollectiveRound enterFence() {
        unflushed.clear();
        CollectiveRound round = window.fences.enter(member);
        if (round.isFull()) {
            // No rank has left yet, and the fence orders every access so far before all that follow.
            window.forget();
        }
        return round;
    }

    public void locked(int target, boolean exclusively) {
        locked.put(target, exclusively);
        group.learn(member, window.locks.acquire(target, exclusively));
    }

    public void unlock(int target) {
        flush(target);
        window.locks.release(target, Boolean.TRUE.equals(locked.remove(target)), clock());
    }

    public void post(int[] ranks) {
        origins = ranks;
        for (int origin : origins) {
            window.notices.add(new Address(member, origin, POSTED), clock());
        }
    }

    public void started(int[] ranks) {
        targets = ranks;
        learnNotices(targets, POSTED);
    }

    /** The origin learns that its reads are complete, but only each target learns that of the writes. */
    public void complete() {
        unflushed.values().forEach(stream -> group.advance(member, stream.completeReads(clock())));
        for (int target : targets) {
            AccessStream stream = unflushed.remove(target);
            window.notices.add(
                    new Address(member, target, COMPLETED), stream == null ? clock() : stream.completeAll(clock()));
        }
        targets = new int[0];
    }

    public void awaited() {
        learnNotices(origins, COMPLETED);
        origins = new int[0];
    }

    /** Completes this rank's operations and drops its locks, unless it has closed already. */
    public CollectiveRound close() {
        if (closing == null) {
            flush(Observer.EVERYONE);
            complete();
            List.copyOf(locked.keySet()).forEach(this::unlock);
            closing = window.closings.enter(member);
            if (closing.isFull()) {
                window.closedByAll();
            }
        }
        return closing;
    }

    private void learnNotices(int[] senders, int notice) {
        for (int sender : senders) {
            group.learn(member, window.notices.take(new Address(sender, member, notice)));
        }
    }

    private VectorClock clock() {
        return group.clock(member);
    }
}
