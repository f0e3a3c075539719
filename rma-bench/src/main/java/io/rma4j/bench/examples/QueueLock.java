package io.rma4j.bench.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.Window;
import io.rma4j.job.Job;

/**
 * The queue lock of Mellor-Crummey and Scott, built from atomics. A waiter watches only its own memory, and a release
 * wakes only the next in line. It guards a counter that is incremented by plain get and put.
 */
public record QueueLock(int increments) implements RankBody {
    /** At rank 0: the last rank in the queue. A rank is stored as its number plus one. */
    private static final long TAIL = 0;
    /** At each rank: who waits behind it. */
    private static final long NEXT = 1;
    /** At each rank: whether the lock has been handed to it. */
    private static final long GRANTED = 2;
    /** At rank 0: what the lock guards. */
    private static final long COUNTER = 3;

    private static final long NOBODY = 0;

    public static void main(String[] args) {
        Job.run(new QueueLock(500));
    }

    @Override
    public void accept(Communicator world) {
        try (Window window = world.allocate(JAVA_LONG, 4)) {
            window.lockAll();
            for (int i = 0; i < increments; i++) {
                acquire(window, world.rank());
                window.putLong(0, COUNTER, window.getLong(0, COUNTER) + 1);
                window.flush(0);
                release(window, world.rank());
            }
            world.barrier();
            long counter = window.getLong(0, COUNTER);
            window.unlockAll();
            if (counter != (long) increments * world.size()) {
                throw new IllegalStateException("increments were lost: the counter is " + counter);
            }
            if (world.rank() == 0) {
                System.out.println("OK: the counter reached " + counter);
            }
        }
    }

    private static void acquire(Window window, int rank) {
        signal(window, rank, NEXT, NOBODY);
        signal(window, rank, GRANTED, 0);
        long before = window.getAndAccumulateLong(0, TAIL, rank + 1L, Op.REPLACE);
        if (before != NOBODY) {
            signal(window, (int) before - 1, NEXT, rank + 1L);
            window.awaitLong(GRANTED, granted -> granted != 0);
        }
    }

    private static void release(Window window, int rank) {
        boolean last = window.compareAndExchangeLong(0, TAIL, rank + 1L, NOBODY) == rank + 1L;
        if (!last) {
            // The next rank has joined the queue, but may not have said so here yet.
            long next = window.awaitLong(NEXT, waiter -> waiter != NOBODY);
            signal(window, (int) next - 1, GRANTED, 1);
        }
    }

    private static void signal(Window window, int target, long index, long value) {
        window.accumulateLong(target, index, value, Op.REPLACE);
        window.flush(target);
    }
}
