package io.rma4j.bench.growth;

import io.rma4j.job.Launcher;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Studies of how costs grow. Each starts jobs of real processes, in which a {@link Probe} prints the rows. */
public enum Growth {
    RANKS(
            "Fence with one put, and allReduce of one long, by ranks; then the CPU that a waiting rank uses",
            "ranks  fence us  allReduce us  idle CPU %"),
    MEMORY(
            "Peak resident memory of the larger of two ranks, by single adds in one epoch",
            "operations  seconds  peak MiB"),
    SIZES("Put and flush by size, across the eager limit of 8,192 bytes", "bytes  us"),
    PASSIVE("Lock, get and unlock, every 100 ms, at a rank that computes for 5 s", "first ms  median ms  worst ms"),
    OVERLAP(
            "A getAsync of 1 MiB: awaited at once, and after both ranks have computed for 5 ms",
            "at once ms  after ms  whole ms"),
    IDLE("The CPU of a process that receives one message every 10 ms", "rma.idle  seconds  CPU %  latency us"),
    CROWDED("Eight fresh ranks make 1,000 fences, then seven wait 10 s for the eighth", "fences s  waiting CPU s");

    private final String title;
    private final String columns;

    Growth(String title, String columns) {
        this.title = title;
        this.columns = columns;
    }

    /** Runs the study on each route, and returns the first exit status that is not zero. */
    public int run(List<String> routes, PrintStream out) throws IOException, InterruptedException {
        out.println(title);
        out.println(row((Object[]) ("transport  " + columns).split(" {2}")));
        for (String route : routes) {
            for (Launcher job : jobs(route)) {
                int status = job.set("rma.transport", route.equals("expose") ? "shm" : route)
                        .output(out)
                        .run();
                if (status != 0) {
                    return status;
                }
            }
        }
        out.println();
        return 0;
    }

    private List<Launcher> jobs(String route) {
        return switch (this) {
            case RANKS ->
                Stream.of(2, 4, 8, 16).map(ranks -> job(ranks, route, 0)).toList();
            case MEMORY ->
                Stream.of(10_000_000, 100_000_000)
                        .map(operations -> job(2, route, operations))
                        .toList();
            case IDLE ->
                Stream.of("spin", "sleep")
                        .map(idle -> Launcher.of(2, Probe.class)
                                .arguments(name(), route, idle)
                                .set("rma.idle", idle))
                        .toList();
            case SIZES, PASSIVE, OVERLAP -> List.of(job(2, route, 0));
            case CROWDED -> List.of(job(8, route, 0));
        };
    }

    private Launcher job(int ranks, String route, int operations) {
        return Launcher.of(ranks, Probe.class).arguments(name(), route, Integer.toString(operations));
    }

    static String row(Object... cells) {
        return Stream.of(cells)
                .map(cell -> cell instanceof Double number
                        ? String.format(Locale.ROOT, "%14.3f", number)
                        : "%14s".formatted(cell))
                .collect(Collectors.joining(" "));
    }
}
