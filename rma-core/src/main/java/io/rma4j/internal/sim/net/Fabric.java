package io.rma4j.internal.sim.net;

import io.rma4j.internal.topology.Hosts;

/** Works out when frames arrive, given who else is using the wires. */
public final class Fabric {
    private final NetworkModel network;
    private final Hosts hosts;
    private final Jitter jitter;

    // The times at which each host's two directions, and each rank's way to its own host, are next free.
    private final long[] outboundFree;
    private final long[] inboundFree;
    private final long[] localFree;

    public Fabric(NetworkModel network, Hosts hosts, Jitter jitter) {
        this.hosts = hosts;
        this.network = network;
        this.jitter = jitter;
        outboundFree = new long[hosts.count()];
        inboundFree = new long[outboundFree.length];
        localFree = new long[hosts.ranks()];
    }

    public LinkCost cost(int from, int to) {
        return isLocal(from, to) ? network.within() : network.between();
    }

    /** Returns the time at which a frame that is sent at {@code time} reaches the other host, if nothing is in its way. */
    public long travel(int from, int to, int bytes, long time) {
        LinkCost cost = cost(from, to);
        boolean local = isLocal(from, to);
        long[] free = local ? localFree : outboundFree;
        int wire = local ? from : hosts.of(from);
        free[wire] = Math.max(time, free[wire]) + cost.timeToSend(bytes);
        return free[wire] + cost.latency() + jitter.extraLatency(from, to);
    }

    /** Returns the time at which a frame that reaches its host at {@code time} is in, behind those that came before. */
    public long land(int from, int to, int bytes, long time) {
        if (isLocal(from, to)) {
            return time;
        }
        int host = hosts.of(to);
        inboundFree[host] = Math.max(time, inboundFree[host] + cost(from, to).timeToSend(bytes));
        return inboundFree[host];
    }

    private boolean isLocal(int from, int to) {
        return hosts.of(from) == hosts.of(to);
    }
}
