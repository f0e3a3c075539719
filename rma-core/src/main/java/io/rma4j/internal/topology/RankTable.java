package io.rma4j.internal.topology;

import org.jspecify.annotations.Nullable;

/** A value for some of the ranks, in pages that are made on first use, since a rank of a large job meets few others. */
public final class RankTable<T> {
    private static final int PAGE = 32;

    private final @Nullable Object[] @Nullable [] pages;

    public RankTable(int ranks) {
        pages = new Object[Math.ceilDiv(ranks, PAGE)][];
    }

    @SuppressWarnings("unchecked") // Only set stores values.
    public @Nullable T get(int rank) {
        @Nullable Object[] page = pages[rank / PAGE];
        return page == null ? null : (T) page[rank % PAGE];
    }

    public void set(int rank, T value) {
        @Nullable Object[] page = pages[rank / PAGE];
        if (page == null) {
            page = new Object[PAGE];
            pages[rank / PAGE] = page;
        }
        page[rank % PAGE] = value;
    }
}
