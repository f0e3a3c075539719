package io.rma4j.internal.engine;

import io.rma4j.internal.topology.Links;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rank's peers, made on first use, and which of them have something to send. It needs the progress lock. */
final class Outbox {
    private final Links links;
    private final int eagerLimit;
    private final @Nullable Peer[] byRank;
    private final List<Peer> known = new ArrayList<>();
    private int[] unsent = new int[4];
    private int unsentCount;

    Outbox(Links links, int size, int eagerLimit) {
        this.links = links;
        this.eagerLimit = eagerLimit;
        this.byRank = new Peer[size];
    }

    Peer peer(int rank) {
        Peer peer = byRank[rank];
        return peer != null ? peer : create(rank);
    }

    /** Returns the peers that this rank has sent to or heard from. */
    List<Peer> known() {
        return known;
    }

    void list(Peer peer) {
        if (unsentCount == unsent.length) {
            unsent = Arrays.copyOf(unsent, 2 * unsentCount);
        }
        unsent[unsentCount++] = peer.rank();
        peer.listed = true;
    }

    boolean hasUnsent() {
        return unsentCount > 0;
    }

    /** Pumps every peer that has something to send, and returns whether anything moved. */
    boolean pump() {
        boolean moved = false;
        int kept = 0;
        for (int i = 0; i < unsentCount; i++) {
            Peer peer = peer(unsent[i]);
            moved |= peer.pump();
            if (peer.isDrained()) {
                peer.listed = false;
            } else {
                unsent[kept++] = peer.rank();
            }
        }
        unsentCount = kept;
        return moved;
    }

    void discard() {
        for (Peer peer : known) {
            peer.discard();
            peer.listed = false;
        }
        unsentCount = 0;
    }

    private Peer create(int rank) {
        Peer peer = new Peer(this, links.to(rank), rank, eagerLimit);
        byRank[rank] = peer;
        known.add(peer);
        return peer;
    }
}
