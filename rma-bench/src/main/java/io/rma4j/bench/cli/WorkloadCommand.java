package io.rma4j.bench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rma4j.bench.workload.Tables;
import io.rma4j.bench.workload.WorkloadFile;
import io.rma4j.job.Launcher;
import io.rma4j.workload.Operation;
import io.rma4j.workload.OperationStream;
import io.rma4j.workload.Workload;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rma workload}, with the two subcommands that need no job, and what the others share. */
@Command(
        name = "workload",
        description = "Count, list, replay or simulate the communication of LAMMPS or Nekbone.",
        subcommands = {
            ReplayCommand.class,
            SimulateCommand.class,
            FitCommand.class,
        })
final class WorkloadCommand {
    static final String FILE = "A workload in CODES's JSON format.";
    static final String NO_COMPUTE = "Skip the delays, and leave only the messages.";

    private static final int ROWS_PER_FLUSH = 1024;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli fills it.
    CommandSpec spec;

    static void checkTransport(String name) {
        if (!List.of("auto", "shm", "tcp", "ucx", "shm,ucx").contains(name)) {
            throw new IllegalArgumentException(
                    "--transport is " + name + ", but must be auto, shm, tcp, ucx or shm,ucx");
        }
    }

    /** Returns the name by which other processes can read a file. */
    static String forRanks(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException(file + ": every rank reads the workload, so it cannot be a pipe");
        }
        return file.toRealPath().toString();
    }

    /** Runs ranks that print a few lines as they end, and returns the exit status. */
    static int launch(Launcher launcher, String transport, PrintWriter out) throws IOException, InterruptedException {
        ByteArrayOutputStream report = new ByteArrayOutputStream();
        int status = launcher.set("rma.transport", transport)
                .jvmFlags("-Dstdout.encoding=UTF-8")
                .output(report)
                .run();
        out.print(report.toString(UTF_8));
        return Math.max(status, status(out));
    }

    static int status(PrintWriter out) {
        return flushFails(out) ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    /** Picocli's writer sits on System.out, which keeps its failures to itself. */
    private static boolean flushFails(PrintWriter out) {
        return out.checkError() || System.out.checkError();
    }

    @Command(name = "totals", description = "Print, as CSV, what rank 0 and the whole job send and compute.")
    int totals(@Parameters(paramLabel = "FILE", arity = "1..*", description = FILE) List<Path> files) {
        // Nothing is printed until every file has been counted, so a fault leaves no partial table.
        List<String> rows = new ArrayList<>(List.of(Tables.TOTALS_HEADER));
        for (Path file : files) {
            Workload workload = WorkloadFile.load(file);
            try {
                rows.addAll(Tables.totals(String.valueOf(file.getFileName()), workload));
            } catch (ArithmeticException e) {
                throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
            }
        }
        PrintWriter out = spec.commandLine().getOut();
        rows.forEach(out::println);
        return status(out);
    }

    @Command(name = "ops", description = "Print one rank's operations as CSV.")
    int ops(
            @Parameters(paramLabel = "FILE", description = FILE) Path file,
            @Option(
                            names = {"-r", "--rank"},
                            paramLabel = "R",
                            description = "Whose operations to print (default: 0).")
                    int rank) {
        PrintWriter out = spec.commandLine().getOut();
        try (OperationStream stream = WorkloadFile.load(file).operations(rank)) {
            out.println(Tables.OPERATIONS_HEADER);
            Operation operation;
            long rows = 0;
            do {
                operation = stream.next();
                out.append(Tables.operation(operation)).append(System.lineSeparator());
                // A reader such as `head` may leave long before a stream ends.
            } while (!(operation instanceof Operation.End) && (++rows % ROWS_PER_FLUSH != 0 || !flushFails(out)));
        }
        return status(out);
    }
}
