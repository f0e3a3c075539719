package io.rma4j.bench.cli;

import io.rma4j.bench.workload.Calibration;
import io.rma4j.job.Launcher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rma workload fit}: fits the simulator's network model to a transport of this host. */
@Command(
        name = "fit",
        description = "Fit the network model to two processes on this host, and print it as options of simulate.",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class FitCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "Workloads of two ranks, to compare predicted with measured time.")
    List<Path> files = new ArrayList<>();

    @Option(names = "--transport", paramLabel = "T", description = "tcp (the default), shm, ucx or shm,ucx.")
    String transport = "tcp";

    @Option(names = "--rounds", paramLabel = "N", description = "Take the median of N timings (default: 15).")
    int rounds = 15;

    @Override
    public Integer call() throws IOException, InterruptedException {
        WorkloadCommand.checkTransport(transport);
        // A fault is reported here once, and not by every rank.
        var _ = new Calibration(rounds, files);
        Launcher launcher = Launcher.of(2, Calibration.class).arguments(Integer.toString(rounds));
        for (Path file : files) {
            launcher.arguments(WorkloadCommand.forRanks(file));
        }
        return WorkloadCommand.launch(launcher, transport, spec.commandLine().getOut());
    }
}
