package io.rma4j.bench.workload;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** A division of the mesh into one box per rank, made by cutting each axis. */
final class Layout {
    private final Cuts x;
    private final Cuts y;
    private final Cuts z;

    /** The mesh points that a rank shares with a peer. */
    record Share(int peer, long points) {}

    private Layout(Cuts x, Cuts y, Cuts z) {
        this.x = x;
        this.y = y;
        this.z = z;
    }

    /** The boxes that the ranks' atoms lie in. */
    static Layout bricks(Domain domain) {
        return new Layout(Cuts.bricks(domain.x()), Cuts.bricks(domain.y()), Cuts.bricks(domain.z()));
    }

    /** Whole lines along x: planes if there are enough of them, else the split whose largest box is the most square. */
    static Layout xPencils(Domain domain) {
        int ranks = domain.ranks();
        int split = domain.z().points() > ranks ? 1 : squarestSplit(domain);
        return new Layout(
                Cuts.even(domain.x(), 1, 1),
                Cuts.even(domain.y(), split, 1),
                Cuts.even(domain.z(), ranks / split, split));
    }

    static Layout yPencils(Domain domain) {
        int ranks = domain.ranks();
        int split = smallerFactor(ranks);
        return new Layout(
                Cuts.even(domain.x(), split, 1),
                Cuts.even(domain.y(), 1, 1),
                Cuts.even(domain.z(), ranks / split, split));
    }

    static Layout zPencils(Domain domain) {
        int ranks = domain.ranks();
        int split = smallerFactor(ranks);
        return new Layout(
                Cuts.even(domain.x(), split, 1),
                Cuts.even(domain.y(), ranks / split, split),
                Cuts.even(domain.z(), 1, 1));
    }

    /**
     * Returns the other ranks whose box in {@code other} meets this rank's box here, from the next rank onwards. Boxes
     * meet axis by axis, so this need not try every rank.
     */
    List<Share> shares(int rank, Layout other) {
        List<Share> alongY = y.shares(rank, other.y);
        List<Share> alongZ = z.shares(rank, other.z);
        List<Share> shares = new ArrayList<>();
        for (Share i : x.shares(rank, other.x)) {
            for (Share j : alongY) {
                for (Share k : alongZ) {
                    int peer = i.peer() + j.peer() + k.peer();
                    if (peer != rank) {
                        shares.add(new Share(peer, i.points() * j.points() * k.points()));
                    }
                }
            }
        }
        int ranks = x.parts() * y.parts() * z.parts();
        shares.sort(Comparator.comparingInt(share -> Math.floorMod(share.peer() - rank, ranks)));
        return shares;
    }

    private static int squarestSplit(Domain domain) {
        int best = 1;
        long leastSum = Long.MAX_VALUE;
        long itsProduct = 0;
        for (int split : Domain.divisors(domain.ranks())) {
            long height = Math.ceilDiv(domain.y().points(), split);
            long depth = Math.ceilDiv(domain.z().points(), domain.ranks() / split);
            if (height + depth < leastSum || (height + depth == leastSum && height * depth > itsProduct)) {
                best = split;
                leastSum = height + depth;
                itsProduct = height * depth;
            }
        }
        return best;
    }

    private static int smallerFactor(int ranks) {
        int factor = (int) Math.sqrt(ranks);
        while (ranks % factor != 0) {
            factor--;
        }
        return factor;
    }

    /** The parts of one axis. Part i belongs to ranks whose number includes the term {@code i * stride}. */
    private static final class Cuts {
        private final int[] starts;
        private final int stride;
        // With more ranks than points most parts are empty, and trying them all would take quadratic time.
        private final int[] occupied;

        private Cuts(int parts, int stride, IntUnaryOperator start) {
            this.stride = stride;
            starts = IntStream.rangeClosed(0, parts).map(start).toArray();
            occupied = IntStream.range(0, parts)
                    .filter(i -> starts[i] < starts[i + 1])
                    .toArray();
        }

        static Cuts bricks(Axis axis) {
            return new Cuts(axis.ranks(), axis.stride(), i -> (int) ((double) i / axis.ranks() * axis.points()));
        }

        static Cuts even(Axis axis, int parts, int stride) {
            return new Cuts(parts, stride, i -> (int) ((long) i * axis.points() / parts));
        }

        int parts() {
            return starts.length - 1;
        }

        /** Returns the parts of {@code other} that meet this rank's, each as its term of a rank number and a length. */
        List<Share> shares(int rank, Cuts other) {
            int mine = rank / stride % parts();
            List<Share> shares = new ArrayList<>();
            for (int part : other.occupied) {
                int length =
                        Math.min(starts[mine + 1], other.starts[part + 1]) - Math.max(starts[mine], other.starts[part]);
                if (length > 0) {
                    shares.add(new Share(part * other.stride, length));
                }
            }
            return shares;
        }
    }
}
