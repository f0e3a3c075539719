package io.rma4j.internal.window;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.direct.DirectRoute;
import io.rma4j.internal.window.direct.WindowMemory;
import io.rma4j.internal.window.epoch.LockQueue;
import io.rma4j.internal.window.epoch.MappedSynchroniser;
import io.rma4j.internal.window.epoch.MessageSynchroniser;
import io.rma4j.internal.window.origin.Origin;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.internal.window.target.Exposure;
import io.rma4j.internal.window.target.Target;
import io.rma4j.internal.window.wire.WindowHeader;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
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

    private final RankValues sizes;
    private final @Nullable LockQueue lockQueue;
    private @Nullable Origin origin;
    private boolean ended;

    WindowRoutes(Context context, WindowMemory memory, Element element, RankValues sizes, Exposure exposure) {
        super(context, element, memory.isAllDataMapped());
        this.memory = memory;
        this.sizes = sizes;
        this.exposure = exposure;
        WindowHeader own = Objects.requireNonNull(memory.header(context.rank()));
        this.stripes = own.stripes;
        // A rank that is alone on its host would keep a long table for one entry.
        this.direct = new DirectRoute
                [context.observer() == null && (memory.localRanks() > 1 || context.size() == 1) ? context.size() : 0];
        context.closing().whenReleased(memory);
        this.target = allMapped ? null : new Target(this, exposure, stripes);
        this.lockQueue = memory.localRanks() == context.size() ? null : new LockQueue(context, own.lock);
        context.whenEnded(this);
        for (MessageType type : List.of(
                MessageType.SCALAR_REPLY,
                MessageType.BULK_REPLY,
                MessageType.FLUSHED,
                MessageType.REFUSED,
                MessageType.LOCK,
                MessageType.GRANTED,
                MessageType.UNLOCK,
                MessageType.POST,
                MessageType.COMPLETE)) {
            context.on(type, this);
        }
    }

    @Override
    public long bytesAt(int rank) {
        return sizes.at(rank);
    }

    @Override
    protected Route create(int rank) {
        MemorySegment data = memory.data(rank);
        WindowHeader header = memory.header(rank);
        if (data == null || header == null) {
            origin = origin != null ? origin : new Origin(this);
            Synchroniser records = MessageSynchroniser.to(rank, Objects.requireNonNull(target), lockQueue);
            return origin.routeTo(rank, header == null ? records : synchroniser(rank, header, records));
        }
        DirectRoute route = new DirectRoute(this, rank, synchroniser(rank, header, null), data, header.stripes);
        if (rank < direct.length && !ended) {
            direct[rank] = route;
        }
        return route;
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

    private Synchroniser synchroniser(int rank, WindowHeader header, @Nullable Synchroniser records) {
        int own = context.rank();
        return new MappedSynchroniser(
                header.lock,
                memory.counters(own, rank),
                memory.counters(rank, own),
                records,
                rank == own ? lockQueue : null);
    }
}
