package io.rma4j.internal.collective;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.topology.Group;
import io.rma4j.internal.topology.Hosts;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Turns each collective of a communicator into {@link Steps}. Where ranks share hosts, those in which many ranks want or
 * give the same data run in two levels, so that the data crosses the network once per host.
 */
final class Schedules {
    private final Steps steps;
    private final Group everyone;
    private final @Nullable HostLevels levels;
    private @Nullable SharedReduction shared;

    Schedules(Context context, Steps steps) {
        this.steps = steps;
        this.everyone = Group.all(context.rank(), context.size());
        Hosts hosts = context.engine().hosts();
        HostLevels byHost = hosts.count() > 1 && hosts.count() < hosts.ranks() ? new HostLevels(context) : null;
        this.levels = byHost != null && byHost.hasLevels() ? byHost : null;
    }

    /** Returns whether a call is an allReduce that is faster in shared memory, should the ranks have any. */
    boolean suitsSharing(Collective call) {
        return call.kind == CollectiveKind.ALL_REDUCE
                && call.reducer == null
                && call.size >= SharedReduction.LEAST_BYTES
                && everyone.size() <= SharedReduction.MOST_RANKS;
    }

    /** Runs such calls in this block from now on. All ranks begin that in the same collective. */
    void useForReductions(MemorySegment block) {
        shared = new SharedReduction(everyone, block);
    }

    /** Adds the steps of a collective. One whose arguments were refused has none. */
    void plan(Collective call) {
        if (!call.accepted) {
            return;
        }
        MemorySegment source = call.source;
        MemorySegment result = call.result;
        steps.element = call.element;
        steps.op = call.op;
        steps.reducer = call.reducer;
        steps.elementBytes = call.elementBytes;
        if (call.arrays != null) {
            call.arrays.plan(steps, everyone);
            return;
        }
        if (call.reducer != null && call.kind != CollectiveKind.ALL_REDUCE_LOCATED) {
            reduceInRankOrder(call);
            return;
        }
        if (shared != null && suitsSharing(call)) {
            shared.allReduce(steps, source, result);
            return;
        }
        switch (call.kind) {
            case BARRIER -> barrier();
            case BROADCAST -> broadcast(call.root, everyone.rank() == call.root ? source : result);
            case REDUCE -> reduce(call.root, source, result);
            case ALL_REDUCE, ALL_REDUCE_LOCATED -> allReduce(source, result);
            case SCAN -> Reductions.scan(steps, everyone, source, result);
            case EXCLUSIVE_SCAN -> Reductions.exclusiveScan(steps, everyone, source, result);
            case REDUCE_SCATTER -> Reductions.reduceScatter(steps, everyone, source, call.sent, result);
            case GATHER -> Movement.gather(steps, everyone, call.root, source, result, call.received);
            case SCATTER -> {
                if (everyone.rank() == call.root) {
                    Movement.scatterFromRoot(steps, everyone, source, call.sent, result);
                } else {
                    steps.receive(call.root, result, call.isCut ? call : null);
                }
            }
            case ALL_GATHER -> allGather(source, result, call.received);
            case ALL_TO_ALL -> allToAll(source, call.sent, result, call.received);
            default -> throw new AssertionError(call.kind + " has no schedule of its own");
        }
    }

    void barrier() {
        if (levels == null) {
            Movement.barrier(steps, everyone);
        } else {
            allReduce(Steps.NOTHING, Steps.NOTHING);
        }
    }

    void broadcast(int root, MemorySegment data) {
        if (levels == null) {
            Movement.broadcast(steps, everyone, root, data);
            return;
        }
        int rootHere = levels.local().rankOf(root);
        if (rootHere >= 0) {
            Movement.broadcast(steps, levels.local(), rootHere, data);
        }
        if (levels.isLeader()) {
            Movement.broadcast(steps, levels.leaders(), levels.hostOf(root), data);
        }
        if (rootHere < 0) {
            Movement.broadcast(steps, levels.local(), 0, data);
        }
    }

    void allReduce(MemorySegment source, MemorySegment result) {
        if (levels == null) {
            Reductions.allReduce(steps, everyone, source, result);
            return;
        }
        Reductions.reduce(steps, levels.local(), 0, source, result);
        if (levels.isLeader()) {
            Reductions.allReduce(steps, levels.leaders(), result, result);
        }
        Movement.broadcast(steps, levels.local(), 0, result);
    }

