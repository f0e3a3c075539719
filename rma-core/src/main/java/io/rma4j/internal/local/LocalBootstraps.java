package io.rma4j.internal.local;

import io.rma4j.RankFailedException;
import io.rma4j.bootstrap.Bootstrap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** The bootstraps of one job whose ranks are threads. */
public final class LocalBootstraps {
    private static final int NOBODY = -1;

    private final int size;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private List<byte[]> round;
    private int arrived;
    private long rounds;
    private int quitter = NOBODY;

    public LocalBootstraps(int size) {
        this.size = size;
        this.round = emptyRound();
    }

    public Bootstrap of(int rank) {
        return new Bootstrap() {
            @Override
            public int rank() {
                return rank;
            }

            @Override
            public int size() {
                return size;
            }

            @Override
            public List<byte[]> allGather(byte[] mine) {
                return gather(rank, mine);
            }

            @Override
            public void abandon() {
                quit(rank);
            }
        };
    }

    /** Ends every wait for a round that is not full. */
    public void quit(int rank) {
        lock.lock();
        try {
            quitter = quitter == NOBODY ? rank : quitter;
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    private List<byte[]> gather(int rank, byte[] mine) {
        lock.lock();
        try {
            List<byte[]> joined = round;
            long number = rounds;
            joined.set(rank, mine);
            if (++arrived == size) {
                round = emptyRound();
                arrived = 0;
                rounds++;
                changed.signalAll();
            }
            while (rounds == number) {
                if (quitter != NOBODY) {
                    throw new RankFailedException(quitter, "rank " + quitter + " failed during start-up", null);
                }
                changed.awaitUninterruptibly();
            }
            return joined;
        } finally {
            lock.unlock();
        }
    }

    private List<byte[]> emptyRound() {
        return new ArrayList<>(Collections.nCopies(size, new byte[0]));
    }
}
