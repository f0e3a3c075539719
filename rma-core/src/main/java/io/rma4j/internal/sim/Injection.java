package io.rma4j.internal.sim;

/**
 * A fault to inject.
 *
 * @param rank a rank, or {@link #ANY_RANK}
 * @param pause nanoseconds, or {@link #KILL}
 * @param value a call's number or nanoseconds, as {@code point} says
 */
public record Injection(int rank, long pause, Point point, long value) {
    public static final int ANY_RANK = -1;
    public static final long KILL = -1;

    /** How the moment of a fault is given. */
    public enum Point {
        AT_CALL,
        AT_TIME,
        WITHIN_CALLS
    }
}
