package io.rma4j.bench.sim;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.RankBody;
import io.rma4j.Window;
import io.rma4j.bench.report.Measures;
import io.rma4j.sim.Report;
import io.rma4j.sim.Simulator;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** How a fence epoch grows with the ranks, in messages and in what it costs to simulate. Each rank puts to the next. */
@Command(
        name = "FenceScaling",
        description = "Simulate fence epochs at many ranks, in each of which every rank puts one long to the next.")
public final class FenceScaling {

    public static void main(String[] args) {
        System.exit(new CommandLine(new FenceScaling()).execute(args));
    }

    @Command(name = "messages", description = "Count the messages of one epoch, and predict its time.")
    void messages(
            @Parameters(paramLabel = "RANKS", defaultValue = "4,16,64,256,1024,4096", split = ",")
                    List<Integer> sizes) {
        System.out.printf("%6s %10s %9s %14s %13s%n", "ranks", "messages", "per rank", "/ (P log2 P)", "predicted us");
        for (int ranks : sizes) {
            Epoch epoch = Epoch.at(ranks);
            System.out.printf(
                    Locale.ROOT,
                    "%6d %10d %9.1f %14.2f %13.1f%n",
                    ranks,
                    epoch.messages,
                    (double) epoch.messages / ranks,
                    epoch.perRankAndDoubling(),
                    epoch.nanos / 1e3);
        }
    }

    @Command(name = "cost", description = "Time a whole job of one epoch, with seeded delays and the race checker.")
    void cost(@Parameters(paramLabel = "RANKS", defaultValue = "400,4096", split = ",") List<Integer> sizes)
            throws IOException {
        System.out.printf("%6s %8s %18s%n", "ranks", "seconds", "peak resident MiB");
        // In ascending order, as the peak is the process's.
        for (int ranks : sizes.stream().sorted().toList()) {
            long start = System.nanoTime();
            Simulator.of(ranks).run(epochs(1));
            System.out.printf(
                    Locale.ROOT,
                    "%6d %8.1f %18s%n",
                    ranks,
                    (System.nanoTime() - start) / 1e9,
                    String.format(Locale.ROOT, "%.0f", Measures.peakMebibytes()));
        }
    }

    /** What one more epoch adds to a job. */
    record Epoch(int ranks, long messages, long nanos) {
        static Epoch at(int ranks) {
            if (ranks < 2) {
                throw new IllegalArgumentException("a fence sends messages from 2 ranks on, but was given " + ranks);
            }
            Report shorter = Simulator.of(ranks).predict(epochs(1));
            Report longer = Simulator.of(ranks).predict(epochs(2));
            return new Epoch(
                    ranks,
                    longer.messages() - shorter.messages(),
                    longer.time().minus(shorter.time()).toNanos());
        }

        double perRankAndDoubling() {
            return messages / (ranks * Math.log(ranks) / Math.log(2));
        }
    }

    static RankBody epochs(int count) {
        return world -> {
            int next = (world.rank() + 1) % world.size();
            try (Window window = world.allocate(JAVA_LONG, count)) {
                window.fence();
                for (int epoch = 0; epoch < count; epoch++) {
                    window.putLong(next, epoch, next + 1L);
                    window.fence();
                    if (window.local().getAtIndex(JAVA_LONG, epoch) != world.rank() + 1L) {
                        throw new IllegalStateException("rank " + world.rank() + " lacks the put of epoch " + epoch);
                    }
                }
            }
        };
    }
}
