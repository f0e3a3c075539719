package io.rma4j.bench.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs other programs, one at a time, in a scratch folder. Closing, or the end of this JVM, leaves nothing of either. */
final class Commands implements AutoCloseable {
    /** How a command ended. Its output holds both of its streams. */
    record Outcome(boolean succeeded, String output, long nanos) {
        /** Returns the end of the output, which is where a program says what went wrong. */
        String tail() {
            return output.substring(Math.max(0, output.length() - 400)).strip();
        }
    }

    private final Path scratch = Files.createTempDirectory("rma4j-compare-");
    private @Nullable Process latest;

    Commands() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    Path scratch() {
        return scratch;
    }

    /** Runs a command. The variables apply unless this JVM's environment has its own values for them. */
    Outcome run(List<String> command, Map<String, String> variables, Duration limit)
            throws IOException, InterruptedException {
        Path log = scratch.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(scratch.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        variables.forEach(builder.environment()::putIfAbsent);
        long start = System.nanoTime();
        Process process = start(builder);
        try {
            process.getOutputStream().close();
            boolean ended = process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
            long nanos = System.nanoTime() - start;
            String output = new String(Files.readAllBytes(log), UTF_8);
            return ended
                    ? new Outcome(process.exitValue() == 0, output, nanos)
                    : new Outcome(false, output + "(stopped after " + limit.toSeconds() + " s)", nanos);
        } finally {
            killLatest();
        }
    }

    @Override
    public synchronized void close() {
        killLatest();
        if (Files.exists(scratch)) {
            try (Stream<Path> files = Files.walk(scratch)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** After {@link #close} this fails, since the command's folder is gone. */
    private synchronized Process start(ProcessBuilder builder) throws IOException {
        latest = builder.start();
        return latest;
    }

    private synchronized void killLatest() {
        if (latest != null && latest.isAlive()) {
            List<ProcessHandle> descendants = latest.descendants().toList();
            latest.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
