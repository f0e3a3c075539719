package io.rma4j.internal.engine;

import io.rma4j.internal.topology.Links;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rank's peers, made on first use, and which of them have something to send. It needs the progress lock. */
final class Outbox {
    /** The peers that this rank has sent to or heard from. */
    final List<Peer> known = new ArrayList<>();

    private final Links links;
    private final int eagerLimit;
    private final @Nullable Peer[] byRank;
    private final ArrayDeque<Peer> unsent = new ArrayDeque<>(4);

    Outbox(Links links, int eagerLimit) {
        this.links = links;
        this.eagerLimit = eagerLimit;
        this.byRank = new Peer[links.hosts().ranks()];
    }

    Peer peer(int rank) {
        Peer peer = byRank[rank];
        return peer != null ? peer : create(rank);
    }

    void list(Peer peer) {
        if (!peer.listed) {
            unsent.add(peer);
            peer.listed = true;
        }
    }

    boolean hasUnsent() {
        return !unsent.isEmpty();
    }

    /** Pumps every peer that has something to send, and returns whether anything moved. */
    boolean pump() {
        boolean moved = false;
        for (int left = unsent.size(); left > 0; left--) {
            Peer peer = unsent.removeFirst();
            moved |= peer.pump();
            peer.listed = !peer.isDrained();
            if (peer.listed) {
                unsent.add(peer);
            }
        }
        return moved;
    }

    void discard() {
        for (Peer peer : known) {
            peer.discard();
            peer.listed = false;
        }
        unsent.clear();
    }

    private Peer create(int rank) {
        Peer peer = new Peer(this, links.to(rank), rank, eagerLimit);
        byRank[rank] = peer;
        known.add(peer);
        return peer;
    }
}
