package io.rma4j.bench.workload;

import io.rma4j.workload.Rank;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/** The cycles of each step of each phase of LAMMPS, which are the same on every rank. */
final class Costs {
    private final Map<Phase, long[]> cycles = new EnumMap<>(Phase.class);
    private final double hertz;

    Costs(Domain domain, Section cfg) {
        hertz = cfg.positive("cpu_freq");
        double routerHertz = cfg.positive("router_freq", 800e6);
        double speedup = cfg.positive("cpu_sim_speedup", 1);
        for (Phase phase : Phase.values()) {
            long[] steps = new long[phase.steps()];
            for (int step = 0; step < steps.length; step++) {
                double unscaled = phase.cycles(step, domain.volumePerRank(), domain.pointsPerRank());
                double scaled = Math.max(0, unscaled * routerHertz / hertz / speedup + 0.5);
                if (scaled >= 0x1p63 || Double.isInfinite(scaled / hertz)) {
                    throw new IllegalArgumentException("one step would compute for " + scaled + " cycles at " + hertz
                            + " Hz, too long to count; check cpu_freq, router_freq and cpu_sim_speedup in jobs.cfg");
                }
                steps[step] = (long) scaled;
            }
            cycles.put(phase, steps);
        }
    }

    void compute(Rank rank, Phase phase, int step) {
        rank.compute(Objects.requireNonNull(cycles.get(phase))[step], hertz);
    }
}
