package io.rma4j.transport;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One rank's view of memory that a group of ranks reaches by RDMA: one segment of its own, and its peers' segments. It is
 * called under the lock of its {@link Transport}, and never waits for a peer.
 *
 * <p>Transfers have no order among themselves or with frames. The library gives them one.
 */
public interface RemoteMemory extends AutoCloseable {
    /** A put or a get. It touches the caller's buffer only inside {@link #advance}, so it may be abandoned. */
    interface Transfer {
        /**
         * Does what can be done now, and is called again after each {@link Transport#poll}. If the peer is lost, the
         * transfer never ends, and the transport reports the loss.
         *
         * @return whether all the data is in the memory that it was bound for
         * @throws IllegalStateException if the buffer's arena is closed
         */
        boolean advance();
    }

    /** Returns the size from which a transfer is better made here than in frames. It needs no lock. */
    long threshold();

    /**
     * Lets peers reach this rank's native segment until this object or the transport is closed. It is called at most
     * once.
     *
     * @param beforeFree what a thread that closes the segment's arena meanwhile must run, with no lock, before the memory
     *     is freed; it returns once no transfer can reach the memory
     * @return the key, of 1 to 1,024 bytes, that peers give to {@link #put} and {@link #get}
     * @throws IOException if the memory cannot be registered; the message says why, and the way out
     */
    byte[] register(MemorySegment memory, Runnable beforeFree) throws IOException;

    /**
     * Prepares to copy a buffer, which may be heap, confined or over 2 GiB, to an offset in a peer's segment.
     *
     * @return null if RDMA does not reach that peer, so that frames must carry the data
     */
    @Nullable
    Transfer put(int peer, byte[] key, long offset, MemorySegment source);

    /** Prepares to fill a buffer from an offset in a peer's segment, and is otherwise like {@link #put}. */
    @Nullable
    Transfer get(int peer, byte[] key, long offset, MemorySegment destination);

    /**
     * Unregisters the segment, and forgets the peers' keys. It is called when no transfer from or to this rank is under
     * way or will start, or else after the transport has closed. Closing twice is harmless.
     */
    @Override
    void close();
}
