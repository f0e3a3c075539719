package io.rma4j.bench.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A process that a test starts, with both of its streams gathered. Closing it kills it and its descendants. */
final class Child implements AutoCloseable {
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    static final String CLASS_PATH = System.getProperty("java.class.path");

    /** These JVMs live for a second or two, and share few cores. */
    static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private static final long PATIENCE_SECONDS = 120;

    private final Process process;
    private final Thread reader;
    private final List<String> lines = new ArrayList<>();

    Child(ProcessBuilder builder) throws IOException {
        process = builder.redirectErrorStream(true).start();
        reader = Thread.ofPlatform().daemon().start(this::readAll);
    }

    static Child start(List<String> command, Map<String, String> variables) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(variables);
        return new Child(builder);
    }

    /** Returns the command that runs a class with the tests' class path. */
    static List<String> java(List<String> flags, Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>(List.of(JAVA, "-cp", CLASS_PATH));
        command.addAll(QUICK_START);
        command.addAll(flags);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        return command;
    }

    private void readAll() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            output.lines().forEach(this::add);
        } catch (IOException | UncheckedIOException _) {
            // Killed.
        }
    }

    private synchronized void add(String line) {
        lines.add(line);
        notifyAll();
    }

    synchronized List<String> lines() {
        return List.copyOf(lines);
    }

    String output() {
        return String.join("\n", lines());
    }

    /** Waits for a line that starts with {@code prefix}, and returns the rest of it. */
    String await(String prefix) throws InterruptedException {
        return awaitMatch("^" + Pattern.quote(prefix)).substring(prefix.length());
    }

    /** Waits for a line of which some part matches, and returns it. */
    String awaitMatch(String regex) throws InterruptedException {
        Pattern pattern = Pattern.compile(regex);
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        for (int next = 0; ; next++) {
            String line = awaitLine(next, end, "like " + regex);
            if (pattern.matcher(line).find()) {
                return line;
            }
        }
    }

    String awaitLine(int index) throws InterruptedException {
        return awaitLine(index, System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS), "number " + index);
    }

    private synchronized String awaitLine(int index, long end, String wanted) throws InterruptedException {
        while (index >= lines.size() && reader.isAlive() && end - System.nanoTime() > 0) {
            wait(100);
        }
        assertThat(index).as(() -> "no line " + wanted + " in:\n" + output()).isLessThan(lines.size());
        return lines.get(index);
    }

    void type(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    /** Sends a signal such as STOP or CONT. */
    void signal(String name) throws IOException, InterruptedException {
        try (Child kill = start(List.of("sh", "-c", "kill -s $0 $1", name, Long.toString(process.pid())), Map.of())) {
            kill.success();
        }
    }

    /** Waits for a process that is not ours to reap, and which has no command once it has ended. */
    static void awaitEnd(ProcessHandle process) throws InterruptedException {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Ranks.NOTICE_SECONDS);
        while (process.info().command().isPresent()) {
            assertThat(end - System.nanoTime())
                    .as("process %s is left", process)
                    .isPositive();
            Thread.sleep(20);
        }
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    int status() throws InterruptedException {
        return status(PATIENCE_SECONDS);
    }

    int status(long seconds) throws InterruptedException {
        assertThat(process.waitFor(seconds, TimeUnit.SECONDS))
                .as(() -> "still running, after:\n" + output())
                .isTrue();
        reader.join(TimeUnit.SECONDS.toMillis(PATIENCE_SECONDS));
        return process.exitValue();
    }

    /** Waits for the process to exit with 0, and returns its lines. */
    List<String> success() throws InterruptedException {
        assertThat(status()).as(this::output).isZero();
        return lines();
    }

    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }
}
