package io.rma4j.internal.engine;

import io.rma4j.RankFailedException.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rank's peers, made on first use, and which of them have something to send. It needs the progress lock. */
final class Outbox {
    /** The peers that this rank has sent to or heard from. */
    final List<Peer> known = new ArrayList<>();

    long framesSent;
    long bytesSent;

    private final Engine engine;
    private final @Nullable Peer[] byRank;

    /** The head of a list of the peers that have something to send. */
    private @Nullable Peer unsent;

    private boolean discarded;

    Outbox(Engine engine) {
        this.engine = engine;
        this.byRank = new Peer[engine.hosts().ranks()];
    }

    Peer peer(int rank) {
        Peer peer = byRank[rank];
        return peer != null ? peer : create(rank);
    }

    void list(Peer peer) {
        if (!peer.listed) {
            peer.listed = true;
            peer.nextListed = unsent;
            unsent = peer;
        }
    }

    boolean hasUnsent() {
        return unsent != null;
    }

    /** Returns whether frames must be dropped, because an error may have left the records in them inconsistent. */
    boolean isMuted() {
        return engine.fault != null && !discarded;
    }

    /** Pumps every peer that has something to send, and returns whether anything moved. */
    boolean pump() {
        boolean moved = false;
        Peer next = unsent;
        unsent = null;
        for (Peer peer = next; peer != null; peer = next) {
            next = peer.nextListed;
            moved |= peer.pump();
            peer.listed = false;
            if (!peer.isDrained()) {
                list(peer);
            }
        }
        return moved;
    }

    /** Forgets all that is unsent. It allocates nothing, and repairs whatever an interrupted {@link #pump} has left. */
    void discard() {
        for (int i = 0; i < known.size(); i++) {
            known.get(i).discard();
            known.get(i).listed = false;
        }
        unsent = null;
        discarded = true;
    }

    void overflow(int peer, int limit) {
        String reason = "rank " + engine.rank() + " has " + limit + " records queued for rank " + peer
                + ", which is the limit; await some operations before starting more";
        engine.recordFailure(new Failure(engine.rank(), Kind.THREW, reason, null));
    }

    private Peer create(int rank) {
        Peer peer = new Peer(this, engine.links().to(rank), rank, engine.eagerLimit());
        known.add(peer);
        byRank[rank] = peer;
        return peer;
    }
}
