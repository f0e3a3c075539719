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

    /** Learns that a peer is gone without an orderly close, after every frame that did arrive from it. */
    void onLost(int peer, String reason);
}
