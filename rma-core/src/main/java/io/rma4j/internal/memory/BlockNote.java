package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** A shared block's name after its length, in a slot whose size all ranks know. A slot of zeros holds the empty name. */
public final class BlockNote {
    public static final int MAX_NAME = 1024;

    private BlockNote() {}

    /** Returns an empty slot for names up to this long, or up to the limit. */
    public static MemorySegment slot(long longest) {
        return MemorySegment.ofArray(new byte[Long.BYTES + (int) Math.min(longest, MAX_NAME)]);
    }

    public static void write(MemorySegment slot, byte[] name) {
        slot.set(JAVA_LONG_UNALIGNED, 0, (long) name.length);
        // A copy from an array itself would have the JVM generate a type switch, which adds 7 ms to a job's start.
        Copies.bulk(MemorySegment.ofArray(name), 0, slot, Long.BYTES, name.length);
    }

    /** The length comes from a peer. One that does not fit the slot throws. */
    public static byte[] read(MemorySegment slot) {
        MemorySegment written = slot.asSlice(Long.BYTES, slot.get(JAVA_LONG_UNALIGNED, 0));
        byte[] name = new byte[(int) written.byteSize()];
        Copies.bulk(written, 0, MemorySegment.ofArray(name), 0, name.length);
        return name;
    }
}
