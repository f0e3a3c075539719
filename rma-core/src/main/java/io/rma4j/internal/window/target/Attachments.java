package io.rma4j.internal.window.target;

import io.rma4j.internal.window.wire.BulkRecord;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A dynamic window's memory. Each segment gets offsets that no other has had, so a stale index can never reach newer
 * memory. It needs the progress lock.
 */
public final class Attachments implements Exposure {
    /** The most segments that a rank may have attached to one window. */
    static final int LIMIT = 1 << 24;

    private static final long FIRST_OFFSET = 4096;
    private static final long GAP = 64;

    private final int rank;

    /** The attached bytes by address: of each array, and under this object itself, of native memory. */
    private final IdentityHashMap<Object, TreeMap<Long, Long>> addresses = new IdentityHashMap<>();

    // Sorted. A detached region leaves a null, until half of the entries are.
    private long[] starts = new long[4];
    private @Nullable Region[] regions = new Region[4];
    private int length;
    private int attached;
    private long nextOffset = FIRST_OFFSET;

    public Attachments(int rank) {
        this.rank = rank;
    }

    @Override
    public @Nullable Region find(long low, long high) {
        int found = Arrays.binarySearch(starts, 0, length, low);
        int at = found >= 0 ? found : -found - 2;
        Region region = at < 0 ? null : regions[at];
        return region != null && region.holds(low, high) ? region : null;
    }

    public long attach(MemorySegment memory) {
        if (attached == LIMIT || memory.byteSize() > BulkRecord.MAX_BYTES - 2 * GAP - nextOffset) {
            throw new IllegalStateException("rank " + rank + ": a dynamic window takes " + LIMIT
                    + " segments at once, and 2^55 bytes in its life; make another");
        }
        if (memory.byteSize() > 0) {
            claimAddresses(memory);
        }
        if (length == starts.length) {
            starts = Arrays.copyOf(starts, 2 * length);
            regions = Arrays.copyOf(regions, 2 * length);
        }
        long start = nextOffset;
        nextOffset = (start + memory.byteSize() + 2 * GAP - 1) & -GAP;
        starts[length] = start;
        regions[length++] = new Region(start, memory);
        attached++;
        return start;
    }

    /** Returns false if nothing is attached there. */
    public boolean detach(long start) {
        int at = Arrays.binarySearch(starts, 0, length, start);
        Region region = at < 0 ? null : regions[at];
        if (region == null) {
            return false;
        }
        regions[at] = null;
        if (region.memory.byteSize() > 0) {
            addresses.computeIfPresent(owner(region.memory), (_, taken) -> {
                taken.remove(region.memory.address());
                return taken.isEmpty() ? null : taken;
            });
        }
        if (--attached < length / 2) {
            compact();
        }
        return true;
    }

    private void claimAddresses(MemorySegment memory) {
        TreeMap<Long, Long> taken = addresses.computeIfAbsent(owner(memory), _ -> new TreeMap<>());
        long end = memory.address() + memory.byteSize();
        Map.Entry<Long, Long> before = taken.lowerEntry(end);
        if (before != null && before.getValue() > memory.address()) {
            throw new IllegalArgumentException("rank " + rank + ": the memory overlaps memory that is attached");
        }
        taken.put(memory.address(), end);
    }

    private Object owner(MemorySegment memory) {
        return memory.heapBase().orElse(this);
    }

    private void compact() {
        int kept = 0;
        for (int i = 0; i < length; i++) {
            Region region = regions[i];
            regions[i] = null;
            if (region != null) {
                starts[kept] = starts[i];
                regions[kept++] = region;
            }
        }
        length = kept;
    }
}
