package io.rma4j.bench.cli;

import io.rma4j.internal.config.Values;
import io.rma4j.job.Launcher;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** {@code rma run}: starts a user's program as several ranks. */
@Command(
        name = "run",
        description = "Start N ranks on this host, and exit with the status of the first to fail.",
        sortOptions = false,
        modelTransformer = RunCommand.ProgramEndsOptions.class)
final class RunCommand implements Callable<Integer> {
    @Option(
            names = {"-n", "-np", "--ranks"},
            required = true,
            paramLabel = "N",
            description = "The number of ranks.")
    int ranks;

    @Option(names = "--transport", paramLabel = "T", description = Choices.TRANSPORTS)
    @Nullable
    String transport;

    @Option(
            names = {"-cp", "-classpath", "--class-path"},
            paramLabel = "PATH",
            description = "The program's class path, which comes before ours (default: CLASSPATH, or else .).")
    String classPath = System.getenv().getOrDefault("CLASSPATH", ".");

    @Option(
            names = "-J",
            paramLabel = "FLAG",
            parameterConsumer = JvmFlag.class,
            description = "A flag for each rank's JVM, as in -J-Xmx1g.")
    List<String> jvmFlags = new ArrayList<>();

    @Option(
            names = "-D",
            paramLabel = "KEY=VALUE",
            description = "A system property of each rank, as in -Drma.peer.timeout=10s.")
    List<String> properties = new ArrayList<>();

    @Option(
            names = "--grace",
            paramLabel = "TIME",
            description = "How long shutdown hooks may run after SIGTERM, such as 30s or 5m (default: 2s).")
    @Nullable
    String grace;

    @Parameters(index = "0", paramLabel = "PROGRAM", description = "A main class, or a .java file.")
    String program = "";

    @Parameters(index = "1..*", paramLabel = "ARGS", description = "The program's arguments.")
    List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Launcher launcher =
                program.endsWith(".java") ? Launcher.of(ranks, Path.of(program)) : Launcher.of(ranks, program);
        if (transport != null) {
            launcher.set("rma.transport", transport);
        }
        if (grace != null) {
            launcher.grace(parseGrace(grace));
        }
        properties.forEach(property -> launcher.jvmFlags("-D" + property));
        return launcher.jvmFlags("--class-path=" + classPath)
                .jvmFlags(jvmFlags.toArray(String[]::new))
                .arguments(arguments.toArray(String[]::new))
                .run();
    }

    private static Duration parseGrace(String text) {
        try {
            return Values.duration(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("--grace is " + text + ", but must be " + e.getMessage(), e);
        }
    }

    /** Whatever follows the program is the program's, even if it looks like an option of ours. */
    static final class ProgramEndsOptions implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            command.parser().stopAtPositional(true);
            return command;
        }
    }

    /** Takes the next word as it is, where picocli would refuse {@code -J-Dkey=value} as another option. */
    static final class JvmFlag implements IParameterConsumer {
        @Override
        public void consumeParameters(Stack<String> words, ArgSpec option, CommandSpec command) {
            if (words.isEmpty()) {
                throw new ParameterException(command.commandLine(), "-J needs a flag, as in -J-Xmx1g");
            }
            option.<List<String>>getValue().add(words.pop());
        }
    }
}
