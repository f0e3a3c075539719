package io.rma4j.bench.jmh;

import io.rma4j.bench.report.Row;
import java.io.IOException;
import java.io.PrintStream;
import java.io.Writer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/** Runs the benchmarks point by point, each in a fresh JVM, and prints a row as each ends. */
public record Sweep(boolean quick, List<Plan> plans, List<String> routes, List<String> operations) {
    /** JMH itself calls {@code sun.misc.Unsafe}, and the JVM warns of that unless it was started with this. */
    public static final String QUIET_FLAG = "--sun-misc-unsafe-memory-access=allow";

    /** Prints a table, and writes each row to {@code csv} as soon as it is known. */
    public void run(PrintStream out, Writer csv) throws IOException {
        out.println(Row.TABLE_HEADER);
        csv.write(Row.CSV_HEADER + "\n");
        for (Plan plan : plans) {
            for (String route : routes) {
                for (String operation : plan.operations(quick, operations)) {
                    for (int bytes : plan.sizes(quick)) {
                        Row row = measure(plan, route, operation, bytes);
                        out.println(row.toTable());
                        csv.write(row.toCsv() + "\n");
                        csv.flush();
                    }
                }
            }
        }
    }

    private Row measure(Plan plan, String route, String operation, int bytes) throws IOException {
        var options = new OptionsBuilder()
                .include(Pattern.quote(plan.benchmark(operation)) + "$")
                .param("transport", route)
                .param("bytes", Integer.toString(bytes))
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.MICROSECONDS)
                .forks(1)
                // Two busy ranks leave the compiler no core on a small machine, and it then needs two seconds.
                .warmupIterations(quick ? 4 : 5)
                .warmupTime(TimeValue.milliseconds(500))
                .measurementIterations(quick ? 3 : 5)
                .measurementTime(TimeValue.milliseconds(quick ? 100 : 200))
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build();
        try {
            RunResult result = new Runner(options).runSingle();
            Statistics micros = result.getPrimaryResult().getStatistics();
            double[] ends = {plan.value(micros.getMin(), bytes), plan.value(micros.getMax(), bytes)};
            return new Row(
                    plan.label(),
                    route,
                    operation,
                    bytes,
                    plan.value(micros.getPercentile(50), bytes),
                    Math.min(ends[0], ends[1]),
                    Math.max(ends[0], ends[1]),
                    plan.unit(),
                    allocated(result));
        } catch (RunnerException e) {
            throw new IOException(plan.label() + " of " + operation + " on " + route + " failed: " + reason(e), e);
        }
    }

    private static double allocated(RunResult result) {
        var perOperation = result.getSecondaryResults().get("gc.alloc.rate.norm");
        return perOperation == null ? Double.NaN : perOperation.getStatistics().getPercentile(50);
    }

    /** JMH wraps a benchmark's own exception in others, and hangs it on as a suppressed one. */
    private static Throwable reason(Throwable failure) {
        Throwable inner = failure.getSuppressed().length > 0 ? failure.getSuppressed()[0] : failure.getCause();
        return inner == null ? failure : reason(inner);
    }
}
