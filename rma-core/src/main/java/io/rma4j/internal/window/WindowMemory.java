package io.rma4j.internal.window;

import io.rma4j.RmaException;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.topology.Hosts;
import io.rma4j.transport.SharedMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one window that this rank can touch: its own block, and those of the ranks that share memory with it.
 * A block is a {@link Header}, and for {@code allocate}, the data. It is filled in by the thread that makes the window.
 */
final class WindowMemory {
    private static final long PAGE = 4096;

    private final int rank;
    private final int[] seated;
    private final @Nullable SharedMemory shared;
    private final @Nullable Header[] headers;
    private final @Nullable MemorySegment[] data;
    private @Nullable Arena arena;

    WindowMemory(Context parent) {
        this.rank = parent.rank();
        Hosts hosts = parent.engine().hosts();
        int host = hosts.of(parent.engine().rank());
        int[] neighbours = IntStream.range(0, parent.size())
                .filter(other -> hosts.of(parent.group().member(other)) == host)
                .toArray();
        this.shared =
                neighbours.length > 1 ? parent.engine().links().sharedMemory().orElse(null) : null;
        this.seated = shared != null ? neighbours : new int[] {rank};
        this.headers = new Header[seated.length];
        this.data = new MemorySegment[seated.length];
    }

    int seats() {
        return seated.length;
    }

    /** Returns a rank's seat, or a negative number if it shares no memory with this one. */
    int seatOf(int other) {
        return Arrays.binarySearch(seated, other);
    }

    int rankAt(int seat) {
        return seated[seat];
    }

    Header header(int seat) {
        return Objects.requireNonNull(headers[seat]);
    }

    /** Returns the counters by which one rank tells another, if they share memory. */
    Header.@Nullable Pair counters(int from, int to) {
        int sender = seatOf(from);
        int receiver = seatOf(to);
        return sender < 0 || receiver < 0
                ? null
                : header(Math.min(sender, receiver)).pairWith(Math.max(sender, receiver), sender <= receiver);
    }

    int rank() {
        return rank;
    }

    boolean isDataMapped(int seat) {
        return data[seat] != null;
    }

    MemorySegment data(int seat) {
        return Objects.requireNonNull(data[seat]);
    }

    /** Makes this rank's block, with {@code dataBytes} of data, or with none if that is negative. */
    @SuppressWarnings("MustBeClosedChecker") // release closes it.
    void allocate(long dataBytes) {
        long bytes = blockBytes(dataBytes);
        try {
            if (shared != null) {
                seat(seatOf(rank), shared.allocate(bytes), dataBytes);
            } else {
                arena = Arena.ofShared();
                seat(0, arena.allocate(bytes, PAGE), dataBytes);
            }
        } catch (IOException e) {
            throw new RmaException("rank " + rank + ": " + e.getMessage(), e);
        } catch (OutOfMemoryError e) {
            throw new RmaException("rank " + rank + ": cannot allocate a window of " + dataBytes + " bytes", e);
        }
    }

    void expose(MemorySegment memory) {
        data[seatOf(rank)] = memory;
    }

    /** Returns the name by which others map this rank's block; it is empty if none will. */
    byte[] name() {
        return shared == null ? new byte[0] : shared.name();
    }

    void map(int seat, byte[] name, long dataBytes) {
        try {
            seat(seat, Objects.requireNonNull(shared).map(name, blockBytes(dataBytes)), dataBytes);
        } catch (IOException e) {
            throw new RmaException(
                    "rank " + rank + ": cannot map the window of rank " + seated[seat] + ": " + e.getMessage(), e);
        }
    }

    void unlink() {
        if (shared != null) {
            shared.unlink();
        }
    }

    /** Frees the memory, or returns false if an I/O call of the user's is still using it. */
    boolean release() {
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

    private long blockBytes(long dataBytes) {
        return Header.bytes(seats()) + Math.max(0, dataBytes);
    }

    private void seat(int seat, MemorySegment block, long dataBytes) {
        headers[seat] = new Header(block, seats());
        if (dataBytes >= 0) {
            data[seat] = block.asSlice(Header.bytes(seats()), dataBytes);
        }
    }
}
