package io.rma4j.transport;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * One rank's view of memory that a group of ranks shares: one block of its own, and its peers' blocks. One thread at a
 * time calls it, without the transport's lock. Its segments are usable from any thread until {@link #close}, whatever
 * the peers do.
 */
public interface SharedMemory extends AutoCloseable {
    /**
     * Makes this rank's block: zeroed, page-aligned, and with its pages reserved. It is called at most once.
     *
     * @throws IOException if there is no room; the message says where, how much there is, and the way out
     */
    MemorySegment allocate(long bytes) throws IOException;

    /** Returns the name, of at most 1,024 bytes, by which peers {@link #map} this rank's block. */
    byte[] name();

    /** Maps a peer's block of {@code bytes} bytes. */
    MemorySegment map(byte[] name, long bytes) throws IOException;

    /** Learns that no more peers will map this rank's block, so that its name can be removed. */
    void unlink();

    /**
     * Unlinks, and unmaps every block.
     *
     * @throws IllegalStateException if an I/O call is using one of them; the call may be repeated
     */
    @Override
    void close();
}
