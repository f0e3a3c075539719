package io.rma4j.bench.cli;

import io.rma4j.RmaException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The entry point of the {@code rma} script. A subcommand returns the exit status, and is given {@code --help}. */
@Command(
        name = "rma",
        description = "One-sided communication for Java.",
        subcommands = {
            DemoCommand.class,
            RunCommand.class,
            BenchCommand.class,
            WorkloadCommand.class,
            CommandLine.HelpCommand.class,
        })
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        CommandLine commands = new CommandLine(new Main());
        addHelp(commands);
        // An argument that starts with @ is the user's text, not a file of further arguments.
        return commands.setExpandAtFiles(false).setExecutionExceptionHandler(Main::report);
    }

    private static void addHelp(CommandLine command) {
        if (command.getCommandSpec().findOption("--help") == null) {
            command.getCommandSpec()
                    .addOption(OptionSpec.builder("-h", "--help")
                            .usageHelp(true)
                            .description("Show this help.")
                            .build());
        }
        command.getSubcommands().values().forEach(Main::addHelp);
    }

    /** Gives a failure that the user can mend one line. Anything else is a bug, and keeps its stack trace. */
    private static int report(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        int status = switch (failure) {
            case IllegalArgumentException _ -> ExitCode.USAGE;
            case IOException _, UncheckedIOException _, RmaException _ -> ExitCode.SOFTWARE;
            default -> throw failure;
        };
        // The message of a file system's exception is often only the path.
        command.getErr().println("rma: " + (failure instanceof FileSystemException ? failure : failure.getMessage()));
        return status;
    }
}
