package io.rma4j.bench.kernels;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Mailbox;
import io.rma4j.Op;
import io.rma4j.bench.examples.Buckets;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * Adds random weights to random bins at random ranks, with a message of 16 bytes for each: in turns by mailbox, and
 * bucketed by hand through {@code allToAll}. Both must give the same bins. Each way's time is its median pass.
 *
 * @param messages how many each rank sends in a pass
 */
public record Histogram(int messages) implements Kernel {
    private static final int BINS = 1 << 16;
    private static final int PASSES = 15;

    /** The messages that a rank buckets between exchanges. */
    private static final int ROUND = 1 << 15;

    @Override
    public String run(Communicator world) {
        long[] byMailbox = new long[BINS];
        long[] byHand = new long[BINS];
        long[] mailboxNanos = new long[PASSES];
        long[] handNanos = new long[PASSES];
        var buckets = new Buckets(world);
        try (Mailbox box = world.mailbox(
                (_, _, data, at, _) -> byMailbox[(int) data.get(JAVA_LONG, at)] += data.get(JAVA_LONG, at + 8))) {
            for (int pass = 0; pass < PASSES; pass++) {
                long seed = (long) pass * world.size() + world.rank();
                mailboxNanos[pass] = time(world, () -> mail(box, world.size(), new SplittableRandom(seed)));
                handNanos[pass] = time(world, () -> bucket(buckets, world.size(), new SplittableRandom(seed), byHand));
            }
        }
        if (!Arrays.equals(byMailbox, byHand)) {
            throw new IllegalStateException("the two histograms differ at rank " + world.rank());
        }
        Arrays.sort(mailboxNanos);
        Arrays.sort(handNanos);
        double mailbox = (double) mailboxNanos[PASSES / 2] / messages;
        double hand = (double) handNanos[PASSES / 2] / messages;
        return String.format(
                Locale.ROOT, "%.1f ns a message by mailbox, %.1f by hand: ratio %.2f", mailbox, hand, mailbox / hand);
    }

    private static long time(Communicator world, Runnable pass) {
        world.barrier();
        long start = System.nanoTime();
        pass.run();
        return world.allReduceLong(System.nanoTime() - start, Op.MAX);
    }

    private void mail(Mailbox box, int ranks, SplittableRandom random) {
        for (int i = 0; i < messages; i++) {
            long value = random.nextLong();
            box.send(owner(value, ranks), value & (BINS - 1), value);
        }
        box.drain();
    }

    private void bucket(Buckets buckets, int ranks, SplittableRandom random, long[] bins) {
        for (int left = messages; left > 0; left -= ROUND) {
            for (int i = Math.min(left, ROUND); i > 0; i--) {
                long value = random.nextLong();
                buckets.add(owner(value, ranks), value & (BINS - 1), value);
            }
            int count = buckets.exchange();
            long[] received = buckets.received();
            for (int i = 0; i < count; i += 2) {
                bins[(int) received[i]] += received[i + 1];
            }
        }
    }

    private static int owner(long value, int ranks) {
        return (int) (((value >>> 32) * ranks) >>> 32);
    }
}
