package io.rma4j.internal.window.direct;

import io.rma4j.RmaException;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.window.wire.WindowHeader;
import io.rma4j.transport.SharedMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one window that this rank can touch: its own block, and those of the ranks that share memory with it,
 * which are called local. A block is a {@link WindowHeader}, and for {@code allocate}, the data. The thread that makes
 * the window fills it in.
 */
public final class WindowMemory implements Runnable, BooleanSupplier {
    private static final long PAGE = 4096;

    private final Engine engine;
    private final int rank;
    private final int size;
    private final int[] local;
    private final @Nullable SharedMemory shared;
    private final @Nullable WindowHeader[] headers;
    private final @Nullable MemorySegment[] data;
    private @Nullable Arena arena;

    public WindowMemory(Context parent) {
        this.engine = parent.engine();
        this.rank = parent.rank();
        this.size = parent.size();
        int[] neighbours = new int[size];
        int count = 0;
        for (int other = 0; other < size; other++) {
            if (engine.hosts().of(parent.group().member(other))
                    == engine.hosts().of(engine.rank())) {
                neighbours[count++] = other;
            }
        }
        this.shared = count > 1 ? engine.links().sharedMemory().orElse(null) : null;
        this.local = shared != null ? Arrays.copyOf(neighbours, count) : new int[] {rank};
        this.headers = new WindowHeader[local.length];
        this.data = new MemorySegment[local.length];
    }

    public int localRanks() {
        return local.length;
    }

    public int rankOf(int localRank) {
        return local[localRank];
    }

    /** Returns a rank's header, unless it shares no memory with this one. */
    public @Nullable WindowHeader header(int other) {
        int at = localRankOf(other);
        return at < 0 ? null : headers[at];
    }

    /** Returns a rank's data, if it is mapped here. */
    public @Nullable MemorySegment data(int other) {
        int at = localRankOf(other);
        return at < 0 ? null : data[at];
    }

    /** Returns whether every rank's data is mapped here. All ranks give the same answer. */
    public boolean isAllDataMapped() {
        return local.length == size && data[0] != null && data[size - 1] != null;
    }

    /** Returns the counters by which one local rank tells another. */
    public WindowHeader.Counters counters(int from, int to) {
        return Objects.requireNonNull(header(Math.min(from, to)))
                .countersWith(localRankOf(Math.max(from, to)), from <= to);
    }

    /** Makes this rank's block, with {@code dataBytes} of data, or with none if that is negative. */
    @SuppressWarnings("MustBeClosedChecker") // release closes it.
    public void allocate(long dataBytes) {
        long bytes = blockBytes(dataBytes);
        try {
            if (shared != null) {
                place(localRankOf(rank), shared.allocate(bytes), dataBytes);
            } else {
                arena = Arena.ofShared();
                place(0, arena.allocate(bytes, PAGE), dataBytes);
            }
        } catch (IOException e) {
            throw new RmaException("rank " + rank + ": " + e.getMessage(), e);
        } catch (OutOfMemoryError e) {
            throw new RmaException("rank " + rank + ": cannot allocate a window of " + dataBytes + " bytes", e);
        }
    }

    public void expose(MemorySegment memory) {
        data[localRankOf(rank)] = memory;
    }

    /** Returns the name by which others map this rank's block; it is empty if none will. */
    public byte[] name() {
        return shared == null ? new byte[0] : shared.name();
    }

    public void map(int localRank, byte[] name, long dataBytes) {
        try {
            place(localRank, Objects.requireNonNull(shared).map(name, blockBytes(dataBytes)), dataBytes);
        } catch (IOException e) {
            throw new RmaException(
                    "rank " + rank + ": cannot map the window of rank " + local[localRank] + ": " + e.getMessage(), e);
        }
    }

    public void unlink() {
        if (shared != null) {
            shared.unlink();
        }
    }

    /** Frees the memory now, or if it is in use, when the engine stops. It needs the progress lock. */
    @Override
    public void run() {
        if (!getAsBoolean()) {
            engine.whenStopped(this);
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

    private int localRankOf(int other) {
        return Arrays.binarySearch(local, other);
    }

    private long blockBytes(long dataBytes) {
        return WindowHeader.bytes(local.length) + Math.max(0, dataBytes);
    }

    private void place(int localRank, MemorySegment block, long dataBytes) {
        headers[localRank] = new WindowHeader(block, local.length);
        if (dataBytes >= 0) {
            data[localRank] = block.asSlice(WindowHeader.bytes(local.length), dataBytes);
        }
    }
}
