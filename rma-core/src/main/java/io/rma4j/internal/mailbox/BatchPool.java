package io.rma4j.internal.mailbox;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Spare batches, in sizes that are powers of two, so that steady traffic allocates nothing. It needs the progress lock. */
final class BatchPool {
    /** Batches beyond this many words in all are left to the collector, so that a burst does not hold memory for good. */
    private static final int MAX_SPARE_WORDS = (4 << 20) / Long.BYTES;

    private final List<ArrayDeque<Batch>> bySize = new ArrayList<>();
    private int spareWords;

    BatchPool() {
        for (int words = Batch.MIN_WORDS; words <= Batch.MAX_WORDS; words *= 2) {
            bySize.add(new ArrayDeque<>(0));
        }
    }

    /** Returns a batch with room for at least this many words. Its fields hold whatever its last use left. */
    Batch take(int words) {
        int size = sizeClass(words);
        // The batch that was used last is the likeliest to be in the cache.
        Batch batch = bySize.get(size).pollLast();
        if (batch == null) {
            return new Batch(Batch.MIN_WORDS << size);
        }
        spareWords -= batch.words.length;
        return batch;
    }

    void release(Batch batch) {
        if (spareWords + batch.words.length <= MAX_SPARE_WORDS) {
            bySize.get(sizeClass(batch.words.length)).addLast(batch);
            spareWords += batch.words.length;
        }
    }

    private static int sizeClass(int words) {
        return Integer.SIZE - Integer.numberOfLeadingZeros((words - 1) / Batch.MIN_WORDS);
    }
}
