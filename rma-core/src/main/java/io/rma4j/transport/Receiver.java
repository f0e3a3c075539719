package io.rma4j.transport;

import java.lang.foreign.MemorySegment;

/** Takes what a transport has received. It is called only from {@link Transport#poll}, and never blocks or throws. */
public interface Receiver {
    /**
     * Takes one frame, whose bytes it may read until it returns. It may call {@link Transport#offer} meanwhile.
     *
     * @return false to have the same frame delivered again by a later poll, before any other from that peer
     */
    boolean onFrame(int peer, MemorySegment buffer, long offset, int length);

    /**
     * Sees a long frame of which only the first {@code received} bytes have come, and may read the next ones straight to
     * where they belong. Those bytes count as received, but their place in the buffer holds nothing, also when {@link
     * #onFrame} delivers the frame at last. A transport need never call this.
     *
     * @return whether it called {@code rest}; if not, the transport reads on into its own buffer
     */
    default boolean onPartialFrame(int peer, MemorySegment buffer, long offset, int received, int length, Rest rest) {
        return false;
    }

    /** The bytes of a frame that have yet to be received. It is valid until {@link #onPartialFrame} returns. */
    interface Rest {
        /**
         * Moves the next bytes that have arrived into native memory, without blocking, and returns how many. It is
         * called at most once.
         *
         * @throws IllegalStateException if the memory's arena is closed
         */
        int read(MemorySegment into);
    }

    /** Learns that a peer is gone without an orderly close, after every frame that did arrive from it. */
    void onLost(int peer, String reason);
}
