package io.rma4j.transport;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/**
 * Carries one rank's frames to and from its peers.
 *
 * <p><b>Order.</b> Frames between two ranks arrive whole, once, and in the order offered.
 *
 * <p><b>Back-pressure.</b> A transport holds a bounded number of bytes for each peer, and refuses an offer beyond it.
 *
 * <p><b>Buffers.</b> A transport is done with the caller's memory when {@link #offer} returns. A receiver is done with
 * the transport's when {@link Receiver#onFrame} returns.
 *
 * <p><b>Failure.</b> Trouble with a peer is reported once, through {@link Receiver#onLost}, and never thrown. Frames
 * for a peer that is lost or closed are accepted and dropped.
 *
 * <p><b>Threads.</b> Calls come from any thread, platform or virtual, interrupted or not, but one at a time and ordered
 * by a lock. Only {@link #await} and {@link #wakeUp} run beside the others. A transport needs no thread of its own.
 *
 * <p><b>Errors.</b> If an {@link Error} such as a full heap or stack interrupts a call, the rank fails, but still polls
 * and offers until it closes. No frame may then be sent or delivered twice, or in part; the peer may be reported lost.
 */
public interface Transport {
    /** Returns what peers need to reach this rank. */
    byte[] address();

    /**
     * Learns every rank's {@link #address}, in rank order. Entries of peers that it does not carry mean nothing. It must
     * not wait for other ranks.
     */
    void connect(List<byte[]> addresses) throws IOException;

    /** Learns that every rank has returned from {@link #connect}. The methods below are called only afterwards. */
    default void start() throws IOException {}

    /** Returns the size of the largest frame: at least 256 bytes, and the same at both ends. */
    int maxFrame();

    /**
     * Sends one frame at once, without blocking: the first {@code headLength} bytes of {@code head}, then {@code
     * bodyLength} bytes of {@code body}. The body is the user's memory, and may be heap, confined or over 2 GiB.
     *
     * @return false, having taken nothing, if there is no room until after a later poll
     * @throws IllegalStateException if the body's arena is closed; the rank then fails, and calls only {@link #poll},
     *     {@code offer} and {@link #close}, so the peer must not see part of this frame as a whole one
     */
    boolean offer(int peer, MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength);

    /**
     * Moves output that was held back, and delivers a bounded amount of input, without blocking. Waiting callers spin on
     * this, so it should be cheap and allocate nothing.
     *
     * @return whether anything moved; a frame that the receiver refused does not count
     */
    boolean poll(Receiver receiver);

    /** Asks that the death of {@code peer} be reported even if no frame passes. Both ends of a pair ask. */
    void monitor(int peer);

    /** Does slow housekeeping, such as looking for dead peers. It is called about twenty times a second. */
    default void tick() {}

    /**
     * Blocks until {@link #poll} may have work, or about {@code nanos} have passed. One thread at a time calls it,
     * without the lock, perhaps during or after {@link #close}.
     *
     * @return false at once if this transport cannot wait for input, or not for so short a time; the caller then sleeps
     *     instead
     */
    default boolean await(long nanos) {
        return false;
    }

    /** Makes the current or the next {@link #await} return. Any thread may call it, without the lock, at any time. */
    default void wakeUp() {}

    /** Returns a new, empty set of mappings, if the peers of this transport can map one another's memory. */
    default Optional<SharedMemory> sharedMemory() {
        return Optional.empty();
    }

    /**
     * Returns a new, empty set of registrations, if this transport can reach its peers' memory without their help. It is
     * called without the lock, and all ranks must give the same answer.
     */
    default Optional<RemoteMemory> remoteMemory() {
        return Optional.empty();
    }

    /**
     * Spends a bounded time delivering the frames that it has accepted, and releases everything. It may be called at any
     * point after the transport was opened.
     *
     * @param orderly whether the job ended well; if not, peers must see this rank as lost
     */
    void close(boolean orderly);
}
