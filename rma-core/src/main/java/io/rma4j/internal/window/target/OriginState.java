package io.rma4j.internal.window.target;

import io.rma4j.internal.window.wire.TypeCache;
import org.jspecify.annotations.Nullable;

/** What a target keeps about one origin's operations. It needs the progress lock. */
final class OriginState {
    final int rank;

    /** The origin's writes whose last byte has landed, or that were refused. */
    long handled;

    /** How much of the current piece was done when a busy stripe interrupted it, and what it has fetched so far. */
    long partial;

    @Nullable
    BulkReply partialReply;

    /** The replies that are queued for it, which it must keep within its limits. */
    int queuedGets;

    long queuedFetchBytes;

    /** Whether its latest bulk write was refused, so that a signal must not announce it. */
    boolean lastRefused;

    /** Its first refused write since its last flush; none if the size is 0. */
    long refusedOffset;

    long refusedSize;

    private TypeCache.@Nullable Received types;

    OriginState(int rank) {
        this.rank = rank;
    }

    TypeCache.Received types() {
        types = types != null ? types : new TypeCache.Received();
        return types;
    }
}
