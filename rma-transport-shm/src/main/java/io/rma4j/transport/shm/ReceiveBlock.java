package io.rma4j.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/**
 * The block in which one rank receives: its state, a count of the peers that have mapped it, its {@link Doorbell}, the
 * senders' ranks, and a ring for each sender.
 */
final class ReceiveBlock {
    private static final int STATE = 0;
    private static final int MAPPINGS = 4;
    private static final int ASLEEP = 8;
    private static final int DOORBELL_DESCRIPTOR = 12;
    private static final int DOORBELL_INODE = 16;
    private static final int SENDERS = 24;

    private static final int OPEN = 0;
    private static final int CLOSED = 1;
    private static final int FAILED = 2;

    private final MemorySegment memory;
    private final ByteBuffer header;
    private final int senders;
    private final int ringBytes;

    ReceiveBlock(MemorySegment memory, int senders, int ringBytes) {
        this.memory = memory;
        this.header = memory.asSlice(0, ringOffset(0, senders, ringBytes))
                .asByteBuffer()
                .order(ByteOrder.nativeOrder());
        this.senders = senders;
        this.ringBytes = ringBytes;
    }

    /** Returns the size of a receive block, which is also where the ring after its last would start. */
    static long bytes(int senders, int ringBytes) {
        return ringOffset(senders, senders, ringBytes);
    }

    private static long ringOffset(int slot, int senders, int ringBytes) {
        long header = (SENDERS + (long) Integer.BYTES * senders + RingWriter.RECORD_ALIGNMENT - 1)
                & -RingWriter.RECORD_ALIGNMENT;
        return header + (long) slot * (ringBytes + RingBufferDescriptor.TRAILER_LENGTH);
    }

    /** Gives a ring to each of {@code ranks}. The owner calls this before anyone maps the block. */
    void assign(int[] ranks) {
        for (int slot = 0; slot < ranks.length; slot++) {
            header.putInt(SENDERS + Integer.BYTES * slot, ranks[slot]);
        }
    }

    MemorySegment ringFrom(int sender) throws IOException {
        for (int slot = 0; slot < senders; slot++) {
            if (header.getInt(SENDERS + Integer.BYTES * slot) == sender) {
                return memory.asSlice(
                        ringOffset(slot, senders, ringBytes), ringBytes + (long) RingBufferDescriptor.TRAILER_LENGTH);
            }
        }
        throw new IOException("it does not expect rank " + sender + " on its host");
    }

    /** Counts one peer that has mapped the block, and returns whether it was the last, so that the name can go. */
    boolean countMapping() {
        return (int) JAVA_INT.varHandle().getAndAdd(memory, (long) MAPPINGS, 1) == senders - 1;
    }

    void markEnded(boolean orderly) {
        // Release: a peer that sees the end must also see every frame sent before it.
        VarHandle.releaseFence();
        header.putInt(STATE, orderly ? CLOSED : FAILED);
    }

    boolean isOpen() {
        return getAcquire(STATE) == OPEN;
    }

    boolean endedWell() {
        return getAcquire(STATE) == CLOSED;
    }

    /** Tells peers which pipe wakes the owner. It comes before the first {@link #setAsleep}. */
    void setDoorbell(int descriptor, long inode) {
        header.putInt(DOORBELL_DESCRIPTOR, descriptor).putLong(DOORBELL_INODE, inode);
        VarHandle.releaseFence();
    }

    int doorbellDescriptor() {
        return header.getInt(DOORBELL_DESCRIPTOR);
    }

    long doorbellInode() {
        return header.getLong(DOORBELL_INODE);
    }

    /** The owner sets this before it sleeps. The sender that rings its doorbell clears it, so that others need not. */
    void setAsleep(boolean asleep) {
        header.putInt(ASLEEP, asleep ? 1 : 0);
        VarHandle.fullFence();
    }

    boolean isAsleep() {
        return getAcquire(ASLEEP) != 0;
    }

    private int getAcquire(int index) {
        int value = header.getInt(index);
        VarHandle.acquireFence();
        return value;
    }
}
