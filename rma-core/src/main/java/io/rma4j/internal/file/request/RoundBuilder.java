package io.rma4j.internal.file.request;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;

/**
 * An aggregator's half of the request builder: merges its clients' pieces by file offset into rounds.
 *
 * <p>Regular views interleave in the same way over and over. So each step takes a <em>chain</em> of adjacent pieces off
 * the heap, and emits it as many times as it is known to recur before anything else comes between.
 */
public final class RoundBuilder {
    private final int clients;
    private final long capacity;
    private final boolean oneBlockPerRound;
    private final PriorityQueue<Client> heap = new PriorityQueue<>();
    private final List<Client> chain = new ArrayList<>();
    private int entries;

    /**
     * What one aggregator moves at a time.
     *
     * @param file the pieces of the file, which lie packed in this order in the collective buffer
     * @param buffers for each client, where its bytes lie in that buffer
     */
    public record Round(Pieces file, List<Pieces> buffers) {
        public boolean isEmpty() {
            return file.bytes() == 0;
        }
    }

    private static final class Client implements Comparable<Client> {
        final int rank;
        final RealmCursor cursor;
        long length;

        Client(int rank, RealmCursor cursor) {
            this.rank = rank;
            this.cursor = cursor;
        }

        @Override
        public int compareTo(Client other) {
            return Long.compare(cursor.offset(), other.cursor.offset());
        }
    }

    /** With {@code oneBlockPerRound}, a round's span never reaches into another aggregator's block. */
    public RoundBuilder(
            List<FileAccess> accesses, Realms realms, int aggregator, long capacity, boolean oneBlockPerRound) {
        this.clients = accesses.size();
        this.capacity = capacity;
        this.oneBlockPerRound = oneBlockPerRound;
        for (int rank = 0; rank < clients; rank++) {
            enqueue(new Client(rank, new RealmCursor(accesses.get(rank), realms, aggregator)));
        }
    }

    /** Returns the next round, which is empty once all are done. */
    public Round next() {
        Round round = new Round(new Pieces(), new ArrayList<>(clients));
        for (int client = 0; client < clients; client++) {
            round.buffers().add(new Pieces());
        }
        long blockEnd = heap.isEmpty() || !oneBlockPerRound
                ? Long.MAX_VALUE
                : heap.element().cursor.blockEnd();
        entries = 0;
        while (!heap.isEmpty()
                && heap.element().cursor.offset() < blockEnd
                && round.file().bytes() < capacity
                && entries < Pieces.MAX_ENTRIES) {
            step(round, capacity - round.file().bytes());
        }
        return round;
    }

    private void step(Round round, long room) {
        RealmCursor first = heap.element().cursor;
        long start = first.offset();
        long stride = first.stride();
        long repeats = Long.MAX_VALUE;
        long length = 0;
        chain.clear();
        do {
            Client client = heap.remove();
            chain.add(client);
            client.length = client.cursor.length(room - length);
            repeats = Math.min(repeats, client.cursor.evenPieces(room - length));
            length += client.length;
        } while (repeats > 1 && length < room && continuesChain(start + length, stride, stride - length));

        if (repeats > 1) {
            long free = heap.isEmpty() ? Long.MAX_VALUE : heap.element().cursor.offset() - start - length;
            repeats = Math.max(1, Math.min(Math.min(repeats - 1, free / stride) + 1, room / length));
        }
        emit(round, start, length, stride, repeats);
    }

    private boolean continuesChain(long end, long stride, long gap) {
        Client next = heap.peek();
        return next != null
                && next.cursor.offset() == end
                && end < chain.getFirst().cursor.blockEnd()
                && next.cursor.stride() == stride
                && next.cursor.length(Long.MAX_VALUE) <= gap;
    }

    private void emit(Round round, long start, long length, long stride, long repeats) {
        long at = round.file().bytes();
        add(round.file(), start, length, stride, repeats);
        for (Client client : chain) {
            add(round.buffers().get(client.rank), at, client.length, length, repeats);
            at += client.length;
            client.cursor.skipPieces(repeats, client.length);
            enqueue(client);
        }
    }

    private void add(Pieces list, long offset, long length, long stride, long count) {
        entries -= list.entries();
        list.add(offset, length, stride, count);
        entries += list.entries();
    }

    private void enqueue(Client client) {
        if (!client.cursor.hasEnded()) {
            heap.add(client);
        }
    }
}
