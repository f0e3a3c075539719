package io.rma4j.internal.launch;

import io.rma4j.internal.config.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The command line and environment of a launch's ranks. Closing it deletes the compiled program, if there is one. */
final class RankCommand implements AutoCloseable {
    /** These place a process in a job, and the launcher may itself be a rank of some other. */
    private static final Set<String> PLACEMENT =
            Set.of(Setting.ROOT.key(), Setting.RANK.key(), Setting.SIZE.key(), Setting.BOOTSTRAP.key());

    private static final Pattern INHERITED_PLACEMENT = Pattern.compile("PMIX?_.*|RMA_(ROOT|RANK|SIZE|BOOTSTRAP)");

    private static final Set<String> CLASS_PATH_FLAGS = Set.of("-cp", "-classpath", "--class-path");

    private final LaunchOptions options;
    private final List<String> command = new ArrayList<>();
    private final Map<String, String> settings = new TreeMap<>();
    private final @Nullable String secret;
    private @Nullable Path compiled;

    RankCommand(LaunchOptions options) throws IOException, SourceFile.Rejected {
        this.options = options;
        for (String key : System.getProperties().stringPropertyNames()) {
            if (key.startsWith("rma.") && !PLACEMENT.contains(key)) {
                settings.put(key, System.getProperty(key, ""));
            }
        }
        List<String> flags = new ArrayList<>();
        List<String> first = new ArrayList<>();
        for (Iterator<String> given = options.jvmFlags().iterator(); given.hasNext(); ) {
            String flag = given.next();
            if (CLASS_PATH_FLAGS.contains(flag) && given.hasNext()) {
                first.add(given.next());
            } else if (flag.startsWith("--class-path=")) {
                first.add(flag.substring(flag.indexOf('=') + 1));
            } else if (flag.startsWith("-Drma.") && flag.contains("=")) {
                settings.put(flag.substring(2, flag.indexOf('=')), flag.substring(flag.indexOf('=') + 1));
            } else {
                flags.add(flag);
            }
        }
        settings.putAll(options.settings());
        // Any user of the host can read a command line, but not an environment.
        secret = settings.remove(Setting.SECRET.key());

        Program program = options.program();
        List<String> last = new ArrayList<>(program.classPath());
        last.addAll(options.classPath());
        // The class cache works only while our jars come first, so the user's go behind them if that changes nothing.
        boolean cached = JvmFlags.hasCaches() && !ClassPaths.overlapOurs(first);
        if (cached) {
            last.addAll(0, first);
            first.clear();
        }
        String classPath = ClassPaths.forRanks(first, last);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JvmFlags.forRanks(options.ranks(), flags, cached));
        if (needsNativeAccess() && !flags.contains(JvmFlags.NATIVE_ACCESS)) {
            command.add(JvmFlags.NATIVE_ACCESS);
        }
        command.addAll(flags);
        settings.forEach((key, value) -> command.add("-D" + key + "=" + value));
        command.addAll(List.of(
                "-cp",
                classPath,
                RankMain.class.getName(),
                Long.toString(ProcessHandle.current().pid())));
        if (program.source() == null) {
            command.addAll(List.of("", Objects.requireNonNull(program.mainClass())));
        } else {
            CompiledProgram classes = SourceFile.compile(program.source(), classPath, flags, options.errors());
            compiled = classes.save();
            command.addAll(
                    List.of(compiled.toString(), Objects.requireNonNullElse(program.mainClass(), classes.mainClass())));
        }
        command.addAll(options.arguments());
    }

    ProcessBuilder forRank(int rank, Map<String, String> variables) {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(options.directory().toFile());
        if (rank == 0) {
            builder.redirectInput(options.input());
        }
        builder.environment().keySet().removeIf(INHERITED_PLACEMENT.asMatchPredicate());
        builder.environment().putAll(variables);
        if (secret != null) {
            builder.environment().put("RMA_SECRET", secret);
        }
        return builder;
    }

    /** Ranks may call native code if this JVM may, or if the user has chosen the transport that must. */
    private boolean needsNativeAccess() {
        String transport =
                settings.getOrDefault(Setting.TRANSPORT.key(), System.getenv().getOrDefault("RMA_TRANSPORT", ""));
        return RankCommand.class.getModule().isNativeAccessEnabled()
                || transport.toLowerCase(Locale.ROOT).contains("ucx");
    }

    @Override
    public void close() throws IOException {
        if (compiled != null) {
            Files.deleteIfExists(compiled);
        }
    }
}
