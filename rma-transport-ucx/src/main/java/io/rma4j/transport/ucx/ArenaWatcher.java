package io.rma4j.transport.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs an action when a segment's arena is closed, before the memory is freed. An arena runs its clean-up actions newest
 * first, and the one that frees a segment is older than any that is added through the segment.
 */
final class ArenaWatcher implements Consumer<MemorySegment> {
    private volatile @Nullable Runnable action;

    @SuppressWarnings("restricted")
    ArenaWatcher(MemorySegment memory, Runnable action) {
        this.action = action;
        var _ = memory.reinterpret(new ScopeOnly(memory.scope()), this);
    }

    /** Drops the action, which the arena would otherwise keep reachable for as long as it lives. */
    void cancel() {
        action = null;
    }

    @Override
    public void accept(MemorySegment unused) {
        Runnable pending = action;
        if (pending != null) {
            pending.run();
        }
    }

    /** Stands in for a segment's arena, of which only the scope is known, and only the scope is needed. */
    private record ScopeOnly(MemorySegment.Scope scope) implements Arena {
        @Override
        public MemorySegment allocate(long bytes, long alignment) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {
            throw new UnsupportedOperationException();
        }
    }
}
