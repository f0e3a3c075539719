package io.rma4j.bench.workload;

import io.rma4j.Communicator;
import io.rma4j.sim.Network;
import io.rma4j.sim.Simulator;
import io.rma4j.workload.Replay;
import io.rma4j.workload.Workload;
import java.lang.foreign.MemorySegment;

/**
 * Three timings of a link between two ranks, in seconds, which fix the three figures of the network model.
 *
 * @param send the time inside a call that sends a small message
 * @param oneWay half the round trip of a small message
 * @param swaps the time of {@link #SWAPS}
 */
record Probes(double send, double oneWay, double swaps) {
    /** Both directions at once, as in a halo exchange: on loopback they compete for the cores. */
    static final Workload SWAPS = Workload.of("swaps", 2, rank -> {
        for (int i = 0; i < 32; i++) {
            rank.sendReceive(1 - rank.rank(), 0, 256 << 10, 1 - rank.rank(), 0);
        }
    });

    private static final int ROUND_TRIPS = 1_000;
    private static final double LEAST_BANDWIDTH = 1e3;
    private static final double MOST_BANDWIDTH = 1e13;
    private static final double TOLERANCE = 1.002;

    /** Both ranks call it, with a replay of {@link #SWAPS}. */
    static Probes measure(Communicator world, Replay swaps) {
        MemorySegment word = MemorySegment.ofArray(new long[1]);
        int peer = 1 - world.rank();
        long sending = 0;
        world.barrier();
        long start = System.nanoTime();
        for (int turn = 0; turn < 2 * ROUND_TRIPS; turn++) {
            if (turn % 2 == world.rank()) {
                long before = System.nanoTime();
                world.send(peer, 0, word);
                sending += System.nanoTime() - before;
            } else {
                world.receive(peer, 0, word);
            }
        }
        double oneWay = (System.nanoTime() - start) / 2e9 / ROUND_TRIPS;
        return new Probes(sending / 1e9 / ROUND_TRIPS, oneWay, Measurement.seconds(world, swaps, false));
    }

    /** Returns the network on which the simulator repeats these timings. */
    Network fit() {
        // A large message is a handshake and several pieces, so only the simulator knows what a bandwidth comes to.
        Replay replay = Replay.of(SWAPS);
        double low = LEAST_BANDWIDTH;
        double high = MOST_BANDWIDTH;
        while (high > low * TOLERANCE) {
            double middle = Math.sqrt(low * high);
            if (predict(network(middle), replay, false) > swaps) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return network(high);
    }

    /** Returns the seconds that a replay of two ranks takes on a network. */
    static double predict(Network network, Replay replay, boolean computes) {
        Simulator simulator = Simulator.of(2).network(network);
        return Prediction.of(simulator, replay, computes).time().toNanos() / 1e9;
    }

    private Network network(double bandwidth) {
        // The model charges the overhead at both ends, and the two must fit in the one-way time.
        double overhead = Math.min(send, oneWay / 2);
        return Network.of(Prediction.duration(oneWay - 2 * overhead), Prediction.duration(overhead), bandwidth);
    }
}
