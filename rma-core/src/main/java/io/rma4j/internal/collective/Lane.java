package io.rma4j.internal.collective;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.memory.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The collective traffic between this rank and one other: credit each way, and pieces that came before their turn. */
final class Lane {
    /** How many bytes a sender may run ahead of the receives that have been posted. */
    static final long WINDOW = 64 << 10;

    /** What a message costs beside its data. */
    static final long MESSAGE_COST = 64;

    private static final int WORDS = 4;
    private static final int ENTRY_HEADER = (WORDS + 1) * Long.BYTES;

    long spent;
    long allowed = WINDOW;
    long promised;
    long granted = WINDOW;

    private MemorySegment early = Buffer.NONE.memory();
    private long head;
    private long tail;

    boolean hasEarly() {
        return head < tail;
    }

    void keep(Message message) {
        long size = entrySize(message.dataLength());
        if (tail + size > early.byteSize()) {
            makeRoom(size);
        }
        for (int i = 0; i < WORDS; i++) {
            early.set(JAVA_LONG_UNALIGNED, tail + (long) i * Long.BYTES, message.word(i));
        }
        early.set(JAVA_LONG_UNALIGNED, tail + WORDS * Long.BYTES, message.dataLength());
        MemorySegment.copy(message.frame(), message.dataAt(), early, tail + ENTRY_HEADER, message.dataLength());
        tail += size;
    }

    /** Returns a word of the earliest piece. */
    long word(int index) {
        return early.get(JAVA_LONG_UNALIGNED, head + (long) index * Long.BYTES);
    }

    MemorySegment memory() {
        return early;
    }

    long dataAt() {
        return head + ENTRY_HEADER;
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

    private static long entrySize(int dataLength) {
        return ENTRY_HEADER + ((dataLength + 7L) & -Long.BYTES);
    }

    private void makeRoom(long size) {
        long needed = tail - head + size;
        Message.require(needed <= 4 * WINDOW, "it runs ahead of its credit");
        MemorySegment next =
                2 * needed <= early.byteSize() ? early : Arena.ofAuto().allocate(2 * needed, Long.BYTES);
        MemorySegment.copy(early, head, next, 0, tail - head);
        early = next;
        tail -= head;
        head = 0;
    }
}
