package io.rma4j.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.agrona.BitUtil;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/**
 * The block in which one rank receives: its state, a count of the peers that have mapped it, the senders' ranks, and a
 * ring for each sender.
 */
final class ReceiveBlock {
    private static final VarHandle INT = JAVA_INT.varHandle();

    private static final long STATE = 0;
    private static final long MAPPINGS = 4;
    private static final long SENDERS = 8;
    private static final int OPEN = 0;
    private static final int CLOSED = 1;
    private static final int FAILED = 2;

    private final MemorySegment memory;
    private final int senders;
    private final int ringBytes;

    ReceiveBlock(MemorySegment memory, int senders, int ringBytes) {
        this.memory = memory;
        this.senders = senders;
        this.ringBytes = ringBytes;
    }

    /** Returns the size of a receive block, which is also where the ring after its last would start. */
    static long bytes(int senders, int ringBytes) {
        return ringOffset(senders, senders, ringBytes);
    }

    private static long ringOffset(int slot, int senders, int ringBytes) {
        long header = BitUtil.align(SENDERS + (long) Integer.BYTES * senders, RingWriter.RECORD_ALIGNMENT);
        return header + (long) slot * (ringBytes + RingBufferDescriptor.TRAILER_LENGTH);
    }

    /** Gives a ring to each of {@code ranks}. The owner calls this before anyone maps the block. */
    void assign(int[] ranks) {
        MemorySegment.copy(ranks, 0, memory, JAVA_INT, SENDERS, ranks.length);
    }

    MemorySegment ringFrom(int sender) throws IOException {
        for (int slot = 0; slot < senders; slot++) {
            if (memory.get(JAVA_INT, SENDERS + (long) Integer.BYTES * slot) == sender) {
                return memory.asSlice(
                        ringOffset(slot, senders, ringBytes), ringBytes + (long) RingBufferDescriptor.TRAILER_LENGTH);
            }
        }
        throw new IOException("it does not expect rank " + sender + " on its host");
    }

    /** Counts one peer that has mapped the block, and returns whether it was the last, so that the name can go. */
    boolean countMapping() {
        return (int) INT.getAndAdd(memory, MAPPINGS, 1) == senders - 1;
    }

    void markEnded(boolean orderly) {
        // Release: a peer that sees the end must also see every frame sent before it.
        INT.setRelease(memory, STATE, orderly ? CLOSED : FAILED);
    }

    boolean isOpen() {
        return (int) INT.getAcquire(memory, STATE) == OPEN;
    }

    boolean endedWell() {
        return (int) INT.getAcquire(memory, STATE) == CLOSED;
    }
}
