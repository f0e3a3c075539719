package io.rma4j.internal.launch;

import io.rma4j.internal.bootstrap.PmiServer;
import java.time.Duration;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows a launch's ranks, and decides which failure came first. The order of exits alone would mislead: a rank that
 * throws tells its peers before it exits, and they may exit sooner. Any thread may call it.
 */
final class ExitTracker implements PmiServer.Listener {
    /** The rank that failed first, the launch's exit status, and what to tell the user. */
    record Failure(int rank, int status, String description) {}

    private static final int SIGNALLED = 128;
    private static final int TERMINATED = SIGNALLED + 15;
    private static final int KILLED = SIGNALLED + 9;

    private final int[] statuses;
    private final BitSet secondary = new BitSet();

    /** The ranks that have lost their connection or exited with an error, in the order that this was first seen. */
    private final Set<Integer> failing = new LinkedHashSet<>();

    private int running;
    private boolean failed;
    private boolean cancelled;
    private boolean stopping;
    private @Nullable Failure abort;

    ExitTracker(int ranks) {
        statuses = new int[ranks];
    }

    synchronized void started() {
        running++;
    }

    synchronized void exited(int rank, int status) {
        running--;
        if (status != 0 && !(stopping && (status == TERMINATED || status == KILLED))) {
            statuses[rank] = status;
            failing.add(rank);
            failed = true;
        }
        notifyAll();
    }

    @Override
    public synchronized void lost(int rank) {
        failing.add(rank);
    }

    /** Notes that a rank's {@code main} threw. That is a failure even if a signal ended the rank before it could exit. */
    synchronized void threw(int rank, boolean becauseOfAnother) {
        statuses[rank] = statuses[rank] == 0 ? 1 : statuses[rank];
        failing.add(rank);
        secondary.set(rank, becauseOfAnother);
    }

    @Override
    public synchronized void aborted(int rank, int status, String reason) {
        if (abort == null && !failed) {
            abort = new Failure(
                    rank, status, "rank " + rank + " aborted the job with status " + status + ": " + reason);
        }
        failed = true;
        notifyAll();
    }

    /** Ends the wait for the ranks, because the launcher itself has to stop. */
    synchronized void cancel() {
        cancelled = true;
        notifyAll();
    }

    synchronized boolean isCancelled() {
        return cancelled;
    }

    /** From now on a rank that a signal ends has not failed. Returns how many are still running. */
    synchronized int beginStopping() {
        stopping = true;
        return running;
    }

    /** Waits until every rank has exited, or {@code notice} after the first failure, or until cancelled. */
    synchronized void awaitEnd(Duration notice) throws InterruptedException {
        while (running > 0 && !failed && !cancelled) {
            wait();
        }
        long end = System.nanoTime() + notice.toNanos();
        while (running > 0 && !cancelled && end - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
        }
    }

    synchronized Optional<Failure> firstFailure() {
        if (abort != null) {
            return Optional.of(abort);
        }
        return failing.stream()
                .filter(rank -> statuses[rank] != 0)
                .min(Comparator.comparing(secondary::get))
                .map(rank -> new Failure(rank, statuses[rank], describe(rank, statuses[rank])));
    }

    private String describe(int rank, int status) {
        String exit = "rank " + rank + " exited with status " + status;
        if (secondary.get(rank)) {
            return exit + ", having lost another rank";
        }
        return status > SIGNALLED && status < SIGNALLED + 32 ? exit + " (signal " + (status - SIGNALLED) + ")" : exit;
    }
}
