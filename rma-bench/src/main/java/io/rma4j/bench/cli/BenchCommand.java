package io.rma4j.bench.cli;

import io.rma4j.bench.collective.CollectiveForms;
import io.rma4j.bench.growth.Growth;
import io.rma4j.bench.jmh.Plan;
import io.rma4j.bench.jmh.Sweep;
import io.rma4j.bench.kernels.Kernel;
import io.rma4j.bench.report.Plot;
import io.rma4j.bench.report.Row;
import io.rma4j.bench.sweep.SweepJob;
import io.rma4j.bench.sweep.SweepPart;
import io.rma4j.job.Launcher;
import java.io.IOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "bench",
        description = {
            "Measure latency, bandwidth and message rate between two ranks, with JMH.",
            "The transport shm means allocated windows, and expose means exposed ones over shared memory."
        },
        subcommands = {CompareCommand.class, ExploreCommand.class},
        sortOptions = false)
final class BenchCommand implements Callable<Integer> {
    @Option(names = "--quick", description = "Run a few points briefly: about a minute instead of fifteen.")
    boolean quick;

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "NAME",
            description = "scalar, latency, bandwidth, rate, epoch.")
    List<String> families = new ArrayList<>();

    @Option(names = "--transport", split = ",", paramLabel = "T", description = "shm, expose, tcp, or on request ucx.")
    List<String> routes = new ArrayList<>();

    @Option(names = "--operation", split = ",", paramLabel = "OP", description = "Such as put, get or fence.")
    List<String> operations = new ArrayList<>();

    @Option(names = "--csv", paramLabel = "FILE", description = "Also write the rows to this file.")
    @Nullable
    Path csv;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli fills it.
    CommandSpec spec;

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Plan> plans = Choices.of(Plan.class, families, "benchmark");
        List<String> known = plans.stream()
                .flatMap(plan -> plan.operations(false, List.of()).stream())
                .distinct()
                .toList();
        var _ = Choices.among(known, operations, "operation");
        var sweep = new Sweep(quick, plans, Choices.routes(routes), operations);
        if (!ManagementFactory.getRuntimeMXBean().getInputArguments().contains(Sweep.QUIET_FLAG)) {
            return runAgainWithQuietFlag();
        }
        try (Writer rows = csv == null ? Writer.nullWriter() : Files.newBufferedWriter(csv)) {
            sweep.run(System.out, rows);
        }
        return 0;
    }

    /** JMH's forks inherit the flag from there. */
    private int runAgainWithQuietFlag() throws IOException, InterruptedException {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                Sweep.QUIET_FLAG,
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(spec.root().commandLine().getParseResult().originalArgs());
        Process host = new ProcessBuilder(command).inheritIO().start();
        Runtime.getRuntime().addShutdownHook(new Thread(host::destroy));
        return host.waitFor();
    }

    @Command(name = "kernels", description = "Run kernels that verify their results, and print their rates.")
    int kernels(
            @Option(names = "-n", paramLabel = "N", defaultValue = "2", description = "The number of ranks (2).")
                    int ranks,
            @Option(names = "--transport", paramLabel = "T", defaultValue = "auto", description = Choices.TRANSPORTS)
                    String transport,
            @Parameters(paramLabel = "KERNEL", description = "gups, stencil, transpose, histogram (all).") @Nullable
                    List<String> names)
            throws IOException, InterruptedException {
        List<String> chosen = Choices.among(Kernel.NAMES, names == null ? List.of() : names, "kernel");
        return Launcher.of(ranks, Kernel.class)
                .arguments(chosen.toArray(String[]::new))
                .set("rma.transport", transport)
                .run();
    }

    @Command(name = "collectives", description = "Compare the array and Async collectives with their plain forms.")
    int collectives(
            @Option(names = "-n", paramLabel = "N", defaultValue = "2", description = "The number of ranks (2).")
                    int ranks,
            @Option(names = "--transport", paramLabel = "T", defaultValue = "auto", description = "auto, shm or tcp.")
                    String transport)
            throws IOException, InterruptedException {
        return Launcher.of(ranks, CollectiveForms.class)
                .arguments("3000")
                .set("rma.transport", transport)
                .run();
    }

    @Command(name = "growth", description = "Measure how costs grow with ranks, operations and sizes.")
    int growth(
            @Option(
                            names = "--transport",
                            split = ",",
                            paramLabel = "T",
                            description = "shm, expose, tcp, or on request ucx.")
                    @Nullable
                    List<String> transports,
            @Parameters(paramLabel = "STUDY", description = "ranks, memory, sizes, passive, crowded (all).") @Nullable
                    List<String> names)
            throws IOException, InterruptedException {
        List<String> chosenRoutes = Choices.routes(transports == null ? List.of() : transports);
        for (Growth study : Choices.of(Growth.class, names == null ? List.of() : names, "study")) {
            int status = study.run(chosenRoutes, System.out);
            if (status != 0) {
                return status;
            }
        }
        return 0;
    }

    @Command(
            name = "sweep",
            description = {
                "Time a grid of operations, elements, memory, datatypes, sizes and windows, in some minutes.",
                "Flag each cell that costs over twice a nearest neighbour, or for bulk work over three times plain loops and copies."
            })
    int sweep(
            @Option(names = "--transport", split = ",", paramLabel = "T", description = "shm, tcp (both).") @Nullable
                    List<String> transports,
            @Option(
                            names = "--only",
                            split = ",",
                            paramLabel = "LABEL",
                            description = "Time only cells with all these labels, such as allocated,float.")
                    @Nullable
                    List<String> only,
            @Option(names = "--all", description = "Print every cell, not only the flagged ones.") boolean all,
            @Parameters(
                            paramLabel = "PART",
                            description =
                                    "operations, scalars, transfers, datatypes, bursts, scattered, messages, collectives (all).")
                    @Nullable
                    List<String> names)
            throws IOException, InterruptedException {
        List<SweepPart> parts = Choices.of(SweepPart.class, names == null ? List.of() : names, "part");
        int status = 0;
        for (String transport :
                Choices.among(List.of("shm", "tcp"), transports == null ? List.of() : transports, "transport")) {
            status = Math.max(status, SweepJob.launch(transport, parts, only == null ? List.of() : only, all));
        }
        return status;
    }

    @Command(name = "plot", description = "Draw latency.svg and bandwidth.svg from a file that --csv wrote.")
    void plot(
            @Parameters(paramLabel = "CSV") Path file,
            @Option(names = "-o", paramLabel = "DIR", defaultValue = ".", description = "Where to write them (here).")
                    Path folder)
            throws IOException {
        Map<String, String> plots = new TreeMap<>();
        Row.read(file).stream()
                .collect(Collectors.groupingBy(Row::benchmark, TreeMap::new, Collectors.toList()))
                .forEach((name, rows) -> {
                    if (List.of("latency", "bandwidth").contains(name)) {
                        plots.put(name, Plot.of(rows));
                    } else {
                        spec.commandLine()
                                .getErr()
                                .println("rma: left out " + rows.size() + (rows.size() == 1 ? " row" : " rows") + " of "
                                        + name + "; only latency and bandwidth are plotted");
                    }
                });
        if (plots.isEmpty()) {
            throw new IllegalArgumentException(file + " has no latency or bandwidth rows");
        }
        Files.createDirectories(folder);
        for (var plot : plots.entrySet()) {
            System.out.println(Files.writeString(folder.resolve(plot.getKey() + ".svg"), plot.getValue()));
        }
    }
}