    private void reduce(int root, MemorySegment source, MemorySegment result) {
        MemorySegment partial = everyone.rank() == root ? result : steps.work.take(source.byteSize());
        if (levels == null) {
            Reductions.reduce(steps, everyone, root, source, partial);
            return;
        }
        Reductions.reduce(steps, levels.local(), 0, source, partial);
        if (levels.isLeader()) {
            Reductions.reduce(steps, levels.leaders(), levels.hostOf(root), partial, partial);
        }
        int rootHere = levels.local().rankOf(root);
        if (rootHere > 0 && levels.isLeader()) {
            steps.send(root, partial);
        } else if (rootHere > 0 && everyone.rank() == root) {
            steps.receive(levels.local().member(0), result);
        }
    }

    /**
     * A user's reducer need not commute, so its schedules neither group ranks by host nor start from another root than 0.
     * It sees only working memory, which is aligned whatever the caller's buffers are.
     */
    private void reduceInRankOrder(Collective call) {
        MemorySegment work = steps.work.take(call.source.byteSize());
        steps.copy(call.source, work);
        if (call.kind == CollectiveKind.ALL_REDUCE) {
            Reductions.allReduce(steps, everyone, work, work);
        } else if (call.kind == CollectiveKind.SCAN) {
            Reductions.scan(steps, everyone, work, work);
        } else {
            Reductions.reduce(steps, everyone, 0, work, work);
            if (call.root != 0 && everyone.rank() == 0) {
                steps.send(call.root, work);
            } else if (call.root != 0 && everyone.rank() == call.root) {
                steps.receive(0, work);
            }
        }
        // No rank returns before every reducer has, so that all hear of one that throws.
        Movement.barrier(steps, everyone);
        steps.copy(work.asSlice(0, call.result.byteSize()), call.result);
    }

    private void allToAll(MemorySegment source, Parts sent, MemorySegment result, Parts received) {
        MemorySegment from =
                source.asOverlappingSlice(result).isPresent() ? steps.work.take(source.byteSize()) : source;
        steps.copy(source, from);
        MemorySegment[] parts = sent.slices(from);
        MemorySegment[] places = received.slices(result);
        Movement.allToAll(steps, everyone, parts, places, null);
        steps.copy(parts[everyone.rank()], places[everyone.rank()]);
    }

    private void allGather(MemorySegment mine, MemorySegment all, Parts parts) {
        if (levels == null) {
            steps.copy(mine, parts.slice(all, everyone.rank()));
            Movement.allGather(steps, everyone, all, parts);
            return;
        }
        if (levels.isLeader()) {
            allGatherAsLeader(levels, mine, all, parts);
        } else {
            steps.send(levels.local().member(0), mine);
        }
        Movement.broadcast(steps, levels.local(), 0, all);
    }

    /** The leaders gather a copy in which each host's parts lie together, and then put the parts in rank order. */
    private void allGatherAsLeader(HostLevels byHost, MemorySegment mine, MemorySegment all, Parts parts) {
        long[] hostSizes = new long[byHost.leaders().size()];
        long[] offsets = new long[everyone.size()];
        for (int rank = 0; rank < offsets.length; rank++) {
            offsets[rank] = hostSizes[byHost.hostOf(rank)];
            hostSizes[byHost.hostOf(rank)] += parts.size(rank);
        }
        Parts hosts = Parts.of(everyone.rank(), hostSizes.length, hostSizes);
        MemorySegment packed = steps.work.take(all.byteSize());
        MemorySegment here = hosts.slice(packed, byHost.leaders().rank());
        steps.copy(mine, here);
        for (int i = 1; i < byHost.local().size(); i++) {
            int rank = byHost.local().member(i);
            steps.receive(rank, here.asSlice(offsets[rank], parts.size(rank)));
        }
        Movement.allGather(steps, byHost.leaders(), packed, hosts);
        for (int rank = 0; rank < offsets.length; rank++) {
            long at = hosts.start(byHost.hostOf(rank)) + offsets[rank];
            steps.copy(packed.asSlice(at, parts.size(rank)), parts.slice(all, rank));
        }
    }
}
