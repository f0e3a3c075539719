package io.rma4j.bench.cli;

import io.rma4j.bench.compare.Comparison;
import io.rma4j.bench.compare.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rma bench compare}: compares rma4j with the native MPI libraries of this host. */
@Command(
        name = "compare",
        description = "Run twin programs on rma4j and on native MPI, and print our time over that of the fastest.",
        sortOptions = false)
final class CompareCommand implements Callable<Integer> {
    private static final int MAX_ROUNDS = 1_000;

    @Parameters(
            paramLabel = "SUITE",
            description = "Whole programs: apps-shm, apps-tcp. Warm: shm, expose, tcp, file, ucx. (All but ucx.)")
    List<String> suites = new ArrayList<>();

    @Option(
            names = "--mpi",
            paramLabel = "PATH",
            description = "An mpiexec of MPICH or Open MPI, or its prefix; may be repeated. (All that are found.)")
    List<Path> libraries = new ArrayList<>();

    @Option(names = "--case", split = ",", paramLabel = "NAME", description = "Such as stencil or put_8. (All.)")
    List<String> cases = new ArrayList<>();

    @Option(names = "--rounds", paramLabel = "N", description = "Take the median of N runs (default: 3).")
    int rounds = 3;

    @Option(names = "--quick", description = "Run too briefly to measure, to see that everything works.")
    boolean quick;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli fills it.
    CommandSpec spec;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (rounds < 1 || rounds > MAX_ROUNDS) {
            throw new IllegalArgumentException("--rounds must be from 1 to " + MAX_ROUNDS + ", but is " + rounds);
        }
        var _ = Choices.among(Stream.of(Suite.values()).map(Suite::label).toList(), suites, "suite");
        List<Suite> chosen = Stream.of(Suite.values())
                .filter(suite -> suites.isEmpty() ? suite != Suite.UCX : suites.contains(suite.label()))
                .toList();
        List<String> known = chosen.stream()
                .flatMap(suite -> suite.cases().stream())
                .distinct()
                .toList();
        List<String> named = Choices.among(known, cases, "case");
        CommandLine line = spec.commandLine();
        boolean complete = true;
        try (Comparison comparison = new Comparison(rounds, quick, line.getOut(), line.getErr())) {
            comparison.use(libraries);
            for (Suite suite : chosen) {
                List<String> its =
                        suite.cases().stream().filter(named::contains).toList();
                complete &= its.isEmpty() || comparison.run(suite, its);
            }
        }
        return complete ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
