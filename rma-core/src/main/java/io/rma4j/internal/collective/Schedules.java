package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.topology.Group;
import io.rma4j.internal.type.Element;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The collectives in which many ranks want or give the same data. Where ranks share hosts these run in two levels, so
 * that the data crosses the network once per host.
 */
final class Schedules {
    private final Context context;
    private final StepExecutor executor;
    private final Movement movement;
    private final Reductions reductions;
    private final WorkBuffer work;
    private final Group everyone;
    private final @Nullable HostLevels levels;

    /** Room for one element, by its {@link Element#shift}. */
    private final MemorySegment[] scalars = new MemorySegment[4];

    Schedules(Context context, StepExecutor executor, Movement movement, Reductions reductions, WorkBuffer work) {
        this.context = context;
        this.executor = executor;
        this.movement = movement;
        this.reductions = reductions;
        this.work = work;
        MemorySegment scalar = Arena.ofAuto().allocate(Long.BYTES, Long.BYTES);
        Arrays.setAll(scalars, shift -> scalar.asSlice(0, 1L << shift));
        this.everyone = Group.all(context.rank(), context.size());
        HostLevels topology = HostLevels.mayHaveLevels(context.engine().hosts()) ? new HostLevels(context) : null;
        this.levels = topology != null && topology.hasLevels() ? topology : null;
    }

    Group everyone() {
        return everyone;
    }

    void barrier() {
        if (levels == null) {
            movement.barrier(everyone);
        } else {
            allReduce(Element.BYTE, Op.OR, Buffer.NONE.memory(), Buffer.NONE.memory());
        }
    }

    void broadcast(int root, MemorySegment data) {
        if (levels == null) {
            movement.broadcast(everyone, root, data);
            return;
        }
        int rootHere = levels.local().rankOf(root);
        if (rootHere >= 0) {
            movement.broadcast(levels.local(), rootHere, data);
        }
        if (levels.isLeader()) {
            movement.broadcast(levels.leaders(), levels.hostOf(root), data);
        }
        if (rootHere < 0) {
            movement.broadcast(levels.local(), 0, data);
        }
    }

    void reduce(int root, Element element, Op op, MemorySegment source, MemorySegment result) {
        MemorySegment partial = context.rank() == root ? result : work.slice(source.byteSize());
        if (levels == null) {
            reductions.reduce(everyone, root, element, op, source, partial);
            return;
        }
        reductions.reduce(levels.local(), 0, element, op, source, partial);
        if (levels.isLeader()) {
            reductions.reduce(levels.leaders(), levels.hostOf(root), element, op, partial, partial);
        }
        int rootHere = levels.local().rankOf(root);
        if (rootHere > 0 && levels.isLeader()) {
            executor.send(root, partial).exchange();
        } else if (rootHere > 0 && context.rank() == root) {
            executor.receive(levels.local().member(0), result).exchange();
        }
    }

    void allReduce(Element element, Op op, MemorySegment source, MemorySegment result) {
        if (levels == null) {
            reductions.allReduce(everyone, element, op, source, result);
            return;
        }
        reductions.reduce(levels.local(), 0, element, op, source, result);
        if (levels.isLeader()) {
            reductions.allReduce(levels.leaders(), element, op, result, result);
        }
        movement.broadcast(levels.local(), 0, result);
    }

    /** Combines one element from each rank, without allocating. */
    long allReduceOne(Element element, long bits, Op op) {
        MemorySegment value = scalars[element.shift()];
        Scalars.store(element, value, 0, bits);
        allReduce(element, op, value, value);
        return Scalars.load(element, value, 0);
    }

    void allGather(MemorySegment mine, MemorySegment all, Parts parts) {
        parts.slice(all, context.rank()).copyFrom(mine);
        if (levels == null) {
            movement.allGather(everyone, all, parts);
            return;
        }
        if (levels.isLeader()) {
            allGatherAsLeader(levels, all, parts);
        } else {
            executor.send(levels.local().member(0), parts.slice(all, context.rank()))
                    .exchange();
        }
        movement.broadcast(levels.local(), 0, all);
    }

    private void allGatherAsLeader(HostLevels topology, MemorySegment all, Parts parts) {
        Group leaders = topology.leaders();
        long[] sizes = new long[leaders.size()];
        for (int rank = 0; rank < context.size(); rank++) {
            sizes[topology.hostOf(rank)] += parts.size(rank);
        }
        Parts byHost = Parts.of(context.rank(), leaders.size(), sizes);
        MemorySegment packed = work.slice(all.byteSize());
        long at = byHost.start(leaders.rank());
        MemorySegment.copy(all, parts.start(context.rank()), packed, at, parts.size(context.rank()));
        for (int i = 1; i < topology.local().size(); i++) {
            int rank = topology.local().member(i);
            at += parts.size(topology.local().member(i - 1));
            executor.receive(rank, packed.asSlice(at, parts.size(rank))).exchange();
        }
        movement.allGather(leaders, packed, byHost);
        long[] unpacked = new long[leaders.size()];
        for (int rank = 0; rank < context.size(); rank++) {
            int host = topology.hostOf(rank);
            MemorySegment.copy(packed, byHost.start(host) + unpacked[host], all, parts.start(rank), parts.size(rank));
            unpacked[host] += parts.size(rank);
        }
    }
}
