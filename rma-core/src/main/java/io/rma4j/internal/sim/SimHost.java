package io.rma4j.internal.sim;

import io.rma4j.internal.local.Blocks;
import io.rma4j.transport.SharedMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The ranks of one host, and the memory that they share. A real waiter polls that memory. A simulated one sleeps, so it
 * is woken whenever another rank of the host has done something that may have changed it.
 */
final class SimHost {
    private static final int SEVERAL = -1;

    private final Cluster cluster;
    private final List<SimRank> ranks = new ArrayList<>();
    private @Nullable Blocks blocks;
    private boolean wakeIsDue;
    private int writer;

    SimHost(Cluster cluster) {
        this.cluster = cluster;
    }

    void add(SimRank rank) {
        ranks.add(rank);
    }

    /** A prediction keeps to messages, whose cost the network's figures give. */
    Optional<SharedMemory> sharedMemory() {
        if (!cluster.scenario.varied()) {
            return Optional.empty();
        }
        blocks = blocks == null ? new Blocks() : blocks;
        return Optional.of(blocks.newView());
    }

    /** Says that a rank may have written to shared memory, or will before it gives up its turn. */
    void mayHaveWritten(int rank) {
        if (wakeIsDue) {
            writer = writer == rank ? rank : SEVERAL;
        } else if (blocks != null) {
            wakeIsDue = true;
            writer = rank;
            long latency = Math.max(1, cluster.scenario.network().within().latency());
            cluster.scheduler.at(cluster.scheduler.now() + latency, this::wake);
        }
    }

    /** Has every rank look at shared memory again, and returns whether there is any. */
    boolean wakeAll() {
        mayHaveWritten(SEVERAL);
        return wakeIsDue;
    }

    private void wake() {
        wakeIsDue = false;
        int skipped = writer;
        for (SimRank rank : ranks) {
            if (rank.number != skipped) {
                rank.lookAgain();
            }
        }
    }
}
