package io.rma4j.bench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rma4j.bench.demo.Demo;
import io.rma4j.bench.demo.Plate;
import io.rma4j.job.Launcher;
import java.io.Console;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description = "Run a heat stencil on several processes, and check it against a serial run.",
        showDefaultValues = true,
        sortOptions = false)
final class DemoCommand implements Callable<Integer> {
    @Option(names = "-n", paramLabel = "N", description = "The number of ranks.")
    int ranks = 4;

    @Option(names = "--transport", paramLabel = "T", description = "auto, shm or tcp.")
    String transport = "auto";

    @Option(names = "--rows", paramLabel = "N", description = "The plate's height in cells.")
    int rows = 192;

    @Option(names = "--columns", paramLabel = "N", description = "The plate's width in cells.")
    int columns = 384;

    @Option(names = "--steps", paramLabel = "N", description = "The number of time steps.")
    int steps = 6_000;

    @Override
    public Integer call() throws IOException, InterruptedException {
        var plate = new Plate(rows, columns);
        if (steps < 1) {
            throw new IllegalArgumentException("--steps must be at least 1, but is " + steps);
        }
        Launcher launcher = Launcher.of(ranks, Demo.class)
                .arguments("" + plate.rows(), "" + plate.columns(), "" + steps, transport, "" + isColourTerminal());
        return (transport.equals("auto") ? launcher : launcher.set("rma.transport", transport)).run();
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
