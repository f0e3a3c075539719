package io.rma4j.sim;

import io.rma4j.internal.sim.Injection;
import io.rma4j.internal.sim.Injection.Point;
import java.time.Duration;

/**
 * A kill or a pause of one rank, for {@link Simulator#inject}. Immutable.
 *
 * <p>Unless told otherwise, it strikes {@linkplain #withinCalls within} the rank's first 100 calls. If the rank's body
 * returns before the point is reached, it strikes then, before the rank leaves the job.
 */
public final class Fault {
    private static final long USUAL_CALLS = 100;

    private final Injection injection;

    private Fault(Injection injection) {
        this.injection = injection;
    }

    private static Fault of(int rank, long pause) {
        return new Fault(new Injection(rank, pause, Point.WITHIN_CALLS, USUAL_CALLS));
    }

    /**
     * Ends a rank as if its process had died. Its body is unwound by an {@link Error}, and sends nothing more.
     *
     * @throws IllegalArgumentException if the rank is negative
     */
    public static Fault kill(int rank) {
        return of(checked(rank), Injection.KILL);
    }

    /** Kills a rank that the seed chooses. */
    public static Fault killAny() {
        return of(Injection.ANY_RANK, Injection.KILL);
    }

    /**
     * Stops a rank and its handlers for some virtual time, as a collector or a debugger does.
     *
     * @throws IllegalArgumentException if the rank is negative, or the time is negative or over a year
     */
    public static Fault pause(int rank, Duration time) {
        return of(checked(rank), Spans.nanos("a pause", time));
    }

    /**
     * Pauses a rank that the seed chooses.
     *
     * @throws IllegalArgumentException if the time is negative or over a year
     */
    public static Fault pauseAny(Duration time) {
        return of(Injection.ANY_RANK, Spans.nanos("a pause", time));
    }

    /**
     * Returns a copy that strikes just before one of the rank's calls. Every method of a communicator, window or request
     * counts, except those that only return a property, such as {@code rank} and {@code local}.
     *
     * @param call the call's number, from 1
     * @throws IllegalArgumentException if the number is below 1
     */
    public Fault atCall(long call) {
        return at(Point.AT_CALL, positive(call));
    }

    /**
     * Returns a copy that strikes at a virtual time.
     *
     * @throws IllegalArgumentException if the time is negative or over a year
     */
    public Fault atTime(Duration time) {
        return at(Point.AT_TIME, Spans.nanos("a fault's time", time));
    }

    /**
     * Returns a copy that strikes at a point that the seed chooses: in or soon after one of the rank's first calls. Each
     * order of magnitude of the call's number is as likely as the next.
     *
     * @throws IllegalArgumentException if the number is below 1
     */
    public Fault withinCalls(long calls) {
        return at(Point.WITHIN_CALLS, positive(calls));
    }

    Injection injection() {
        return injection;
    }

    private Fault at(Point point, long value) {
        return new Fault(new Injection(injection.rank(), injection.pause(), point, value));
    }

    private static int checked(int rank) {
        if (rank < 0) {
            throw new IllegalArgumentException("a fault needs a rank from 0, but was given " + rank);
        }
        return rank;
    }

    private static long positive(long call) {
        if (call < 1) {
            throw new IllegalArgumentException("calls count from 1, but the fault was given " + call);
        }
        return call;
    }
}
