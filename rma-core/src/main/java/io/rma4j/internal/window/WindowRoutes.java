package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.topology.RankValues;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.direct.DirectRoute;
import io.rma4j.internal.window.direct.WindowMemory;
import io.rma4j.internal.window.epoch.LockQueue;
import io.rma4j.internal.window.epoch.MappedSynchroniser;
import io.rma4j.internal.window.epoch.MessageSynchroniser;
import io.rma4j.internal.window.origin.Origin;
import io.rma4j.internal.window.origin.RdmaKeys;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.internal.window.route.Transfer;
import io.rma4j.internal.window.target.Exposure;
import io.rma4j.internal.window.target.Exposure.Region;
import io.rma4j.internal.window.target.Target;
import io.rma4j.internal.window.wire.WindowHeader;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Chooses the route and the synchroniser for each rank, and sets up the handlers that the other ranks' choices need. */
final class WindowRoutes extends Routes implements Runnable {
    /** The direct routes by rank, for the shortest paths. It may be short, and it empties when the window or job ends. */
    final @Nullable DirectRoute[] direct;

    final WindowMemory memory;
    final Exposure exposure;
    final Stripes stripes;

    /** Null if no rank sends this one records. */
    final @Nullable Target target;

    /** Null unless the transport has RDMA. It is set before any route is made. */
    @Nullable
    RdmaKeys rdma;

    private final RankValues sizes;
    private final WindowHeader ownHeader;
    private final @Nullable LockQueue lockQueue;
    private @Nullable Origin origin;
    private boolean ended;

    WindowRoutes(Context context, WindowMemory memory, Element element, RankValues sizes, Exposure exposure) {
        super(context, element, memory.isAllDataMapped());
        this.memory = memory;
        this.sizes = sizes;
        this.exposure = exposure;
        this.ownHeader = Objects.requireNonNull(memory.header(context.rank()));
        this.stripes = ownHeader.stripes;
        // A rank that is alone on its host would keep a long table for one entry.
        this.direct = new DirectRoute
                [context.observer() == null && (memory.localRanks() > 1 || context.size() == 1) ? context.size() : 0];
        context.closing().whenReleased(memory);
        this.target = allMapped ? null : new Target(this, exposure, stripes);
        this.lockQueue = memory.localRanks() == context.size() ? null : new LockQueue(context, ownHeader.lock);
        context.whenEnded(this);
        context.on(
                this,
                MessageType.SCALAR_REPLY,
                MessageType.BULK_REPLY,
                MessageType.FLUSHED,
                MessageType.REFUSED,
                MessageType.LOCK,
                MessageType.LOCK_ANSWER,
                MessageType.LOCK_WITHDRAW,
                MessageType.UNLOCK,
                MessageType.POST,
                MessageType.COMPLETE);
    }

    @Override
    public long bytesAt(int rank) {
        return sizes.applyAsLong(rank);
    }

    @Override
    protected Route create(int rank) {
        MemorySegment data = memory.data(rank);
        WindowHeader header = memory.header(rank);
        if (data == null || header == null) {
            origin = origin != null ? origin : new Origin(this);
            Synchroniser records = MessageSynchroniser.to(rank, Objects.requireNonNull(target), lockQueue);
            Synchroniser chosen = header == null ? records : synchroniser(rank, header, records);
            return rdma == null ? origin.routeTo(rank, chosen) : rdma.routeTo(origin, rank, chosen);
        }
        DirectRoute route = new DirectRoute(this, rank, synchroniser(rank, header, null), data, header.stripes);
        if (rank < direct.length && !ended) {
            direct[rank] = route;
        }
        return route;
    }

    /** Gives a checked transfer to its route, as {@link Route#transfer} describes. */
    @Nullable
    Request transfer(Route route, Transfer transfer) {
        if (!overlapsTarget(route, transfer)) {
            return route.transfer(transfer);
        }
        route.applyDeferred();
        return SelfOverlap.perform(transfer, route, context.engine());
    }

    void putSignal(Route route, Transfer put, long signalOffset, long signal, Op op) {
        if (overlapsTarget(route, put)) {
            route.applyDeferred();
            SelfOverlap.copyInputs(put, context.engine().kernels(), Arena.ofAuto());
        }
        route.putSignal(put, signalOffset, signal, op);
    }

    @Override
    public void close() {
        run();
        super.close();
    }

    /** Empties the table of direct routes, so that every operation makes the checks that show why. */
    @Override
    public synchronized void run() {
        ended = true;
        Arrays.fill(direct, null);
    }

    private boolean overlapsTarget(Route route, Transfer transfer) {
        MemorySegment mapped = route.mapped();
        return mapped != null
                ? SelfOverlap.isIn(transfer, mapped, 0)
                : route.rank == context.rank() && overlapsAttached(transfer);
    }

    private boolean overlapsAttached(Transfer transfer) {
        if (transfer.indices != null) {
            // The elements may lie in any number of segments, and a copy costs less than finding them all.
            return true;
        }
        long first = transfer.offset + (transfer.targetType == null ? 0 : transfer.targetType.lowest());
        Engine engine = context.engine();
        engine.lock();
        try {
            Region region = exposure.find(first, first);
            return region != null && SelfOverlap.isIn(transfer, region.memory, region.start);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    private Synchroniser synchroniser(int rank, WindowHeader header, @Nullable Synchroniser records) {
        int own = context.rank();
        WindowHeader lower = rank < own ? header : ownHeader;
        int higher = memory.localRankOf(Math.max(own, rank));
        return new MappedSynchroniser(
                header.lock,
                memory.localRankOf(own),
                lower.countersWith(higher, own <= rank),
                lower.countersWith(higher, rank <= own),
                records,
                rank == own ? lockQueue : null);
    }
}
