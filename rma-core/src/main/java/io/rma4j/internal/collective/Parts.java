package io.rma4j.internal.collective;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How a buffer is cut into one part for each rank, in order. */
final class Parts {
    private final int count;
    private final long each;
    private final long @Nullable [] starts;

    private Parts(int count, long each, long @Nullable [] starts) {
        this.count = count;
        this.each = each;
        this.starts = starts;
    }

    static Parts equal(int count, long each) {
        return new Parts(count, each, null);
    }

    /** Cuts by the caller's sizes. Their sum saturates, and so fails any later comparison with a buffer. */
    static Parts of(int rank, int count, long[] sizes) {
        if (sizes.length != count) {
            throw new IllegalArgumentException(
                    "rank " + rank + ": there are " + sizes.length + " sizes for " + count + " ranks");
        }
        long[] starts = new long[count + 1];
        for (int i = 0; i < count; i++) {
            if (sizes[i] < 0) {
                throw new IllegalArgumentException("rank " + rank + ": the size for rank " + i + " is " + sizes[i]);
            }
            starts[i + 1] = starts[i] + Math.min(sizes[i], Long.MAX_VALUE - starts[i]);
        }
        return new Parts(count, 0, starts);
    }

    /** Returns a number on which ranks agree if they cut alike; negative, so that it is not taken for a size. */
    static long hash(long[] sizes) {
        return Arrays.hashCode(sizes) | Long.MIN_VALUE;
    }

    long start(int part) {
        return starts == null ? part * each : starts[part];
    }

    long size(int part) {
        return start(part + 1) - start(part);
    }

    long total() {
        return start(count);
    }

    MemorySegment[] slices(MemorySegment whole) {
        MemorySegment[] slices = new MemorySegment[count];
        for (int part = 0; part < count; part++) {
            slices[part] = slice(whole, part);
        }
        return slices;
    }

    MemorySegment slice(MemorySegment whole, int part) {
        return slice(whole, part, part + 1);
    }

    MemorySegment slice(MemorySegment whole, int first, int end) {
        return whole.asSlice(start(first), start(end) - start(first));
    }
}
