package io.rma4j.internal.sim.net;

import java.util.SplittableRandom;

/**
 * The delays that a seed adds. Each seed first draws a character for its run (how often and how far things are late, and
 * whether one rank or some links always are), since a bug that needs a long lead hides from uniform noise.
 */
public final class Jitter {
    private static final double[] ODDS = {0.02, 0.1, 0.3, 0.7};
    private static final double[] NAP_ODDS = {0, 0.02, 0.05, 0.15};
    private static final int NAP_DOUBLINGS = 8;
    private static final int[] FRAME_LIMITS = {1 << 10, 4 << 10, 16 << 10, 64 << 10};
    private static final int MOST_DENIALS = 3;

    private final boolean varied;
    private final SplittableRandom random;

    /** About the time of one message, in nanoseconds. */
    private final long unit;

    private final double callOdds;
    private final double napOdds;
    private final double frameOdds;
    private final int doublings;
    private final int slowRank;
    private final long slowLinks;
    private final int maxFrame;
    private final boolean holdsWrites;

    public Jitter(LinkCost cost, int ranks, boolean varied, SplittableRandom random) {
        this.random = random;
        this.varied = varied;
        unit = Math.max(1_000, cost.latency() + 2 * cost.overhead());
        callOdds = ODDS[random.nextInt(ODDS.length)];
        napOdds = NAP_ODDS[random.nextInt(NAP_ODDS.length)];
        frameOdds = ODDS[random.nextInt(ODDS.length)];
        doublings = random.nextInt(2, 9);
        slowRank = random.nextBoolean() ? random.nextInt(ranks) : -1;
        slowLinks = random.nextBoolean() ? aQuarterOfTheBits(random) : 0;
        maxFrame = FRAME_LIMITS[varied ? random.nextInt(FRAME_LIMITS.length) : FRAME_LIMITS.length - 1];
        holdsWrites = varied && random.nextBoolean();
    }

    private static long aQuarterOfTheBits(SplittableRandom random) {
        long half = random.nextLong();
        return half & random.nextLong();
    }

    public int maxFrame() {
        return maxFrame;
    }

    /** Returns whether this run holds back every write for as long as it may. */
    public boolean holdsWrites() {
        return holdsWrites;
    }

    /** Returns how long a rank is delayed before or after a call. A nap lets the others finish whole epochs. */
    public long stall(int rank) {
        if (varied && random.nextDouble() < napOdds) {
            return random.nextLong(unit << NAP_DOUBLINGS);
        }
        return varied && (rank == slowRank || random.nextDouble() < callOdds) ? delay() : 0;
    }

    /** Returns how long a background thread takes to notice a frame. */
    public long wakeUpDelay() {
        return varied && random.nextDouble() < callOdds ? delay() : 0;
    }

    /** Returns how much longer than the model says a frame travels. */
    long extraLatency(int from, int to) {
        if (!varied) {
            return 0;
        }
        boolean slow = (slowLinks >>> (from * 11 + to) & 1) != 0;
        return slow || random.nextDouble() < frameOdds ? delay() : random.nextLong(unit / 8);
    }

    /** Returns how often a request denies being done, when it is. */
    public int denials() {
        return varied ? random.nextInt(MOST_DENIALS + 1) : 0;
    }

    /** Returns a time from none to a few messages' worth. */
    public long moment() {
        return random.nextLong(4 * unit);
    }

    private long delay() {
        return random.nextLong(unit << random.nextInt(doublings + 1));
    }
}
