package io.rma4j.internal.collective;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.memory.Copies;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** The collective traffic between this rank and one other: credit each way, and pieces that came before their turn. */
final class PeerChannel {
    /** How many bytes a sender may run ahead of the receives that have been posted. */
    static final long WINDOW = 64 << 10;

    /** What a message costs beside its data. */
    static final long MESSAGE_COST = 64;

    private static final int WORDS = 4;
    private static final int ENTRY_HEADER = WORDS + 1;

    long spent;
    long allowed = WINDOW;
    long promised;
    long granted = WINDOW;

    // Each piece is its words, its length and its data. The head and the tail count longs.
    private long[] early = {};
    private MemorySegment view = MemorySegment.ofArray(early);
    private int head;
    private int tail;

    boolean hasEarly() {
        return head < tail;
    }

    void keep(Message message) {
        Message.require(message.word(3) >= 0, "a collective's message has a negative size");
        int size = entrySize(message.dataLength());
        if (tail + size > early.length) {
            makeRoom(size);
        }
        for (int i = 0; i < WORDS; i++) {
            early[tail + i] = message.word(i);
        }
        early[tail + WORDS] = message.dataLength();
        Copies.bulk(message.frame(), message.dataAt(), view, dataOf(tail), message.dataLength());
        tail += size;
    }

    /** Returns a word of the earliest piece. */
    long word(int index) {
        return early[head + index];
    }

    MemorySegment memory() {
        return view;
    }

    long dataAt() {
        return dataOf(head);
    }

    int dataLength() {
        return (int) word(WORDS);
    }

    void dropEarliest() {
        head += entrySize(dataLength());
        if (head == tail) {
            head = 0;
            tail = 0;
        }
    }

    private static long dataOf(int entry) {
        return (long) (entry + ENTRY_HEADER) * Long.BYTES;
    }

    private static int entrySize(int dataLength) {
        return ENTRY_HEADER + Math.ceilDiv(dataLength, Long.BYTES);
    }

    private void makeRoom(int size) {
        int needed = tail - head + size;
        Message.require(needed <= 4 * WINDOW / Long.BYTES, "it runs ahead of its credit");
        if (2 * needed > early.length) {
            early = Arrays.copyOf(early, 2 * needed);
            view = MemorySegment.ofArray(early);
        }
        System.arraycopy(early, head, early, 0, tail - head);
        tail -= head;
        head = 0;
    }
}
