package io.rma4j.workload;

import io.rma4j.RmaException;
import java.util.Objects;

/**
 * An application: a skeleton, and the number of ranks that run it.
 *
 * <pre>{@code
 * Workload ring = Workload.of("ring", 4, rank -> {
 *     rank.sendReceive((rank.rank() + 1) % 4, 0, 1024, (rank.rank() + 3) % 4, 0);
 *     rank.allReduce(8);
 * });
 * try (OperationStream stream = ring.operations(0)) {
 *     Operation first = stream.next();
 * }
 * }</pre>
 *
 * <p>A workload is immutable and holds no resource. Any number of threads may use it, and any number may exist at once.
 */
public final class Workload {
    /** The most ranks that a workload may have. */
    public static final int MAX_SIZE = 1 << 20;

    private final String name;
    private final int size;
    private final Skeleton skeleton;

    private Workload(String name, int size, Skeleton skeleton) {
        this.name = name;
        this.size = size;
        this.skeleton = skeleton;
    }

    /**
     * Makes a workload, without running the skeleton.
     *
     * @param name what messages and threads call it
     * @throws IllegalArgumentException if the size is not from 1 to {@link #MAX_SIZE}
     */
    public static Workload of(String name, int size, Skeleton skeleton) {
        if (size < 1 || size > MAX_SIZE) {
            throw new IllegalArgumentException(name + ": a workload has 1 to " + MAX_SIZE + " ranks, not " + size);
        }
        return new Workload(Objects.requireNonNull(name, "name"), size, Objects.requireNonNull(skeleton, "skeleton"));
    }

    /** Returns the name given. */
    public String name() {
        return name;
    }

    /** Returns the number of ranks. */
    public int size() {
        return size;
    }

    /**
     * Returns a new stream of one rank's operations. The skeleton starts when the first is pulled.
     *
     * @throws IllegalArgumentException if there is no such rank
     */
    public OperationStream operations(int rank) {
        checkRank(rank);
        return new OperationStream(this, rank);
    }

    /**
     * Runs one rank's skeleton to its end on this thread, and counts what it does.
     *
     * @throws IllegalArgumentException if there is no such rank
     * @throws ArithmeticException if a total does not fit a {@code long}
     */
    public Totals totals(int rank) {
        checkRank(rank);
        TotalsCounter counter = new TotalsCounter();
        run(rank, counter);
        return counter.totals();
    }

    /** Returns the sum of {@link #totals(int)} over all ranks, and throws as it does. */
    public Totals totals() {
        TotalsCounter counter = new TotalsCounter();
        for (int rank = 0; rank < size; rank++) {
            run(rank, counter);
        }
        return counter.totals();
    }

    @Override
    public String toString() {
        return name + " on " + size + (size == 1 ? " rank" : " ranks");
    }

    /** Runs a rank's skeleton on this thread. The sink gets every operation but the end. */
    void run(int rank, OperationSink sink) {
        Rank calls = new Rank(rank, size, sink);
        try {
            skeleton.run(calls);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new RmaException("rank " + rank + ": the skeleton of " + name + " threw " + e, e);
        } finally {
            calls.end();
        }
    }

    private void checkRank(int rank) {
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("there is no rank " + rank + " in " + this + "; ranks count from 0");
        }
    }
}
