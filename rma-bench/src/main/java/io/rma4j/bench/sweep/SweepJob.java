package io.rma4j.bench.sweep;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.job.Job;
import io.rma4j.job.Launcher;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The job of two ranks that sweeps one transport. All parts share its JVMs, so that each loop is compiled for a program
 * that uses every kind of memory. The ranks share each time that they take, and so make the same decisions.
 */
public final class SweepJob {
    private static final int BATCHES = 5;
    private static final long WARM_UP_NANOS = 4_000_000_000L;

    private final Communicator world;
    private final String transport;

    private SweepJob(Communicator world, String transport) {
        this.world = world;
        this.transport = transport;
    }

    /**
     * Runs the job in new processes, and returns its exit status: 1 if a cell was flagged or a rank failed.
     *
     * @param only if not empty, a cell is timed only if it has all of these labels
     * @param all whether to print each cell, and not only the flagged ones
     */
    public static int launch(String transport, List<SweepPart> parts, List<String> only, boolean all)
            throws IOException, InterruptedException {
        String names = parts.stream().map(SweepPart::name).collect(Collectors.joining(","));
        return Launcher.of(2, SweepJob.class)
                .arguments(transport, names, Boolean.toString(all))
                .arguments(only.toArray(String[]::new))
                .set("rma.transport", transport)
                .run();
    }

    public static void main(String[] args) {
        List<SweepPart> parts =
                Stream.of(args[1].split(",", -1)).map(SweepPart::valueOf).toList();
        List<String> only = List.of(args).subList(3, args.length);
        int[] flagged = {0};
        Job.run(world -> {
            int cliffs = new SweepJob(world, args[0]).run(parts, only, Boolean.parseBoolean(args[2]));
            flagged[0] = world.rank() == 0 ? cliffs : 0;
        });
        if (flagged[0] > 0) {
            System.exit(1);
        }
    }

    private int run(List<SweepPart> parts, List<String> only, boolean all) throws IOException {
        int flagged = 0;
        try (BareLink link = BareLink.open(world)) {
            for (SweepPart part : parts) {
                long start = System.nanoTime();
                try (Fixtures fixtures = new Fixtures(world, link)) {
                    List<Cell> cells = part.cells(fixtures).stream()
                            .filter(cell -> cell.labels().containsAll(only))
                            .toList();
                    CliffFinder finder = new CliffFinder(cells, this::time);
                    warmUp(finder);
                    List<String> cliffs = finder.find();
                    print(String.format(
                            Locale.ROOT,
                            "%s %s: %,d cells, %,d flagged, %.0f s",
                            transport,
                            part.name().toLowerCase(Locale.ROOT),
                            cells.size(),
                            cliffs.size(),
                            (System.nanoTime() - start) / 1e9));
                    cells.stream().filter(_ -> all).forEach(cell -> print("  " + finder.describe(cell)));
                    cliffs.forEach(line -> print("  FLAGGED " + line));
                    flagged += cliffs.size();
                }
            }
        }
        return flagged;
    }

    /** Runs all cells until the compilers of both ranks are at work for under a fifth of a round, or time is up. */
    private void warmUp(CliffFinder finder) {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        long begun = System.nanoTime();
        while (world.allReduceLong(System.nanoTime() - begun, Op.MAX) < WARM_UP_NANOS) {
            long start = System.nanoTime();
            long before = compiler.getTotalCompilationTime();
            finder.warmUp();
            double share = (compiler.getTotalCompilationTime() - before) * 1e6 / (System.nanoTime() - start);
            if (world.allReduceDouble(share, Op.MAX) < 0.2) {
                return;
            }
        }
    }

    /** Takes the fastest of a few batches, as noise only ever adds time. Shorter ones first find a batch's length. */
    private double time(Cell cell, long nanos) {
        long steps = 1;
        long spent = 0;
        double best = Double.POSITIVE_INFINITY;
        for (int batches = 0; spent < nanos || batches < 2; batches++) {
            long took = Math.max(1, batch(cell.step(), steps));
            spent += took;
            best = Math.min(best, (double) took / steps);
            steps = Math.clamp(steps * nanos / BATCHES / took, 1, 16 * steps);
        }
        return best / cell.operations();
    }

    /** Returns the time of the slower rank, so that a rank that runs ahead of the other gains nothing. */
    private long batch(Runnable step, long steps) {
        world.barrier();
        long start = System.nanoTime();
        for (long i = 0; i < steps; i++) {
            step.run();
        }
        return world.allReduceLong(System.nanoTime() - start, Op.MAX);
    }

    private void print(String line) {
        if (world.rank() == 0) {
            System.out.println(line);
        }
    }
}
