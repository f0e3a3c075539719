package io.rma4j.internal.sim;

/** Works out when frames arrive, given who else is using the wires. */
final class Fabric {
    private final Topology topology;
    private final Jitter jitter;

    // The times at which each host's two directions, and each rank's way to its own host, are next free.
    private final long[] outboundFree;
    private final long[] inboundFree;
    private final long[] localFree;

    Fabric(Topology topology, int ranks, Jitter jitter) {
        this.topology = topology;
        this.jitter = jitter;
        outboundFree = new long[topology.host(ranks - 1) + 1];
        inboundFree = new long[outboundFree.length];
        localFree = new long[ranks];
    }

    Medium medium(int from, int to) {
        return topology.medium(from, to);
    }

    /** Returns the time at which a frame that is sent at {@code time} reaches the other host, if nothing is in its way. */
    long travel(int from, int to, int bytes, long time) {
        Medium medium = medium(from, to);
        boolean local = topology.isLocal(from, to);
        long[] free = local ? localFree : outboundFree;
        int wire = local ? from : topology.host(from);
        free[wire] = Math.max(time, free[wire]) + medium.timeToSend(bytes);
        return free[wire] + medium.latency() + jitter.detour(from, to);
    }

    /** Returns the time at which a frame that reaches its host at {@code time} is in, behind those that came before. */
    long land(int from, int to, int bytes, long time) {
        if (topology.isLocal(from, to)) {
            return time;
        }
        int host = topology.host(to);
        inboundFree[host] = Math.max(time, inboundFree[host] + medium(from, to).timeToSend(bytes));
        return inboundFree[host];
    }
}
