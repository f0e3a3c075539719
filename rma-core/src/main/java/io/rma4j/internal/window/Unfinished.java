package io.rma4j.internal.window;

import org.jspecify.annotations.Nullable;

/** The operations at one target that still need their buffers or a reply, numbered in order. It needs the lock. */
final class Unfinished {
    /** How far the newest may be ahead of the oldest. An origin that gets this far waits. */
    static final int LIMIT = 256;

    /** An operation, as the replies to it see it. */
    sealed interface Entry permits Operation, ScalarMessages.Fetch {}

    private @Nullable Entry[] entries = new Entry[0];
    private long oldest;
    private long next;

    /** Returns the number that the next operation will get. */
    long next() {
        return next;
    }

    boolean isFull() {
        return next - oldest == LIMIT;
    }

    void add(Entry entry) {
        if (entries.length == 0) {
            entries = new Entry[LIMIT];
        }
        entries[slot(next++)] = entry;
    }

    /** Finds an operation by its number, which may come from a peer. */
    @Nullable
    Entry find(long id) {
        return id >= oldest && id < next ? entries[slot(id)] : null;
    }

    /** Restores a number of which only the {@link #slot} travelled. */
    long idAt(int slot) {
        return oldest + ((slot - oldest) & (LIMIT - 1));
    }

    void remove(long id) {
        entries[slot(id)] = null;
        while (oldest < next && entries[slot(oldest)] == null) {
            oldest++;
        }
    }

    boolean areFinishedBelow(long id) {
        return oldest >= id;
    }

    static int slot(long id) {
        return (int) id & (LIMIT - 1);
    }
}
