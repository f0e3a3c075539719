package io.rma4j.internal.sim;

import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.topology.Hosts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Streams a run's calls to a file in the Trace Event format: a process for each host, and a thread for each rank. */
final class Timeline {
    private static final int VERSION = 1;

    private final Path file;
    private final Hosts hosts;
    private final Writer out;
    private String separator = "\n";
    private @Nullable IOException failure;

    Timeline(Path file, long seed, Hosts hosts) {
        this.file = file;
        this.hosts = hosts;
        try {
            out = Files.newBufferedWriter(file);
        } catch (IOException e) {
            throw unwritable(e);
        }
        write("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"format\":\"rma4j timeline\",\"version\":" + VERSION
                + ",\"seed\":\"" + seed + "\"},\"traceEvents\":[");
        int named = 0;
        for (int rank = 0; rank < hosts.ranks(); rank++) {
            if (hosts.of(rank) == named) {
                named++;
                event(rank, "M", "process_name", "\"args\":{\"name\":\"host " + hosts.of(rank) + "\"}");
            }
            event(rank, "M", "thread_name", "\"args\":{\"name\":\"rank " + rank + "\"}");
        }
    }

    /** Names here are the library's own words, so they need no escaping. */
    void slice(int rank, String name, int peer, long from, long to) {
        String args = peer == Observer.EVERYONE ? "" : ",\"args\":{\"peer\":" + peer + "}";
        event(rank, "X", name, "\"ts\":" + micros(from) + ",\"dur\":" + micros(to - from) + args);
    }

    void instant(int rank, String name, long time) {
        event(rank, "i", name, "\"s\":\"t\",\"ts\":" + micros(time));
    }

    /** Throws the first failure to write, if there was one. */
    void close() {
        write("\n]}\n");
        try {
            out.close();
        } catch (IOException e) {
            failure = failure == null ? e : failure;
        }
        if (failure != null) {
            throw unwritable(failure);
        }
    }

    private void event(int rank, String phase, String name, String rest) {
        // Viewers take id 0 for the kernel's idle task.
        write(separator + "{\"ph\":\"" + phase + "\",\"name\":\"" + name + "\",\"pid\":" + (hosts.of(rank) + 1)
                + ",\"tid\":" + (rank + 1) + "," + rest + "}");
        separator = ",\n";
    }

    private void write(String text) {
        try {
            if (failure == null) {
                out.write(text);
            }
        } catch (IOException e) {
            failure = e;
        }
    }

    private static String micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toPlainString();
    }

    private UncheckedIOException unwritable(IOException cause) {
        return new UncheckedIOException("cannot write the timeline " + file + ": " + cause, cause);
    }
}
