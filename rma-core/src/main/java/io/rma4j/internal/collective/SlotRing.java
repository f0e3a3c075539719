package io.rma4j.internal.collective;

import io.rma4j.internal.memory.Copies;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/**
 * One end of a ring in shared memory, which carries one rank's small collective messages to one other. They skip the
 * transport and its handlers: the receiver looks at the next slot only when it wants a message, and takes the data from
 * there. Messages may also go as records, so a slot says which of all the pair's messages it holds.
 *
 * <p>The memory is the count of slots that the receiver has freed, and then the slots. A slot is a tag, the collective's
 * number, signature and size, and the data. A tag is the slot's serial number (32 bits), the message's (20), and the
 * length (12).
 */
final class SlotRing {
    static final int MAX_DATA = 608;

    private static final int LINE_PAIR = 128;
    private static final int HEADER = 4 * Long.BYTES;
    private static final int SLOT = HEADER + MAX_DATA;
    private static final int LENGTH_BITS = 12;
    private static final int MESSAGE_MASK = (1 << 20) - 1;

    /** What all the rings of a communicator may take. */
    private static final int BUDGET = 512 << 10;

    private static final int FEWEST_SLOTS = 4;
    private static final int MOST_SLOTS = 32;

    final MemorySegment memory;

    private final LongBuffer words;
    private final int slots;

    /** How many slots this end has written or freed. */
    private int done;

    /** At the sender, the receiver's count when it was last read. */
    private int freed;

    /** Uses the ring from one rank to another, within a block of {@link #bytes}. */
    SlotRing(MemorySegment block, int ranks, int from, int to) {
        long size = bytes(ranks) / ranks / (ranks - 1);
        this.memory = block.asSlice(size * (from * (ranks - 1L) + (to < from ? to : to - 1)), size);
        this.words = memory.asByteBuffer().order(ByteOrder.nativeOrder()).asLongBuffer();
        this.slots = (int) (size / SLOT);
    }

    /** Returns the size of all the rings of two or more ranks, or 0 if they are too many to have any. */
    static long bytes(int ranks) {
        long rings = ranks * (ranks - 1L);
        long slots = Math.min(MOST_SLOTS, Long.highestOneBit(BUDGET / rings / SLOT));
        return slots < FEWEST_SLOTS ? 0 : rings * (LINE_PAIR + slots * SLOT);
    }

    boolean hasRoom() {
        if (done - freed == slots) {
            freed = (int) words.get(0);
            // Acquire: the receiver's loads from a slot must come before this rank's next stores to it.
            VarHandle.acquireFence();
        }
        return done - freed != slots;
    }

    /** Writes the pair's message with this serial number, once {@link #hasRoom}. */
    void write(int message, CallSequence call, MemorySegment data, int length) {
        int at = slot();
        Copies.bulk(data, 0, memory, dataAt(), length);
        words.put(at + 1, call.number());
        words.put(at + 2, call.signature());
        words.put(at + 3, call.size());
        // Release: a receiver that sees the tag must see the rest.
        VarHandle.releaseFence();
        words.put(at, tag(message) | length);
        done++;
    }

    /** Returns the length of the pair's message with this serial number, or -1 unless the next slot holds that. */
    int lengthOf(int message) {
        long length = words.get(slot()) ^ tag(message);
        // Acquire: this pairs with the release in write.
        VarHandle.acquireFence();
        return length >= 0 && length <= MAX_DATA ? (int) length : -1;
    }

    /** Returns one of the three words that name the next slot's collective. */
    long word(int index) {
        return words.get(slot() + 1 + index);
    }

    long dataAt() {
        return (long) slot() * Long.BYTES + HEADER;
    }

    void free() {
        // Release: this pairs with the acquire in hasRoom.
        VarHandle.releaseFence();
        words.put(0, ++done);
    }

    private long tag(int message) {
        return (long) (done + 1) << 32 | (long) (message & MESSAGE_MASK) << LENGTH_BITS;
    }

    private int slot() {
        return (LINE_PAIR + (done & (slots - 1)) * SLOT) / Long.BYTES;
    }
}
