package io.rma4j.internal.sim.net;

import io.rma4j.internal.topology.Hosts;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * What joins the ranks of different hosts and of one, and which ranks share a host.
 *
 * @param placed whether the user has chosen the ranks of a host, so that no seed may
 */
public record NetworkModel(LinkCost between, LinkCost within, int ranksPerHost, boolean placed) {
    /** A seed puts no more ranks than this on a host, as each maps the windows of all the others. */
    private static final int LARGEST_HOST = 16;

    /** Where ranks share hosts, each gathers a name from all the others for a window, which costs the square of this. */
    private static final int LARGEST_VARIED_JOB = 512;

    private static final int PLACEMENTS = 4;

    /** Puts ranks on hosts: as stated, or if there is a choice and a seed, apart, together, in blocks or scattered. */
    public Hosts place(int ranks, @Nullable SplittableRandom random) {
        int[] hosts = new int[ranks];
        if (placed || random == null || ranks > LARGEST_VARIED_JOB) {
            Arrays.setAll(hosts, rank -> rank / ranksPerHost);
            return new Hosts(hosts);
        }
        int few = random.nextInt(2, Math.clamp(ranks, 3, 5));
        switch (random.nextInt(PLACEMENTS)) {
            case 0 -> Arrays.setAll(hosts, rank -> rank);
            case 1 -> Arrays.setAll(hosts, rank -> rank / LARGEST_HOST);
            case 2 -> Arrays.setAll(hosts, rank -> rank / few);
            default -> Arrays.setAll(hosts, _ -> random.nextInt(Math.ceilDiv(ranks, few)));
        }
        return new Hosts(hosts);
    }
}
