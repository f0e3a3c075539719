package io.rma4j.internal.sim.net;

/** Which ranks share a host, and what joins the ranks of different hosts and of one. */
public record NetworkModel(LinkCost between, LinkCost within, int ranksPerHost) {
    public int host(int rank) {
        return rank / ranksPerHost;
    }

    boolean isLocal(int from, int to) {
        return host(from) == host(to);
    }

    LinkCost cost(int from, int to) {
        return isLocal(from, to) ? within : between;
    }
}
