package io.rma4j.internal.window.target;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Handler;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Stripes;
import io.rma4j.internal.topology.RankTable;
import io.rma4j.internal.window.route.Routes;
import io.rma4j.internal.window.wire.BulkRecord;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * This rank as the target of records: it hands each to its handler, counts finished writes, and tells an origin of their
 * fate. It needs the progress lock.
 */
public final class Target implements Handler {
    public final Context context;
    final Exposure exposure;
    final Stripes stripes;
    final ScalarHandler scalars;

    private final Routes routes;

    private final RankTable<OriginState> origins;

    private @Nullable BulkHandler bulk;
    private long handled;

    public Target(Routes routes, Exposure exposure, Stripes stripes) {
        this.context = routes.context;
        this.routes = routes;
        this.origins = new RankTable<>(context.size());
        this.exposure = exposure;
        this.stripes = stripes;
        this.scalars = new ScalarHandler(this);
        context.on(
                scalars,
                MessageType.PUT_SCALAR,
                MessageType.ACCUMULATE_SCALAR,
                MessageType.SIGNAL,
                MessageType.FETCH_SCALAR);
        context.on(this, MessageType.BULK, MessageType.TYPE, MessageType.FLUSH);
    }

    /** Returns the number of writes finished, from all origins. */
    public long handled() {
        return handled;
    }

    /** Returns the number of writes finished that came from a record's sender. */
    public long handledFrom(Message message) {
        return originOf(message).handled;
    }

    @Override
    public boolean handle(Message message) {
        OriginState origin = originOf(message);
        if (message.type() == MessageType.BULK) {
            return bulk().handle(origin, message);
        }
        if (message.type() == MessageType.TYPE) {
            origin.types().onPiece(message);
        } else {
            onFlush(origin, message.word(0));
        }
        return true;
    }

    @Override
    public @Nullable MemorySegment placeOf(Message message) {
        return message.type() == MessageType.BULK ? bulk().placeOf(message) : null;
    }

    OriginState originOf(Message message) {
        OriginState origin = origins.get(message.source());
        return origin != null ? origin : addOrigin(message.source());
    }

    /** Counts writes whose last byte has landed, or would have. */
    void finishWrites(OriginState origin, int count) {
        origin.handled += count;
        handled += count;
    }

    void refuseWrite(OriginState origin, long offset, long size) {
        if (origin.refusedSize == 0) {
            origin.refusedOffset = offset;
            origin.refusedSize = size;
        }
    }

    void refuseFetch(OriginState origin, int slot, long offset, long bytes) {
        context.reply(origin.rank, MessageType.REFUSED, slot, offset, bytes);
    }

    private void onFlush(OriginState origin, long count) {
        Message.require(count == origin.handled, "a flush counts other writes than have arrived");
        if (origin.refusedSize != 0) {
            context.reply(origin.rank, MessageType.REFUSED, BulkRecord.WRITE, origin.refusedOffset, origin.refusedSize);
            origin.refusedSize = 0;
        }
        context.reply(origin.rank, MessageType.FLUSHED, count, 0, 0);
    }

    private OriginState addOrigin(int rank) {
        Message.require(routes.to(rank).mapped() == null, "it sends an operation to memory that it has mapped");
        OriginState origin = new OriginState(rank);
        origins.set(rank, origin);
        return origin;
    }

    private BulkHandler bulk() {
        bulk = bulk != null ? bulk : new BulkHandler(this);
        return bulk;
    }
}
