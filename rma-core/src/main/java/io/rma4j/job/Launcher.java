package io.rma4j.job;

import io.rma4j.internal.launch.Launch;
import io.rma4j.internal.launch.LaunchOptions;
import io.rma4j.internal.launch.Program;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Runs a program as several processes of this host, which join one job when they call {@code Job.run}.
 *
 * {@snippet :
 * int status = Launcher.of(4, Solver.class).arguments("grid.dat").set("rma.transport", "tcp").run();
 * }
 *
 * <p>Each rank is a JVM of this JDK, with this JVM's environment and {@code rma.*} system properties. This JVM's class
 * path and module path are its class path. A program need not join: {@code PMI_RANK} and {@code PMI_SIZE} in its
 * environment give its place.
 *
 * <p>The methods that configure a launcher change it and return it. One thread at a time may call them. A launcher may
 * run more than once, and many may run at once.
 */
public final class Launcher {
    private static final int MAX_RANKS = 4096;
    private static final Duration MAX_GRACE = Duration.ofDays(1);

    private final int ranks;
    private final Program program;
    private final List<String> arguments = new ArrayList<>();
    private final List<String> classPath = new ArrayList<>();
    private final List<String> jvmFlags = new ArrayList<>();
    private final Map<String, String> settings = new HashMap<>();
    private Duration grace = Duration.ofSeconds(2);
    private Path directory = Path.of("").toAbsolutePath();
    private Redirect input = Redirect.INHERIT;
    private OutputStream output = System.out;
    private OutputStream errors = System.err;

    private Launcher(int ranks, Program program) {
        if (ranks < 1 || ranks > MAX_RANKS) {
            throw new IllegalArgumentException("a launcher starts from 1 to " + MAX_RANKS + " ranks, not " + ranks);
        }
        this.ranks = ranks;
        this.program = program;
    }

    /**
     * Makes a launcher for a class with any {@code main} method that the {@code java} command accepts.
     *
     * @throws IllegalArgumentException unless {@code ranks} is from 1 to 4,096
     */
    public static Launcher of(int ranks, Class<?> mainClass) {
        return new Launcher(ranks, Program.ofClass(mainClass));
    }

    /**
     * Makes a launcher for a class that only the ranks need be able to load; see {@link #classPath}.
     *
     * @throws IllegalArgumentException unless {@code ranks} is from 1 to 4,096
     */
    public static Launcher of(int ranks, String mainClass) {
        return new Launcher(ranks, Program.ofName(Objects.requireNonNull(mainClass)));
    }

    /**
     * Makes a launcher for a {@code .java} file, which runs as with {@code java File.java} but is compiled only once.
     *
     * @throws IllegalArgumentException unless {@code ranks} is from 1 to 4,096
     */
    public static Launcher of(int ranks, Path sourceFile) {
        return new Launcher(ranks, Program.ofSource(sourceFile));
    }

    /** Adds arguments for the program. No shell sees them. */
    public Launcher arguments(String... more) {
        arguments.addAll(List.of(more));
        return this;
    }

    /** Adds entries, written as for {@code java -cp}, to the end of the ranks' class path. */
    public Launcher classPath(String entries) {
        classPath.add(Objects.requireNonNull(entries));
        return this;
    }

    /**
     * Adds flags for each rank's JVM, such as {@code -Xmx1g}. Unless they choose a garbage collector, ranks that have
     * fewer than two cores each use the serial one. The entries of {@code --class-path=PATH} come before this JVM's.
     */
    public Launcher jvmFlags(String... more) {
        jvmFlags.addAll(List.of(more));
        return this;
    }

    /**
     * Gives a setting to every rank. Each checks it on joining, so an unknown key or a bad value fails the job.
     *
     * @throws IllegalArgumentException if {@code key} does not start with {@code rma.}
     */
    public Launcher set(String key, String value) {
        if (!key.startsWith("rma.") || key.contains("=")) {
            throw new IllegalArgumentException("unknown setting " + key + "; keys look like rma.transport");
        }
        settings.put(key, Objects.requireNonNull(value));
        return this;
    }

    /**
     * Sets how long the ranks' shutdown hooks may run when the launcher stops the ranks, or dies: two seconds by
     * default. The launcher does not wait it out if the ranks end sooner.
     *
     * @throws IllegalArgumentException unless it is from zero to one day
     */
    public Launcher grace(Duration time) {
        if (time.isNegative() || time.compareTo(MAX_GRACE) > 0) {
            throw new IllegalArgumentException(
                    "the grace period must be from 0 to 24 hours, not " + time.toSeconds() + " s");
        }
        grace = time;
        return this;
    }

    /** Sets the ranks' working folder, which is otherwise this JVM's. */
    public Launcher directory(Path folder) {
        directory = folder.toAbsolutePath();
        return this;
    }

    /** Gives rank 0 this file as its standard input, in place of this JVM's. The other ranks' input is always empty. */
    public Launcher input(Path file) {
        input = Redirect.from(file.toFile());
        return this;
    }

    /**
     * Sends the ranks' standard output to {@code stream}, in place of {@link System#out}. Lines of up to 16 MiB stay
     * whole. One thread at a time writes to the stream, and none closes it.
     */
    public Launcher output(OutputStream stream) {
        output = Objects.requireNonNull(stream);
        return this;
    }

    /**
     * Sends the ranks' standard error, the compiler's messages and the report of a failure to {@code stream}, in place
     * of {@link System#err}. It is treated like the {@linkplain #output output}, and may be the same stream.
     */
    public Launcher errors(OutputStream stream) {
        errors = Objects.requireNonNull(stream);
        return this;
    }

    /**
     * Starts the ranks, and returns once they and the processes that they started have ended and their output is
     * written.
     *
     * <p>When one rank fails, the others have two seconds to end by themselves. Then they get SIGTERM, and SIGKILL
     * after the {@linkplain #grace grace period}. They get the same signals at once if this thread is interrupted or
     * this JVM shuts down. If it is killed, they start to exit within three seconds, with the same grace period.
     *
     * <p>A rank that throws prints its trace, unless it only reports the failure of another rank, which takes one line.
     * The last line names the first cause.
     *
     * @return 0 if all ranks exited with 0; else the status of the first to fail or abort, which is 128 plus the number
     *     of a signal that ended it; or 1 if the source does not compile
     * @throws IllegalArgumentException if there is no such source file
     * @throws IOException if a rank cannot be started, or a stream throws; the ranks have then been stopped
     * @throws InterruptedException if this thread is interrupted; the ranks have then been stopped
     */
    public int run() throws IOException, InterruptedException {
        return Launch.run(new LaunchOptions(
                ranks,
                program,
                List.copyOf(arguments),
                List.copyOf(classPath),
                List.copyOf(jvmFlags),
                Map.copyOf(settings),
                grace,
                directory,
                input,
                output,
                errors));
    }
}
