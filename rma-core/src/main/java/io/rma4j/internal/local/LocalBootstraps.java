package io.rma4j.internal.local;

import io.rma4j.RankFailedException;
import io.rma4j.bootstrap.Bootstrap;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;

/** The bootstraps of one job whose ranks are threads. */
public final class LocalBootstraps {
    private static final int NOBODY = -1;

    private final Phaser arrivals;
    private final AtomicInteger quitter = new AtomicInteger(NOBODY);

    /** The parts of even and of odd rounds. No rank can be two rounds ahead of another. */
    private final byte[][][] parts;

    public LocalBootstraps(int size) {
        this.arrivals = new Phaser(size);
        this.parts = new byte[2][size][];
    }

    public Bootstrap of(int rank) {
        return new Bootstrap() {
            @Override
            public int rank() {
                return rank;
            }

            @Override
            public int size() {
                return parts[0].length;
            }

            @Override
            public List<byte[]> allGather(byte[] mine) {
                // A phaser that has been ended sets the sign bit of its round's number.
                int round = arrivals.getPhase() & Integer.MAX_VALUE;
                parts[round % 2][rank] = mine;
                if ((arrivals.arriveAndAwaitAdvance() & Integer.MAX_VALUE) == round) {
                    throw new RankFailedException(quitter.get(), "rank " + quitter + " failed during start-up", null);
                }
                return List.of(parts[round % 2]);
            }

            @Override
            public void abandon() {
                quit(rank);
            }
        };
    }

    /** Ends every wait for a round that is not full. */
    public void quit(int rank) {
        quitter.compareAndSet(NOBODY, rank);
        arrivals.forceTermination();
    }
}
