package io.rma4j.bench.workload;

import static io.rma4j.bench.report.Measures.median;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.job.Job;
import io.rma4j.workload.Replay;
import io.rma4j.workload.Totals;
import io.rma4j.workload.Workload;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Consumer;

/** Times a workload's replay on a real job. It is also the program of each rank, under any launcher. */
public final class Measurement {
    /** The most times that a workload is replayed in one go. */
    public static final int MAX_RUNS = 100_000;

    private final Workload workload;
    private final Replay replay;
    private final int runs;
    private final boolean computes;

    /** Prepares {@code runs} replays, with the workload's delays or without. Ranks in one JVM may share it. */
    public Measurement(Workload workload, int runs, boolean computes) {
        if (runs < 1 || runs > MAX_RUNS) {
            throw new IllegalArgumentException("the number of runs must be from 1 to " + MAX_RUNS + ", not " + runs);
        }
        this.workload = workload;
        this.runs = runs;
        this.computes = computes;
        replay = Replay.of(workload);
    }

    /** Takes {@code FILE [RUNS [--no-compute]]}. */
    public static void main(String[] args) {
        boolean valid = args.length >= 1
                && args.length <= 3
                && (args.length < 2 || args[1].matches("\\d{1,9}"))
                && (args.length < 3 || args[2].equals("--no-compute"));
        if (!valid) {
            throw new IllegalArgumentException("expected FILE [RUNS [--no-compute]], not " + Arrays.toString(args));
        }
        Workload workload = WorkloadFile.load(Path.of(args[0]));
        Measurement measurement =
                new Measurement(workload, args.length < 2 ? 1 : Integer.parseInt(args[1]), args.length < 3);
        Job.run(world -> measurement.run(world, System.out::println));
    }

    /** Every rank calls it, and rank 0 gives its report to {@code lines}. */
    public void run(Communicator world, Consumer<String> lines) {
        double[] times = new double[runs];
        for (int run = 0; run < runs; run++) {
            times[run] = seconds(world, replay, computes);
        }
        if (world.rank() == 0) {
            Totals totals = workload.totals();
            lines.accept(workload + ": " + totals.expandedSends() + " sends, " + totals.expandedBytesSent() + " bytes");
            String time = String.format(Locale.ROOT, "measured time %.6f s", median(times));
            String method = String.format(Locale.ROOT, " (median of %d runs; the first took %.6f s)", runs, times[0]);
            lines.accept(runs == 1 ? time : time + method);
        }
    }

    /** Replays once after a barrier, and returns the slowest rank's time. */
    static double seconds(Communicator world, Replay replay, boolean computes) {
        world.barrier();
        long start = System.nanoTime();
        if (computes) {
            replay.run(world);
        } else {
            replay.run(world, _ -> {});
        }
        return world.allReduceDouble((System.nanoTime() - start) / 1e9, Op.MAX);
    }
}
