package io.rma4j.bench.workload;

import io.rma4j.Communicator;
import io.rma4j.bench.report.Measures;
import io.rma4j.job.Job;
import io.rma4j.sim.Network;
import io.rma4j.workload.Replay;
import io.rma4j.workload.Workload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/**
 * Fits the network model to the link between a job's two ranks, and then compares predicted with measured time for some
 * workloads, which play no part in the fit. It is the program of each rank, under any launcher.
 */
public final class Calibration {
    /** The most rounds that a calibration may have. */
    public static final int MAX_ROUNDS = 1_000;

    private static final int WARM_UPS_PER_ROUND = 5;

    private final int rounds;
    private final List<Row> rows = new ArrayList<>();
    private final List<Probes> probes = new ArrayList<>();

    private record Row(String name, Replay replay, boolean computes, List<Double> times) {}

    /** Checks the arguments, and measures nothing yet. */
    public Calibration(int rounds, List<Path> files) {
        if (rounds < 1 || rounds > MAX_ROUNDS) {
            throw new IllegalArgumentException(
                    "the number of rounds must be from 1 to " + MAX_ROUNDS + ", not " + rounds);
        }
        this.rounds = rounds;
        for (Path file : files) {
            Workload workload = WorkloadFile.load(file);
            if (workload.size() != 2) {
                throw new IllegalArgumentException(
                        file + ": jobs.size is " + workload.size() + ", but a fit is checked on 2 ranks");
            }
            String name = String.valueOf(file.getFileName()).replaceAll("[\\p{Cc}|]", "?");
            Replay replay = Replay.of(workload);
            // Delays are the same in both columns, and would hide the model's error.
            boolean hasDelays = workload.totals().computeCycles() > 0;
            rows.add(new Row(name, replay, hasDelays, new ArrayList<>()));
            if (hasDelays) {
                rows.add(new Row(name + ", messages only", replay, false, new ArrayList<>()));
            }
        }
    }

    /** Takes {@code ROUNDS [FILE...]}. */
    public static void main(String[] args) {
        if (args.length == 0 || !args[0].matches("\\d{1,9}")) {
            throw new IllegalArgumentException("expected ROUNDS [FILE...], not " + List.of(args));
        }
        List<Path> files = List.of(args).stream().skip(1).map(Path::of).toList();
        Calibration calibration = new Calibration(Integer.parseInt(args[0]), files);
        Job.run(world -> {
            calibration.measure(world);
            if (world.rank() == 0) {
                calibration.print();
            }
        });
    }

    // Each round measures everything once, so that a noisy spell touches the probes and the workloads alike.
    private void measure(Communicator world) {
        if (world.size() != 2) {
            throw new IllegalArgumentException("a fit needs a job of 2 ranks, not " + world.size());
        }
        Replay swaps = Replay.of(Probes.SWAPS);
        for (int round = -WARM_UPS_PER_ROUND * rounds; round < rounds; round++) {
            boolean counts = round >= 0;
            Probes probe = Probes.measure(world, swaps);
            if (counts) {
                probes.add(probe);
            }
            for (Row row : rows) {
                if (counts) {
                    row.times().add(Measurement.seconds(world, row.replay(), row.computes()));
                } else if (!row.computes()) {
                    Measurement.seconds(world, row.replay(), false);
                }
            }
        }
    }

    private void print() {
        Network network = new Probes(
                        median(probes, Probes::send), median(probes, Probes::oneWay), median(probes, Probes::swaps))
                .fit();
        System.out.printf(
                Locale.ROOT,
                "--latency %.3f --overhead %.3f --bandwidth %.4g%n",
                network.latency().toNanos() / 1e3,
                network.overhead().toNanos() / 1e3,
                network.bandwidth() / 1e9);
        if (!rows.isEmpty()) {
            System.out.printf("%n| Workload | Predicted (ms) | Measured (ms) | Range (ms) | Error |%n");
            System.out.println("|---|--:|--:|--:|--:|");
        }
        for (Row row : rows) {
            double predicted = Probes.predict(network, row.replay(), row.computes());
            double measured = median(row.times(), time -> time);
            var range = row.times().stream().mapToDouble(time -> time).summaryStatistics();
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %.1f | %.1f | %.1f to %.1f | %+.0f%% |%n",
                    row.name(),
                    predicted * 1e3,
                    measured * 1e3,
                    range.getMin() * 1e3,
                    range.getMax() * 1e3,
                    100 * (predicted / measured - 1));
        }
    }

    private static <T> double median(List<T> samples, ToDoubleFunction<T> figure) {
        return Measures.median(samples.stream().mapToDouble(figure).toArray());
    }
}
