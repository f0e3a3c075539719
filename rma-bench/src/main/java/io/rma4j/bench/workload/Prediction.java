package io.rma4j.bench.workload;

import io.rma4j.sim.Report;
import io.rma4j.sim.Simulator;
import io.rma4j.workload.Replay;
import java.time.Duration;

/** Replays a workload in the simulator, where its delays take virtual time. */
public final class Prediction {
    private Prediction() {}

    /** Returns what the replay takes on a simulator of its size, with the workload's delays or without. */
    public static Report of(Simulator simulator, Replay replay, boolean computes) {
        // A replay reads no data, so it has no race to find.
        return simulator
                .checkRaces(false)
                .predict(world -> replay.run(world, seconds -> {
                    if (computes) {
                        Simulator.compute(world, duration(seconds));
                    }
                }));
    }

    /** Rounds a time to the simulator's resolution. */
    public static Duration duration(double seconds) {
        return Duration.ofNanos(Math.round(seconds * 1e9));
    }
}
