package io.rma4j.internal.file.collective;

import io.rma4j.internal.file.request.Direction;
import io.rma4j.internal.file.request.Pieces;
import io.rma4j.internal.file.request.RoundBuilder;
import io.rma4j.internal.file.request.RoundBuilder.Round;
import io.rma4j.internal.file.storage.Sieve;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An aggregator's work in one call. Its window holds two slots, in which each client's bytes of a round lie side by side,
 * and the collective buffer, in which they lie in file order.
 */
final class Aggregator {
    /** How many times the size of a round the window holds. */
    static final int BUFFERS = 3;

    private final RoundBuilder builder;
    private final Sieve sieve;
    private final Direction direction;
    private final MemorySegment window;
    private final long capacity;
    private final AggregatorClient self;
    private final int rank;
    private final int index;

    private long slot;
    private @Nullable Round current;
    private @Nullable Round previous;

    Aggregator(
            RoundBuilder builder,
            Sieve sieve,
            Direction direction,
            MemorySegment window,
            AggregatorClient self,
            int rank,
            int index) {
        this.builder = builder;
        this.sieve = sieve;
        this.direction = direction;
        this.window = window;
        this.capacity = window.byteSize() / BUFFERS;
        this.self = self;
        this.rank = rank;
        this.index = index;
    }

    /**
     * Plans a round and, for a read, fetches it. Unless no round is left, it stores each client's byte count and place
     * in {@code announced}.
     */
    void beginRound(long[] announced) throws IOException {
        Round round = builder.next();
        previous = current;
        current = round;
        slot = capacity - slot;
        if (round.isEmpty()) {
            return;
        }
        long place = slot;
        for (int client = 0; client < round.buffers().size(); client++) {
            announced[2 * client] = round.buffers().get(client).bytes();
            announced[2 * client + 1] = place;
            place += announced[2 * client];
        }
        if (direction == Direction.READ) {
            sieve.move(round.file(), buffer());
            reorder(round, slot);
        }
    }

    /** For a write, stores the round that the clients delivered before the latest announcement. */
    void finishPreviousRound() throws IOException {
        if (direction == Direction.WRITE && previous != null) {
            reorder(previous, capacity - slot);
            sieve.move(previous.file(), buffer());
        }
    }

    private MemorySegment buffer() {
        return window.asSlice(2 * capacity, capacity);
    }

    /** Copies a round between a slot and the collective buffer. */
    private void reorder(Round round, long roundSlot) {
        long place = roundSlot;
        for (int client = 0; client < round.buffers().size(); client++) {
            Pieces pieces = round.buffers().get(client);
            if (pieces.bytes() == 0) {
                continue;
            }
            MemorySegment share = window.asSlice(place, pieces.bytes());
            if (client == rank) {
                self.exchangeLocally(index, share, packed -> copy(pieces, packed));
            } else {
                copy(pieces, share);
            }
            place += pieces.bytes();
        }
    }

    private void copy(Pieces pieces, MemorySegment packed) {
        pieces.copy(direction == Direction.READ, buffer(), 0, packed, 0);
    }
}
