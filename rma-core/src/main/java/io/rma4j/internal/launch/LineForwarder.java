package io.rma4j.internal.launch;

import io.rma4j.internal.bootstrap.TimedCall;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** Copies one stream of one rank to the {@link MergedOutput}, in whole lines, on a thread of its own. */
final class LineForwarder {
    /** The longest line that is kept whole, in bytes. A longer one passes in pieces. */
    static final int MAX_LINE = 16 << 20;

    private static final int CHUNK = 8 << 10;
    private static final Duration PROMPT_DELAY = Duration.ofMillis(100);
    private static final Duration SILENCE = Duration.ofSeconds(2);

    private final InputStream in;
    private final OutputStream stream;
    private final MergedOutput output;
    private final Thread thread;

    private byte[] line = new byte[CHUNK];
    private int length;
    private int shown;

    /** When the oldest byte that has not been written arrived. */
    private long heldSince;

    private long chunks;
    /** Whether the current line has a carriage return, with which a program redraws its progress. */
    private boolean redrawn;

    LineForwarder(InputStream in, OutputStream stream, MergedOutput output) {
        this.in = in;
        this.stream = stream;
        this.output = output;
        thread = Thread.ofPlatform().name("rma-launcher-output").daemon().unstarted(this::copyAll);
        thread.start();
    }

    /**
     * Waits for the rest of an ended rank's output, however slow the user's stream is. It gives up only on a silent
     * pipe, which some process that escaped the launcher holds open.
     */
    void finish() {
        long seen = chunksTaken();
        while (!TimedCall.join(thread, SILENCE)) {
            long now = chunksTaken();
            if (now == seen) {
                showHeld();
                return;
            }
            seen = now;
        }
    }

    /** The monitor makes this wait while a chunk is being written, so a slow stream is not taken for silence. */
    private synchronized long chunksTaken() {
        return chunks;
    }

    private void copyAll() {
        byte[] chunk = new byte[CHUNK];
        try (in) {
            for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
                if (take(chunk, count)) {
                    showUnlessContinued();
                }
            }
        } catch (IOException _) {
            // The pipe has gone with its process.
        }
        showHeld();
    }

    /**
     * Returns whether part of a line is held back that a person may be waiting for. A program that reads the output
     * needs whole lines, so away from a terminal only a line that is being redrawn counts.
     */
    private synchronized boolean take(byte[] chunk, int count) {
        int whole = count;
        while (whole > 0 && chunk[whole - 1] != '\n' && !output.isAlone()) {
            whole--;
        }
        if (whole > 0) {
            append(chunk, 0, whole);
            writeAndForget();
        }
        append(chunk, whole, count);
        for (int i = whole; i < count; i++) {
            redrawn |= chunk[i] == '\r';
        }
        if (length > MAX_LINE) {
            writeAndForget();
        }
        chunks++;
        return length > shown && (redrawn || output.isTerminal());
    }

    private void append(byte[] chunk, int start, int end) {
        if (length == shown) {
            heldSince = System.nanoTime();
        }
        if (length + end - start > line.length) {
            line = Arrays.copyOf(line, Math.min(2 * line.length, MAX_LINE + CHUNK));
        }
        System.arraycopy(chunk, start, line, length, end - start);
        length += end - start;
    }

    private void writeAndForget() {
        showHeld();
        length = 0;
        shown = 0;
        redrawn = false;
        if (line.length > 8 * CHUNK) {
            line = new byte[CHUNK];
        }
    }

    /** The rest of a line that is printed in parts follows at once. If none does, it is a prompt or shows progress. */
    private void showUnlessContinued() throws IOException {
        while (System.nanoTime() - heldSince < PROMPT_DELAY.toNanos()) {
            if (in.available() > 0) {
                return;
            }
            LockSupport.parkNanos(PROMPT_DELAY.toNanos() / 20);
        }
        showHeld();
        forgetRedrawnPart();
    }

    /** If another rank's line comes between, this line is written again, but not what it has since drawn over. */
    private synchronized void forgetRedrawnPart() {
        int start = shown;
        while (start > 0 && line[start - 1] != '\r') {
            start--;
        }
        System.arraycopy(line, start, line, 0, length - start);
        length -= start;
        shown -= start;
    }

    private synchronized void showHeld() {
        output.write(this, stream, line, shown, length);
        shown = length;
    }
}
