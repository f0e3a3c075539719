package io.rma4j.internal.window.wire;

import io.rma4j.internal.collective.SharedBarrier;
import io.rma4j.internal.memory.SharedWords;
import io.rma4j.internal.memory.Stripes;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;

/**
 * What stands before one rank's data, and is mapped by the other ranks of its host: its lock, the barrier of fences, a
 * cache line of counters for each pair of ranks, and its stripes. A <em>local rank</em> is a rank's place among those
 * that share memory.
 */
public final class WindowHeader {
    /** Processors fetch cache lines in pairs, so parts that different ranks write stand this far apart. */
    public static final int LINE_PAIR = 128;

    // The offsets of the counters by which one rank tells another how often it has posted, and completed.
    public static final int POSTS = 0;
    public static final int COMPLETES = Long.BYTES;

    /** The lock has a slot for each local rank, and these for the ranks of other hosts. */
    public static final int REMOTE_SLOTS = 2;

    private static final int COUNTERS = 2 * Long.BYTES;

    public final Stripes stripes;
    public final WindowLock lock;

    private final MemorySegment memory;
    private final int localRanks;

    public WindowHeader(MemorySegment memory, int localRanks) {
        this.memory = memory;
        this.localRanks = localRanks;
        this.stripes = new Stripes(memory.asSlice(countersAt(localRanks, localRanks)));
        this.lock = new WindowLock(memory.asSlice(0, WindowLock.bytes(localRanks + REMOTE_SLOTS)));
    }

    /** Returns the size of the header of a rank that exposes {@code exposed} bytes: a multiple of {@link #LINE_PAIR}. */
    public static long bytes(int localRanks, long exposed) {
        return countersAt(localRanks, localRanks) + Stripes.bytesFor(exposed);
    }

    /** Returns the memory for the {@link SharedBarrier} of fences. Only the first local rank's is used. */
    public MemorySegment barrier() {
        return memory.asSlice(barrierAt(localRanks), SharedBarrier.bytes(localRanks));
    }

    /**
     * Returns the counters of one direction between this header's rank and a local rank that is not lower. The two
     * directions share a cache line, so a rank that fetches the line to answer gets the other's news with it.
     */
    public LongBuffer countersWith(int localRank, boolean fromHere) {
        return SharedWords.view(memory.asSlice(countersAt(localRanks, localRank) + (fromHere ? 0 : COUNTERS), COUNTERS))
                .asLongBuffer();
    }

    private static long barrierAt(int localRanks) {
        return wholeLines(WindowLock.bytes(localRanks + REMOTE_SLOTS));
    }

    private static long countersAt(int localRanks, int localRank) {
        return barrierAt(localRanks) + wholeLines(SharedBarrier.bytes(localRanks)) + (long) localRank * LINE_PAIR;
    }

    private static long wholeLines(long bytes) {
        return (bytes + LINE_PAIR - 1) & -LINE_PAIR;
    }
}
