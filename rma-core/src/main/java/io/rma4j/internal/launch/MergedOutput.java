package io.rma4j.internal.launch;

import java.io.Console;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Writes the output of all ranks to the user's streams, one writer at a time, so that no line mixes two writers. */
final class MergedOutput {
    private record OpenLine(Object writer, OutputStream stream) {}

    private final boolean terminal;
    private final boolean alone;
    private final Runnable onFailure;

    /** The last line of each stream, if it has no newline yet. A terminal shows both streams, so its key is this. */
    private final IdentityHashMap<Object, OpenLine> openLines = new IdentityHashMap<>();

    private volatile @Nullable IOException failure;

    @SuppressWarnings({"ReferenceEquality", "SystemConsoleNull"})
    MergedOutput(LaunchOptions options, Runnable onFailure) {
        Console console = options.output() == System.out ? System.console() : null;
        terminal = console != null && console.isTerminal();
        alone = options.ranks() == 1;
        this.onFailure = onFailure;
    }

    /** Returns whether a person may be waiting for a prompt or a progress bar. */
    boolean isTerminal() {
        return terminal;
    }

    /** Returns whether there is one rank, whose bytes can pass as they come. */
    boolean isAlone() {
        return alone;
    }

    /**
     * Writes {@code bytes} up to {@code end}, of which the writer has already written the first {@code shown}. Those
     * are written again if another writer's line has come between.
     */
    @SuppressWarnings("ReferenceEquality")
    synchronized void write(Object writer, OutputStream stream, byte[] bytes, int shown, int end) {
        if (failure != null || shown == end) {
            return;
        }
        try {
            Object place = terminal ? this : stream;
            OpenLine last = openLines.remove(place);
            boolean continues = last != null && (last.writer() == writer || (alone && writer != this));
            if (last != null && !continues) {
                last.stream().write('\n');
                last.stream().flush();
            }
            int start = continues ? shown : 0;
            stream.write(bytes, start, end - start);
            stream.flush();
            if (bytes[end - 1] != '\n') {
                openLines.put(place, new OpenLine(writer, stream));
            }
        } catch (IOException | RuntimeException e) {
            failure = new IOException("cannot write the ranks' output: " + e, e);
            onFailure.run();
        }
    }

    /** Writes a line of the launcher's own. */
    void report(OutputStream stream, String line) {
        byte[] bytes = ("rma: " + line + System.lineSeparator()).getBytes(Charset.defaultCharset());
        write(this, stream, bytes, 0, bytes.length);
    }

    void throwIfFailed() throws IOException {
        IOException seen = failure;
        if (seen != null) {
            throw seen;
        }
    }
}
