package io.rma4j.internal.sim;

import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.sim.memory.AccessListener;
import io.rma4j.internal.sim.memory.AddressRange;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.race.CallStart;
import io.rma4j.internal.sim.schedule.HaltError;
import io.rma4j.internal.sim.schedule.Scheduler;
import io.rma4j.internal.sim.schedule.SimThread;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes the loads and stores that the agent reports on a run's threads, and checks those that matter. */
final class AgentListener implements AccessListener {
    /** How many of its accesses a thread lets the others overtake between two calls, where ranks have threads. */
    private static final int MOST_YIELDS = 8;

    private final Cluster cluster;
    private final Scheduler scheduler;

    AgentListener(Cluster cluster) {
        this.cluster = cluster;
        scheduler = cluster.scheduler;
    }

    @Override
    public boolean ownsCurrentThread() {
        SimThread thread = scheduler.current();
        return thread != null && thread.rank != SimThread.NO_RANK && !scheduler.hasEnded();
    }

    @Override
    public void access(Mode mode, AddressRange range, String line) {
        SimThread thread = Objects.requireNonNull(scheduler.current());
        SimRank rank = cluster.rank(thread.rank);
        if (thread.call != null) {
            // It is a handler or a predicate, which runs within a call.
            check(rank, mode, range, line, null);
            rank.windowAccesses.recordRuns();
            return;
        }
        if (scheduler.claim(thread)) {
            try {
                if (!scheduler.hasChildren() || !yields(thread, rank, range)) {
                    check(rank, mode, range, line, null);
                    return;
                }
            } finally {
                scheduler.leave(thread);
            }
        }
        accessInTurn(rank, mode, range, line);
    }

    private static boolean yields(SimThread thread, SimRank rank, AddressRange range) {
        boolean watched = rank.windowAccesses.watches(range) || rank.borrowed.watches(range);
        return watched && thread.yields++ < MOST_YIELDS;
    }

    /** Makes the access as if it were a call: the thread waits for the turn, and the seed may delay it. */
    private void accessInTurn(SimRank rank, Mode mode, AddressRange range, String line) {
        if (scheduler.enter() == null) {
            return;
        }
        try (SimCall call = new SimCall(rank, CallType.POLL, "load or store", Observer.EVERYONE)) {
            call.siteIs(CallSite.named(line));
            call.begin();
            rank.sleepUntil(rank.nanoTime() + SimCall.CALL_NANOS + cluster.jitter.stall(rank.number));
            check(rank, mode, range, line, call.known());
        } catch (HaltError _) {
            // The rank's next call unwinds it.
            return;
        }
        SimThread thread = Objects.requireNonNull(scheduler.current());
        if (mode == Mode.STORE && scheduler.claim(thread)) {
            rank.windowAccesses.expectStore(range);
            scheduler.leave(thread);
        }
    }

    private void check(SimRank rank, Mode mode, AddressRange range, String line, @Nullable CallStart start) {
        if (cluster.scenario.checksRaces() && !rank.isHalted()) {
            if (mode != Mode.ATOMIC) {
                rank.borrowed.checkAccess(range, mode == Mode.STORE, line, start);
            }
            rank.windowAccesses.access(mode, range, line, start);
        }
    }
}
