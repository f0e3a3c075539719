package io.rma4j.internal.launch;

import java.io.Console;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Where the lines of all ranks meet. One writer at a time reaches the user's streams, and none joins another's line. */
final class MergedOutput {
    private record Unfinished(Object writer, OutputStream stream) {}

    private final boolean terminal;
    private final boolean alone;
    private final Runnable onFailure;

    /** By stream; on a terminal, where both streams share the lines, under this object. */
    private final IdentityHashMap<Object, Unfinished> unfinished = new IdentityHashMap<>();

    private volatile @Nullable IOException failure;

    @SuppressWarnings({"ReferenceEquality", "SystemConsoleNull"})
    MergedOutput(LaunchOptions plan, Runnable onFailure) {
        Console console = plan.output() == System.out ? System.console() : null;
        terminal = console != null && console.isTerminal();
        alone = plan.ranks() == 1;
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
            Unfinished last = unfinished.remove(place);
            boolean continues = last != null && (last.writer() == writer || (alone && writer != this));
            if (last != null && !continues) {
                last.stream().write('\n');
                last.stream().flush();
            }
            int start = continues ? shown : 0;
            stream.write(bytes, start, end - start);
            stream.flush();
            if (bytes[end - 1] != '\n') {
                unfinished.put(place, new Unfinished(writer, stream));
            }
        } catch (IOException | RuntimeException e) {
            failure = new IOException("cannot write the ranks' output: " + e, e);
            onFailure.run();
        }
    }

    /** Writes a line of the launcher's own. */
    void say(OutputStream stream, String line) {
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
