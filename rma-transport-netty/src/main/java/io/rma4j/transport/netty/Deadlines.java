package io.rma4j.transport.netty;

import io.rma4j.Settings;

/** The time limits, on a clock that stands still while this process does, so that our own pause expires nothing. */
final class Deadlines {
    private static final long LONGEST_STEP_NANOS = 1_000_000_000;

    private final long connectNanos;
    private final long peerNanos;

    private long lastReading = System.nanoTime();
    private long elapsed;

    Deadlines(Settings settings) {
        connectNanos =
                settings.duration("rma.tcp.connect.timeout").orElseThrow().toNanos();
        peerNanos = settings.duration("rma.peer.timeout").orElseThrow().toNanos();
    }

    long now() {
        long reading = System.nanoTime();
        elapsed += Math.min(reading - lastReading, LONGEST_STEP_NANOS);
        lastReading = reading;
        return elapsed;
    }

    /** Returns how long a connection may take, and how long a stranger may stay. */
    long connectNanos() {
        return connectNanos;
    }

    /** Returns how long a peer may be silent. */
    long peerNanos() {
        return peerNanos;
    }

    static String describe(long nanos) {
        long millis = nanos / 1_000_000;
        return millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms";
    }
}
