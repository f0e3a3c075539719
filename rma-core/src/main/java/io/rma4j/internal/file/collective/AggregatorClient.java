package io.rma4j.internal.file.collective;

import io.rma4j.Window;
import io.rma4j.internal.file.request.ClientRequests;
import io.rma4j.internal.file.request.Direction;
import io.rma4j.internal.file.request.FileAccess;
import io.rma4j.internal.file.request.Pieces;
import io.rma4j.internal.file.request.Realms;
import io.rma4j.internal.file.request.UserBuffer;
import io.rma4j.internal.file.storage.IoBuffer;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A rank's work for its own data in one call: moving it to or from the aggregators' windows. */
public final class AggregatorClient implements AutoCloseable {
    private final Window window;
    private final Direction direction;
    private final MemorySegment memory;
    private final List<Integer> aggregators;
    private final List<ClientRequests> requests;
    private final Pieces batch = new Pieces();
    private final IoBuffer packBuffer = new IoBuffer();
    private boolean unflushed;

    public AggregatorClient(
            Window window,
            Direction direction,
            FileAccess access,
            UserBuffer memory,
            Realms realms,
            List<Integer> aggregators) {
        this.window = window;
        this.direction = direction;
        this.memory = memory.segment();
        this.aggregators = aggregators;
        requests = IntStream.range(0, aggregators.size())
                .mapToObj(aggregator -> new ClientRequests(access, memory.type(), realms, aggregator))
                .toList();
    }

    /** Lists pieces of memory before the next announcement. One limit on entries covers all aggregators together. */
    void precompute() {
        for (ClientRequests next : requests) {
            next.precompute(ClientRequests.PRECOMPUTED_BYTES, Pieces.MAX_ENTRIES / requests.size());
        }
    }

    /** Puts or gets the next bytes that belong to an aggregator, at a place in its window. */
    void exchange(int aggregator, long bytes, long place) {
        int target = aggregators.get(aggregator);
        for (long done = 0; done < bytes; done += batch.bytes()) {
            nextBatch(aggregator, bytes - done);
            MemorySegment packed = batch.isOnePair() ? batchInPlace() : packBuffer.take(batch.bytes());
            if (direction == Direction.READ) {
                window.get(target, place + done, packed);
            }
            if (!batch.isOnePair()) {
                copyBatch(packed, 0);
            }
            if (direction == Direction.WRITE) {
                unflushed = true;
                window.put(target, place + done, packed);
            }
        }
    }

    /**
     * Serves the aggregator on this same rank, which fills or drains packed memory. That is the caller's own memory if it
     * is in one piece, and else {@code share}.
     */
    void exchangeLocally(int aggregator, MemorySegment share, Consumer<MemorySegment> fillOrDrain) {
        nextBatch(aggregator, share.byteSize());
        if (batch.isOnePair() && batch.bytes() == share.byteSize()) {
            fillOrDrain.accept(batchInPlace());
            return;
        }
        if (direction == Direction.READ) {
            fillOrDrain.accept(share);
        }
        copyBatch(share, 0);
        for (long done = batch.bytes(); done < share.byteSize(); done += batch.bytes()) {
            nextBatch(aggregator, share.byteSize() - done);
            copyBatch(share, done);
        }
        if (direction == Direction.WRITE) {
            fillOrDrain.accept(share);
        }
    }

    /** Completes the puts, so that an aggregator that receives the next announcement has their data. */
    void flush() {
        if (unflushed) {
            window.flushAll();
            unflushed = false;
        }
    }

    @Override
    public void close() {
        packBuffer.close();
    }

    private void nextBatch(int aggregator, long wanted) {
        requests.get(aggregator).take(wanted, batch);
        if (batch.bytes() == 0) {
            throw new IllegalStateException(
                    "rank " + aggregators.get(aggregator) + " announced more data than this rank has for it");
        }
    }

    private MemorySegment batchInPlace() {
        return memory.asSlice(batch.offset(0), batch.bytes());
    }

    private void copyBatch(MemorySegment packed, long offset) {
        batch.copy(direction == Direction.WRITE, memory, 0, packed, offset);
    }
}
