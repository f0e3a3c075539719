package io.rma4j.internal.window.direct;

import io.rma4j.internal.memory.BlockNote;
import io.rma4j.internal.window.wire.WindowHeader;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one window that this rank can touch. Each local rank has a part: a {@link WindowHeader}, and for {@code
 * allocate}, the data. Small parts of neighbouring ranks share a block, which the first of them makes and the others map.
 * A large part is a block of its own, so that it lies near its rank's processor. The thread that makes the window calls
 * {@link #allocate}, then {@link #map}, then {@link #unlink}.
 */
public final class WindowMemory implements Runnable {
    private static final long MOST_SHARED_BYTES = 4 << 20;

    /** How many windows this rank had open in the communicator, with this one. */
    public final int openWindows;

    private final BlockStore store;
    private final int[] local;

    // By local rank: the local rank that makes its block, where its header starts and ends there, and where its data
    // ends.
    private final int[] makers;
    private final long[] starts;
    private final long[] headerEnds;
    private final long[] ends;
    private final @Nullable MemorySegment[] blocks;

    private @Nullable Mappings mappings;
    private @Nullable MemorySegment exposed;
    private boolean withData;
    private boolean inSlab;
    private byte[] name = {};
    private boolean released;

    public WindowMemory(BlockStore store) {
        this.store = store;
        this.local = store.local;
        this.makers = new int[local.length];
        this.starts = new long[local.length];
        this.headerEnds = new long[local.length];
        this.ends = new long[local.length];
        this.blocks = new MemorySegment[local.length];
        this.openWindows = store.add();
    }

    public int localRanks() {
        return local.length;
    }

    /** Returns a rank's place among the local ones, or a negative number if it shares no memory with this one. */
    public int localRankOf(int rank) {
        return Arrays.binarySearch(local, rank);
    }

    /** Returns a view of a rank's header, unless it shares no memory with this one. */
    public @Nullable WindowHeader header(int rank) {
        int at = localRankOf(rank);
        return at < 0 ? null : new WindowHeader(slice(at, starts[at], headerEnds[at]), local.length);
    }

    /** Returns a rank's data, if it is mapped here. */
    public @Nullable MemorySegment data(int rank) {
        int at = localRankOf(rank);
        return withData && at >= 0 ? slice(at, headerEnds[at], ends[at]) : rank == store.rank ? exposed : null;
    }

    /** Returns whether every rank's data is mapped here. All ranks give the same answer. */
    public boolean isAllDataMapped() {
        return local.length == store.size && (withData || (store.size == 1 && exposed != null));
    }

    public void expose(MemorySegment memory) {
        exposed = memory;
    }

    /**
     * Lays the parts out, and makes the block that falls to this rank, if one does.
     *
     * @param sizes the bytes that each rank exposes
     * @param many whether all ranks have {@link BlockStore#MANY} windows open
     */
    public void allocate(IntToLongFunction sizes, boolean holdsData, boolean many) {
        withData = holdsData;
        if (!many) {
            store.dropSlab();
        }
        long packed = many ? layOut(sizes, 0, WindowHeader.LINE_PAIR) : Long.MAX_VALUE;
        inSlab = packed <= BlockStore.SLAB_BYTES / 8 && makers[local.length - 1] == 0;
        Mappings own = inSlab ? store.slabWith(packed) : new Mappings(store);
        mappings = own;
        own.used = layOut(sizes, own.used, inSlab ? WindowHeader.LINE_PAIR : Mappings.PAGE);
        blocks[0] = own.slab;
        int at = localRankOf(store.rank);
        if (makers[at] == at && blocks[at] == null) {
            blocks[at] = own.allocate(blockBytes(at), sizes.applyAsLong(store.rank));
            name = own.name();
        }
    }

    /** Returns the name by which others map the block that this rank has just made, or else an empty one. */
    public byte[] name() {
        return name;
    }

    /** Maps the others' blocks, given a {@link BlockNote} for each rank. It returns false if a block was not made. */
    public boolean map(MemorySegment names) {
        Mappings own = Objects.requireNonNull(mappings);
        long slot = names.byteSize() / store.size;
        for (int at = 0; at < local.length; at++) {
            if (makers[at] == at && blocks[at] == null) {
                byte[] other = slot == 0 ? new byte[0] : BlockNote.read(names.asSlice(local[at] * slot, slot));
                if (other.length == 0) {
                    return false;
                }
                blocks[at] = own.map(local[at], other, blockBytes(at));
            }
        }
        own.slab = inSlab ? blocks[0] : null;
        return true;
    }

    /** Ends the making of the window. If that failed, as it then did on all ranks, the memory is given up. */
    public void unlink(boolean made) {
        if (mappings != null) {
            mappings.unlink();
        }
        if (!made) {
            store.dropSlab();
            var _ = release();
        }
    }

    /** Frees the memory now, or if it is in use, when the engine stops. It needs the progress lock. */
    @Override
    public void run() {
        if (release() && mappings != null) {
            store.engine.whenStopped(mappings);
        }
    }

    /** Returns whether the memory should have been freed, but is still in use. */
    private boolean release() {
        if (released) {
            return false;
        }
        released = true;
        store.remove();
        return mappings != null && store.leave(mappings);
    }

    /** Returns where the last block's parts end. The data of each part starts at a multiple of {@code alignment}. */
    private long layOut(IntToLongFunction sizes, long first, long alignment) {
        long end = first;
        int maker = 0;
        for (int at = 0; at < local.length; at++) {
            long size = sizes.applyAsLong(local[at]);
            long header = WindowHeader.bytes(local.length, size);
            long data = withData ? size : 0;
            if (at > 0 && end + header + data > MOST_SHARED_BYTES) {
                maker = at;
                end = 0;
            }
            makers[at] = maker;
            headerEnds[at] = (end + header + alignment - 1) & -alignment;
            starts[at] = headerEnds[at] - header;
            ends[at] = headerEnds[at] + data;
            end = (ends[at] + WindowHeader.LINE_PAIR - 1) & -WindowHeader.LINE_PAIR;
        }
        return end;
    }

    private long blockBytes(int maker) {
        int last = maker;
        while (last + 1 < local.length && makers[last + 1] == maker) {
            last++;
        }
        return inSlab ? BlockStore.SLAB_BYTES : ends[last];
    }

    private MemorySegment slice(int at, long from, long to) {
        return Objects.requireNonNull(blocks[makers[at]]).asSlice(from, to - from);
    }
}
