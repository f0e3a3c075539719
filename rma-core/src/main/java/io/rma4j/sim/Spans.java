package io.rma4j.sim;

import java.time.Duration;

/** Checks the lengths of time that users give. */
final class Spans {
    /** Far below what a long of nanoseconds holds, so that sums of spans do not overflow. */
    private static final Duration LONGEST = Duration.ofDays(365);

    private Spans() {}

    static long nanos(String name, Duration span) {
        if (span.isNegative() || span.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(name + " must be from zero to 365 days, but is " + span);
        }
        return span.toNanos();
    }
}
