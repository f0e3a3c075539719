package io.rma4j.bench.cli;

import io.rma4j.bench.workload.Prediction;
import io.rma4j.bench.workload.WorkloadFile;
import io.rma4j.sim.Network;
import io.rma4j.sim.Report;
import io.rma4j.sim.Simulator;
import io.rma4j.workload.Replay;
import io.rma4j.workload.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rma workload simulate}: predicts a workload's time on a modelled network. */
@Command(
        name = "simulate",
        description = "Predict a workload's time on a modelled network.",
        showDefaultValues = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class SimulateCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = WorkloadCommand.FILE)
    Path file;

    @Option(names = "--latency", paramLabel = "MICROSECONDS", description = "How long a message travels between hosts.")
    double latency = Network.DEFAULT.latency().toNanos() / 1e3;

    @Option(
            names = "--overhead",
            paramLabel = "MICROSECONDS",
            description = "What it costs its sender, and again its receiver.")
    double overhead = Network.DEFAULT.overhead().toNanos() / 1e3;

    @Option(names = "--bandwidth", paramLabel = "GB/S", description = "The gigabytes that a host can send in a second.")
    double bandwidth = Network.DEFAULT.bandwidth() / 1e9;

    @Option(names = "--ranks-per-host", paramLabel = "N", description = "How many consecutive ranks share a host.")
    int ranksPerHost = Network.DEFAULT.ranksPerHost();

    @Option(names = "--no-compute", description = WorkloadCommand.NO_COMPUTE)
    boolean noCompute;

    @Option(names = "--timeline", paramLabel = "JSON", description = "Write every call to a file that Perfetto opens.")
    @Nullable
    Path timeline;

    @Override
    public Integer call() throws IOException {
        Network network = network();
        Workload workload = WorkloadFile.load(file);
        Simulator simulator = Simulator.of(workload.size()).network(network);
        if (timeline != null) {
            if (Files.exists(timeline) && Files.isSameFile(timeline, file)) {
                throw new IllegalArgumentException("--timeline would overwrite the workload " + file);
            }
            simulator = simulator.timeline(timeline);
        }
        Report report = Prediction.of(simulator, Replay.of(workload), !noCompute);
        PrintWriter out = spec.commandLine().getOut();
        out.println(workload);
        out.println(report);
        return WorkloadCommand.status(out);
    }

    private Network network() {
        return Network.of(micros("--latency", latency), micros("--overhead", overhead), bandwidth * 1e9)
                .ranksPerHost(ranksPerHost);
    }

    private static Duration micros(String option, double value) {
        if (!Double.isFinite(value) || value < 0) {
            throw new IllegalArgumentException(option + " must be 0 or more microseconds, but is " + value);
        }
        return Prediction.duration(value / 1e6);
    }
}
