package io.rma4j.workload;

import java.util.List;

/**
 * One step of a rank's stream: an immutable value.
 *
 * <p>Messages match by source and tag, in order. A receive does not know its size. Asynchronous sends and receives take
 * their request numbers from one counter per rank, which starts at 0.
 */
public sealed interface Operation {
    /** A buffered send: the rank goes on without waiting for the receive. */
    record Send(int source, int target, int tag, long bytes) implements Operation {}

    /** Starts a send, which the rank need never wait for. */
    record SendAsync(int source, int target, int tag, long bytes, long request) implements Operation {}

    /** Waits for a message. */
    record Receive(int source, int target, int tag) implements Operation {}

    /** Starts a receive. */
    record ReceiveAsync(int source, int target, int tag, long request) implements Operation {}

    /** Waits for one request. */
    record Wait(long request) implements Operation {}

    /** Waits for each of some requests, of which there may be none. */
    record WaitAll(List<Long> requests) implements Operation {
        /** Copies the list. */
        public WaitAll {
            requests = List.copyOf(requests);
        }
    }

    /** Computes for a time. */
    record Delay(double seconds) implements Operation {
        /** Returns the time to the nearest nanosecond. */
        public long nanoseconds() {
            return Math.round(seconds * 1e9);
        }
    }

    /** The rank has finished. */
    record End() implements Operation {}
}
