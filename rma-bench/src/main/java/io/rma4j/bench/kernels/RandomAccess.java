package io.rma4j.bench.kernels;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Window;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * Giga-updates per second: XORs random values into random slots of one distributed table, four updates for each slot.
 * The updates are atomic, so the check allows no lost one.
 *
 * @param scale the base-two logarithm of the table's length
 */
public record RandomAccess(int scale) implements Kernel {
    private static final int UPDATES_PER_SLOT = 4;

    @Override
    public String run(Communicator world) {
        long length = Math.ceilDiv(1L << scale, world.size());
        long updates = UPDATES_PER_SLOT * length;
        try (Window table = world.allocate(JAVA_LONG, length)) {
            table.fence();
            // The first pass warms up, with other values so that the passes do not cancel.
            update(table, world, updates / 4, world.rank() + world.size());
            long start = System.nanoTime();
            update(table, world, updates, world.rank());
            double nanos = (double) (System.nanoTime() - start);
            check(table.local().toArray(JAVA_LONG), world, updates);
            world.barrier();
            return String.format(
                    Locale.ROOT,
                    "%.4f GUPS (%,d updates of %,d longs)",
                    updates * world.size() / nanos,
                    updates * world.size(),
                    length * world.size());
        }
    }

    private static void update(Window table, Communicator world, long updates, long seed) {
        var random = new SplittableRandom(seed);
        int ranks = world.size();
        long length = table.length(0);
        for (long i = 0; i < updates; i++) {
            long value = random.nextLong();
            table.accumulateLong(owner(value, ranks), index(value, length), value, Op.XOR);
        }
        table.fence();
    }

    /** Replays every rank's updates on a copy without the library, which must leave it zero. */
    private static void check(long[] mine, Communicator world, long updates) {
        for (int seed = 0; seed < 2 * world.size(); seed++) {
            var random = new SplittableRandom(seed);
            for (long left = seed < world.size() ? updates : updates / 4; left > 0; left--) {
                long value = random.nextLong();
                if (owner(value, world.size()) == world.rank()) {
                    mine[(int) index(value, mine.length)] ^= value;
                }
            }
        }
        long wrong = LongStream.of(mine).filter(value -> value != 0).count();
        if (wrong > 0) {
            throw new IllegalStateException(wrong + " slots of rank " + world.rank() + " are wrong");
        }
    }

    private static int owner(long value, int ranks) {
        return (int) (((value >>> 32) * ranks) >>> 32);
    }

    private static long index(long value, long length) {
        return ((value & 0xffffffffL) * length) >>> 32;
    }
}
