package io.rma4j.bench.cli;

import io.rma4j.bench.workload.Measurement;
import io.rma4j.bench.workload.WorkloadFile;
import io.rma4j.job.Job;
import io.rma4j.job.Launcher;
import io.rma4j.workload.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rma workload run}: replays a workload on this host. */
@Command(name = "run", description = "Replay a workload on this host, and print its time.", sortOptions = false)
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class ReplayCommand implements Callable<Integer> {
    /** Files written for a cluster ask for thousands of ranks, which would swamp one host. */
    private static final int RANKS_ON_ANY_HOST = 64;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = WorkloadCommand.FILE)
    Path file;

    @Option(names = "--transport", paramLabel = "T", description = Choices.TRANSPORTS)
    String transport = "auto";

    @Option(names = "--threads", description = "Make the ranks threads of one JVM, in place of processes.")
    boolean threads;

    @Option(names = "--runs", paramLabel = "N", description = "Replay N times, and print the median (default: 1).")
    int runs = 1;

    @Option(names = "--no-compute", description = WorkloadCommand.NO_COMPUTE)
    boolean noCompute;

    @Override
    public Integer call() throws IOException, InterruptedException {
        WorkloadCommand.checkTransport(transport);
        Workload workload = WorkloadFile.load(file);
        int most = Math.max(RANKS_ON_ANY_HOST, Runtime.getRuntime().availableProcessors());
        if (workload.size() > most) {
            throw new IllegalArgumentException(file + ": jobs.size is " + workload.size() + ", but at most " + most
                    + " ranks run on this host; use `rma workload simulate`, or start `rma java "
                    + Measurement.class.getName() + " FILE` under a cluster's launcher");
        }
        // Made for processes too, so that a fault is reported once and not by every rank.
        Measurement measurement = new Measurement(workload, runs, !noCompute);
        PrintWriter out = spec.commandLine().getOut();
        if (threads) {
            Job.inJvm(workload.size()).transport(transport).run(world -> measurement.run(world, out::println));
            return WorkloadCommand.status(out);
        }
        Launcher launcher = Launcher.of(workload.size(), Measurement.class)
                .arguments(WorkloadCommand.forRanks(file), Integer.toString(runs));
        return WorkloadCommand.launch(noCompute ? launcher.arguments("--no-compute") : launcher, transport, out);
    }
}
