package io.rma4j.bench.cli;

import io.rma4j.bench.explore.RandomProgram;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code rma bench explore}: looks for faults in the library with random programs. */
@Command(
        name = "explore",
        description = "Run seeded random programs in the simulator, and check their results against a model.",
        sortOptions = false)
final class ExploreCommand implements Callable<Integer> {
    private static final int MOST_FAILURES = 10;

    @Option(names = "--seed", paramLabel = "N", description = "The first seed (default: 0).")
    long seed;

    @Option(names = "--schedules", paramLabel = "N", description = "How many seeds to try (default: 1000).")
    long schedules = 1_000;

    @Option(names = "--seconds", paramLabel = "N", description = "Stop after this long, even if seeds are left.")
    long seconds = Long.MAX_VALUE;

    @Option(
            names = "--transport",
            paramLabel = "T",
            description = "Use threads on a real transport instead, with no injected fault.")
    @Nullable
    String transport;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli fills it.
    CommandSpec spec;

    @Override
    public Integer call() {
        if (schedules < 1) {
            throw new IllegalArgumentException("--schedules must be at least 1, but is " + schedules);
        }
        PrintWriter out = spec.commandLine().getOut();
        long start = System.nanoTime();
        long done = 0;
        int failures = 0;
        for (;
                done < schedules && failures < MOST_FAILURES && (System.nanoTime() - start) / 1_000_000_000 < seconds;
                done++) {
            RandomProgram program = new RandomProgram(seed + done);
            try {
                if (transport == null) {
                    program.simulate();
                } else {
                    program.runOn(transport);
                }
            } catch (RuntimeException | AssertionError e) {
                failures++;
                out.println("seed " + (seed + done) + " failed, with " + program);
                e.printStackTrace(out);
                out.flush();
            }
        }
        out.printf(
                Locale.ROOT,
                "%,d schedules from seed %d, %d failed, %,.0f a second%n",
                done,
                seed,
                failures,
                (double) done * 1e9 / (double) (System.nanoTime() - start));
        out.flush();
        return failures == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
