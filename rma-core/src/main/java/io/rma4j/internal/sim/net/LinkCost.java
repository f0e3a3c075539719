package io.rma4j.internal.sim.net;

/** The cost of a frame on one kind of link: times in nanoseconds, and bandwidth in bytes per second. */
public record LinkCost(long latency, long overhead, double bandwidth) {
    /** Room for a sender on a link that holds little in flight. */
    private static final long LEAST_CAPACITY = 256 << 10;

    private static final long MOST_CAPACITY = 64 << 20;

    long timeToSend(int bytes) {
        return Math.round(bytes * 1e9 / bandwidth);
    }

    /** Returns how many unread bytes a link holds: enough that back-pressure never slows a steady stream. */
    public long capacity() {
        return (long) Math.min(MOST_CAPACITY, LEAST_CAPACITY + bandwidth * 2e-9 * (double) (latency + overhead));
    }

    @Override
    public String toString() {
        return "latency " + latency + " ns, overhead " + overhead + " ns, " + bandwidth / 1e9 + " GB/s";
    }
}
