package io.rma4j.internal.collective;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.memory.Copies;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The collective traffic between this rank and one other: credit each way, and the pieces that wait to be taken. Those
 * are records that came before their turn, and messages in a {@link SlotRing}.
 */
final class PeerChannel {
    /** How many bytes of records a sender may run ahead of the receives that have been posted. */
    static final long WINDOW = 64 << 10;

    /** What a message costs beside its data. */
    static final long MESSAGE_COST = 64;

    private static final int WORDS = 4;
    private static final int ENTRY_HEADER = WORDS + 1;

    long spent;
    long allowed = WINDOW;
    long promised;
    long granted = WINDOW;

    // How many whole messages have passed each way.
    int sent;
    int received;

    @Nullable
    SlotRing ringOut;

    @Nullable
    SlotRing ringIn;

    /** Whether the receiver has left the ring full for long, so that this rank sends records rather than wait again. */
    boolean overflows;

    // The next piece, as found by peek: its words and its data.
    final long[] words = new long[WORDS];
    MemorySegment memory = Steps.NOTHING;
    long dataAt;
    int dataLength;

    private @Nullable SlotRing peekedRing;

    // Each early piece is its words, its length and its data. The head and the tail count longs.
    private long[] early = {};
    private MemorySegment view = Steps.NOTHING;
    private int head;
    private int tail;

    /** Returns whether the next piece from the peer waits here. */
    boolean hasNext() {
        return head < tail || (ringIn != null && ringIn.lengthOf(received) >= 0);
    }

    /** Finds the next piece, once {@link #hasNext}. A slot that holds the next message comes before any record. */
    void peek() {
        dataLength = ringIn == null ? -1 : ringIn.lengthOf(received);
        peekedRing = dataLength < 0 ? null : ringIn;
        if (peekedRing != null) {
            for (int i = 0; i < WORDS - 1; i++) {
                words[i] = peekedRing.word(i);
            }
            words[WORDS - 1] = dataLength;
            memory = peekedRing.memory;
            dataAt = peekedRing.dataAt();
        } else {
            System.arraycopy(early, head, words, 0, WORDS);
            dataLength = (int) early[head + WORDS];
            memory = view;
            dataAt = dataOf(head);
        }
    }

    /** Drops the piece that {@link #peek} found. */
    void drop() {
        if (peekedRing != null) {
            peekedRing.free();
            // The receive was posted for a record, but the message has used no credit.
            promised -= MESSAGE_COST + dataLength;
            return;
        }
        head += entrySize(dataLength);
        if (head == tail) {
            head = 0;
            tail = 0;
        }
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
