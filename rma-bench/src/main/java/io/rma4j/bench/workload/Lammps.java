package io.rma4j.bench.workload;

import io.rma4j.workload.Rank;
import io.rma4j.workload.Skeleton;
import java.util.List;

/** LAMMPS: time steps of molecular dynamics, with halo exchanges for short-range forces and FFTs for long-range ones. */
final class Lammps implements Skeleton {
    static final int TAG = 0;

    private static final int MAX_REPLICAS = 1_000;
    private static final int FLAG_BYTES = 4;
    private static final int SCALAR_BYTES = 8;
    private static final int TENSOR_BYTES = 48;

    /** Neighbour lists are not checked until they are this many steps old. */
    private static final int UNCHECKED_STEPS = 5;

    /** The share of checks that find them stale. */
    private static final double REBUILDS_PER_CHECK = 0.196428571429;

    private final Domain domain;
    private final Costs costs;
    private final Fft fft;
    private final int steps;

    private Lammps(Domain domain, Costs costs, int steps) {
        this.domain = domain;
        this.costs = costs;
        this.steps = steps;
        fft = new Fft(domain);
    }

    static Lammps of(int size, Section cfg) {
        Domain domain = Domain.of(
                size,
                cfg.integer("num_x_replicas", 1, MAX_REPLICAS, 1),
                cfg.integer("num_y_replicas", 1, MAX_REPLICAS, 1),
                cfg.integer("num_z_replicas", 1, MAX_REPLICAS, 1));
        return new Lammps(domain, new Costs(domain, cfg), cfg.integer("num_time_steps", 0, Integer.MAX_VALUE, 100));
    }

    @Override
    public void run(Rank rank) {
        Halo halo = new Halo(rank, domain, costs);
        List<Fft.Transpose> transposes = fft.transposes(rank.rank());
        int age = 0;
        double rebuildsDue = 0;
        for (int step = 0; step < steps; step++) {
            computeThenReduce(rank, Phase.START, 0, TENSOR_BYTES);
            rank.allReduce(TENSOR_BYTES);
            if (age >= UNCHECKED_STEPS) {
                computeThenReduce(rank, Phase.CHECK, 0, FLAG_BYTES);
                rebuildsDue += REBUILDS_PER_CHECK;
            }
            if (rebuildsDue > 1) {
                rebuildsDue -= 1;
                age = 0;
                rebuild(rank, halo);
            } else {
                age++;
                halo.forwardPositions();
            }
            longRangeForces(rank, halo, transposes);
            halo.reverseForces();
            halo.forwardConstraints();
            computeThenReduce(rank, Phase.FINAL, 0, SCALAR_BYTES);
            rank.allReduce(TENSOR_BYTES);
        }
    }

    private void rebuild(Rank rank, Halo halo) {
        halo.migrateAtoms();
        halo.rebuildGhosts();
        for (int i = 0; i < Phase.END.steps(); i++) {
            computeThenReduce(rank, Phase.END, i, FLAG_BYTES);
        }
    }

    private void longRangeForces(Rank rank, Halo halo, List<Fft.Transpose> transposes) {
        halo.gatherCharge();
        for (int i = 0; i < transposes.size(); i++) {
            costs.compute(rank, Phase.FFT, i);
            transposes.get(i).run(rank);
        }
        halo.spreadField();
        computeThenReduce(rank, Phase.ENERGY, 0, TENSOR_BYTES);
    }

    private void computeThenReduce(Rank rank, Phase phase, int step, int bytes) {
        costs.compute(rank, phase, step);
        rank.allReduce(bytes);
    }
}
