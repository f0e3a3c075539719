package io.rma4j.internal.mailbox;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Packs messages into the part-filled batch for one target. Only the mailbox's user calls it, so it needs no lock. */
final class BatchWriter {
    static final int PAIR_BYTES = 2 * Long.BYTES;

    /** Up to this length, a loop over the words beats the JDK's copy. */
    private static final int SHORT_BYTES = 64;

    private static final int NO_RUN = -1;
    private static final long[] NO_WORDS = {};

    final int target;

    private @Nullable Batch batch;
    private long[] words = NO_WORDS;
    private int used;
    private int messages;
    private int runAt;
    private int runLength = NO_RUN;

    /** Another pair of longs fits while fewer words than this are used. It is zero unless the last run is of pairs. */
    private int pairLimit;

    /** The next batch starts as large as the last one became, so memory follows the traffic to this target. */
    private int lastUsed;

    BatchWriter(int target) {
        this.target = target;
    }

    /** Adds a message to the last run, unless that is of another length or the batch is full. */
    boolean tryAdd(long a, long b) {
        int at = used;
        if (at >= pairLimit) {
            return false;
        }
        long[] into = words;
        into[at] = a;
        into[at + 1] = b;
        used = at + 2;
        return true;
    }

    /** Does the same for any message. If reading it throws, nothing has been added. */
    boolean tryAdd(MemorySegment data, long offset, int length) {
        int at = used;
        int end = at + Batch.stride(length);
        if (batch == null || length != runLength || end > words.length) {
            return false;
        }
        if (length <= SHORT_BYTES && length % Long.BYTES == 0) {
            for (int done = 0; done < length; done += Long.BYTES) {
                words[at++] = data.get(JAVA_LONG_UNALIGNED, offset + done);
            }
        } else {
            MemorySegment.copy(data, offset, batch.memory, (long) at * Long.BYTES, length);
        }
        used = end;
        return true;
    }

    /** Begins a run of messages of this length, unless its first would not fit. */
    boolean tryBeginRun(int length) {
        endRun();
        if (wordsWith(length) > words.length) {
            return false;
        }
        runAt = used++;
        runLength = length;
        pairLimit = length == PAIR_BYTES ? words.length - 1 : 0;
        return true;
    }

    /** Returns how many words the batch would hold with a new run of one such message. */
    int wordsWith(int length) {
        return used + 1 + Batch.stride(length);
    }

    boolean hasBatch() {
        return batch != null;
    }

    /** Returns how many messages wait here. Another thread may get a stale answer, which will do for a report. */
    int messages() {
        int length = runLength;
        return messages + (length == NO_RUN ? 0 : (used - runAt - 1) / Batch.stride(length));
    }

    /** Moves to a batch that has room for a new run of one such message. The pool needs the progress lock. */
    void grow(int length, BatchPool pool) {
        Batch larger = pool.take(Math.max(wordsWith(length), lastUsed));
        System.arraycopy(words, 0, larger.words, 0, used);
        if (batch != null) {
            pool.release(batch);
        }
        batch = larger;
        words = larger.words;
    }

    /** Gives up the batch, which may hold no message if reading the first one threw. */
    Batch finish() {
        endRun();
        Batch finished = Objects.requireNonNull(batch);
        finished.used = used;
        finished.messages = messages;
        lastUsed = used;
        batch = null;
        words = NO_WORDS;
        used = 0;
        messages = 0;
        return finished;
    }

    private void endRun() {
        if (runLength != NO_RUN) {
            int count = messages() - messages;
            words[runAt] = Batch.runHeader(runLength, count);
            messages += count;
            used = count == 0 ? runAt : used;
            runLength = NO_RUN;
            pairLimit = 0;
        }
    }
}
