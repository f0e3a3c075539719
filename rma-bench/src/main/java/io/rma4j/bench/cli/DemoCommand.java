package io.rma4j.bench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rma4j.bench.demo.Checkpoint;
import io.rma4j.bench.demo.CheckpointHeader;
import io.rma4j.bench.demo.Checkpoints;
import io.rma4j.bench.demo.Demo;
import io.rma4j.bench.demo.Plate;
import io.rma4j.job.Launcher;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "demo",
        description = "Run a heat stencil on several processes, and check it against a serial run.",
        showDefaultValues = true,
        sortOptions = false)
final class DemoCommand implements Callable<Integer> {
    @Option(names = "-n", paramLabel = "N", description = "The number of ranks.")
    int ranks = 4;

    @Option(names = "--transport", paramLabel = "T", description = "auto, shm, tcp, ucx or shm,ucx.")
    String transport = "auto";

    @Option(names = "--rows", paramLabel = "N", description = "The plate's height in cells.")
    int rows = 192;

    @Option(names = "--columns", paramLabel = "N", description = "The plate's width in cells.")
    int columns = 384;

    @Option(names = "--steps", paramLabel = "N", description = "The number of time steps, counted from the very start.")
    int steps = 6_000;

    @Option(
            names = "--checkpoint",
            paramLabel = "FILE",
            description = "Save the field there, now and then and at the end.")
    @Nullable
    Path checkpoint;

    @Option(names = "--every", paramLabel = "N", description = "The number of steps between checkpoints.")
    int every = 1_000;

    @Option(
            names = "--restart",
            paramLabel = "FILE",
            description = "Go on from a checkpoint, which gives the plate's size.")
    @Nullable
    Path restart;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli fills it.
    CommandSpec spec;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (steps < 1) {
            throw new IllegalArgumentException("--steps must be at least 1, but is " + steps);
        }
        if (every < 1) {
            throw new IllegalArgumentException("--every must be at least 1, but is " + every);
        }
        if (checkpoint == null && isGiven("--every")) {
            throw new IllegalArgumentException("--every needs --checkpoint");
        }
        Checkpoint from = restart == null ? null : new Checkpoint(restart);
        Checkpoint to = checkpoint == null ? null : new Checkpoint(checkpoint);
        Plate plate = from == null ? new Plate(rows, columns) : plateOf(from);
        if (to != null) {
            to.requireReplaceable();
        }
        Launcher launcher = Launcher.of(ranks, Demo.class)
                .arguments("" + plate.rows(), "" + plate.columns(), "" + steps, transport, "" + isColourTerminal())
                .arguments(new Checkpoints(from, to, every).arguments().toArray(String[]::new));
        return (transport.equals("auto") ? launcher : launcher.set("rma.transport", transport)).run();
    }

    private Plate plateOf(Checkpoint from) throws IOException {
        CheckpointHeader header = from.verify();
        Plate plate = header.plate();
        if ((isGiven("--rows") && rows != plate.rows()) || (isGiven("--columns") && columns != plate.columns())) {
            throw new IllegalArgumentException(from.path() + " holds a plate of " + plate.rows() + " x "
                    + plate.columns() + "; leave out --rows and --columns");
        }
        if (header.step() > steps) {
            throw new IllegalArgumentException(from.path() + " was saved after step " + header.step()
                    + ", so --steps must be at least that, but is " + steps);
        }
        return plate;
    }

    private boolean isGiven(String option) {
        return spec.commandLine().getParseResult().hasMatchedOption(option);
    }

    /** The ranks write to pipes, so only this process can tell. */
    @SuppressWarnings("SystemConsoleNull") // Since Java 25 it is null again without a terminal.
    private static boolean isColourTerminal() {
        Console console = System.console();
        return console != null
                && console.isTerminal()
                && console.charset().equals(UTF_8)
                && System.getenv().getOrDefault("NO_COLOR", "").isEmpty()
                && !"dumb".equals(System.getenv("TERM"));
    }
}
