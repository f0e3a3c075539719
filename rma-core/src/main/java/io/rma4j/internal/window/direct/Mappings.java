package io.rma4j.internal.window.direct;

import io.rma4j.RmaException;
import io.rma4j.transport.SharedMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Blocks of memory that this rank frees together: those of one window, or one slab. Its store's monitor guards it. */
final class Mappings implements BooleanSupplier {
    static final long PAGE = 4096;

    int users = 1;

    /** For a slab: its block once it is mapped, and how much of that has gone to windows. */
    @Nullable
    MemorySegment slab;

    long used;

    private final int rank;
    private final @Nullable SharedMemory shared;
    private @Nullable Arena arena;

    Mappings(BlockStore store) {
        this.rank = store.rank;
        this.shared =
                store.local.length > 1 ? store.engine.links().sharedMemory().orElseThrow() : null;
    }

    @SuppressWarnings("MustBeClosedChecker") // getAsBoolean closes it.
    MemorySegment allocate(long bytes, long dataBytes) {
        try {
            if (shared != null) {
                return shared.allocate(bytes);
            }
            arena = Arena.ofShared();
            return arena.allocate(bytes, PAGE);
        } catch (IOException e) {
            throw new RmaException("rank " + rank + ": " + e.getMessage(), e);
        } catch (OutOfMemoryError e) {
            throw new RmaException("rank " + rank + ": cannot allocate a window of " + dataBytes + " bytes", e);
        }
    }

    byte[] name() {
        return shared == null ? new byte[0] : shared.name();
    }

    MemorySegment map(int owner, byte[] name, long bytes) {
        try {
            return Objects.requireNonNull(shared).map(name, bytes);
        } catch (IOException e) {
            throw new RmaException(
                    "rank " + rank + ": cannot map the window of rank " + owner + ": " + e.getMessage(), e);
        }
    }

    void unlink() {
        if (shared != null) {
            shared.unlink();
        }
    }

    /** Frees the memory, or returns false if an I/O call of the user's is still using it. */
    @Override
    public boolean getAsBoolean() {
        try {
            if (shared != null) {
                shared.close();
            } else if (arena != null && arena.scope().isAlive()) {
                arena.close();
            }
            return true;
        } catch (IllegalStateException inUse) {
            return false;
        }
    }
}
