package io.rma4j.internal.mailbox;

import java.lang.foreign.MemorySegment;

/**
 * Messages from one rank to another, which travel and are counted together. The words hold runs of messages of equal
 * length. A run is one word with that length and the number of messages, and then the messages, each padded to whole
 * words. An empty message takes one word, so that a batch's size bounds the work that it asks for.
 */
final class Batch {
    static final int MAX_MESSAGE_BYTES = 64 << 10;

    /** The capacity that the longest message needs, with the first word of its run. */
    static final int MAX_WORDS = 2 * MAX_MESSAGE_BYTES / Long.BYTES;

    static final int MIN_WORDS = 32;

    /** A rank that sends to every other fills about this much memory, until batches are as small as is worth sending. */
    private static final int WORDS_FOR_ALL_TARGETS = (1 << 20) / Long.BYTES;

    private static final int LEAST_FULL_WORDS = (8 << 10) / Long.BYTES;
    private static final int MOST_FULL_WORDS = (64 << 10) / Long.BYTES;

    final long[] words;
    final MemorySegment memory;

    int used;
    int messages;
    int source;

    /** How many drains the sender had finished. */
    long phase;

    /** What this batch counts towards the limit on handlers' sends, which is nothing if the program sent it. */
    int overflowBytes;

    Batch(int capacity) {
        this.words = new long[capacity];
        this.memory = MemorySegment.ofArray(words);
    }

    /** Returns the size at which a batch is sent, in a mailbox of this many ranks. */
    static int fullWords(int ranks) {
        return Math.clamp(Integer.highestOneBit(WORDS_FOR_ALL_TARGETS / ranks), LEAST_FULL_WORDS, MOST_FULL_WORDS);
    }

    /** Returns how many bytes one rank may have sent to another that are not yet handled. */
    static int credit(int ranks) {
        return 8 * fullWords(ranks) * Long.BYTES;
    }

    /** Returns the words that a message of this many bytes takes. */
    static int stride(int length) {
        return Math.max(1, (length + Long.BYTES - 1) >>> 3);
    }

    static long runHeader(int length, int count) {
        return (long) length << 32 | count;
    }

    static int runLength(long header) {
        return (int) (header >>> 32);
    }

    static int runCount(long header) {
        return (int) header;
    }

    /** Returns the credit that this batch takes. A small one pays for the least memory that a batch holds. */
    int cost() {
        return Math.max(used, MIN_WORDS) * Long.BYTES;
    }

    /** Returns whether the runs fill the batch exactly, and hold as many messages as the sender said. */
    boolean isWellFormed() {
        long at = 0;
        long found = 0;
        while (at < used) {
            int length = runLength(words[(int) at]);
            int count = runCount(words[(int) at]);
            if (length < 0 || length > MAX_MESSAGE_BYTES || count <= 0) {
                return false;
            }
            at += 1 + (long) count * stride(length);
            found += count;
        }
        return at == used && found == messages;
    }
}
