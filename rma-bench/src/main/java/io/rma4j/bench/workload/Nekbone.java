package io.rma4j.bench.workload;

import io.rma4j.workload.Rank;
import io.rma4j.workload.Skeleton;
import io.rma4j.workload.Workload;
import java.util.ArrayList;
import java.util.List;

/** Nekbone: conjugate-gradient solves on a block of spectral elements per rank, at rising polynomial orders. */
final class Nekbone implements Skeleton {
    private static final int TAG = 1;
    private static final int DOT_PRODUCT_BYTES = 8;
    // These three keep the largest message, a face, within a long.
    private static final int MAX_ELEMENTS = 10_000;
    private static final int MAX_ORDER = 1_000;
    private static final int MAX_POINT_BYTES = 65_536;

    /** The directions of the neighbours along x, y and z, in the order that messages go. */
    private static final List<String> DIRECTIONS = List.of(
            "+00", "-00", "0+0", "0-0", "00+", "00-", "++-", "+--", "---", "-+-", "+++", "+-+", "--+", "-++", "0--",
            "0+-", "0-+", "0++", "+0-", "+0+", "-0+", "-0-", "--0", "-+0", "+-0", "++0");

    private final int[] ranks = new int[3];
    private final int[] elements = new int[3];
    private final int firstOrder;
    private final int orderLimit;
    private final int orderStep;
    private final int iterations;
    private final int pointBytes;

    private record Neighbour(int rank, long bytes) {}

    private Nekbone(Section cfg) {
        for (int axis = 0; axis < 3; axis++) {
            ranks[axis] = cfg.integer("R" + "xyz".charAt(axis), 1, Workload.MAX_SIZE, 1);
            elements[axis] = cfg.integer("E" + "xyz".charAt(axis), 1, MAX_ELEMENTS, 1);
        }
        firstOrder = cfg.integer("Pbegin", 1, MAX_ORDER, 1);
        orderLimit = cfg.integer("Pend", 1, MAX_ORDER, 1);
        orderStep = cfg.integer("Pstep", 1, MAX_ORDER, 1);
        iterations = cfg.integer("CGcount", 0, Integer.MAX_VALUE, 1);
        pointBytes = cfg.integer("ByteSizeOf1DOF", 1, MAX_POINT_BYTES, 1);
    }

    static Nekbone of(int size, Section cfg) {
        // The format requires it, although Nekbone computes nothing.
        double _ = cfg.positive("cpu_freq");
        Nekbone nekbone = new Nekbone(cfg);
        nekbone.check(size);
        return nekbone;
    }

    @Override
    public void run(Rank rank) {
        for (int order = firstOrder; order < orderLimit; order += orderStep) {
            List<Neighbour> neighbours = neighbours(rank.rank(), order);
            exchange(rank, neighbours);
            exchange(rank, neighbours);
            solve(rank, neighbours);
            rank.barrier();
            solve(rank, neighbours);
        }
    }

    private void check(int size) {
        long product = (long) ranks[0] * ranks[1] * ranks[2];
        if (product != size) {
            throw new IllegalArgumentException("jobs.size is " + size + ", but must equal Rx * Ry * Rz in jobs.cfg: "
                    + ranks[0] + " * " + ranks[1] + " * " + ranks[2] + " = " + product);
        }
        if (size < 2) {
            throw new IllegalArgumentException("jobs.size is 1, but Nekbone needs at least 2 ranks to exchange faces");
        }
        if (firstOrder >= orderLimit) {
            throw new IllegalArgumentException("jobs.cfg.Pbegin (" + firstOrder + ") must be below jobs.cfg.Pend ("
                    + orderLimit + "); each is 1 unless given");
        }
    }

    private void solve(Rank rank, List<Neighbour> neighbours) {
        rank.allReduce(DOT_PRODUCT_BYTES);
        for (int i = 0; i < iterations; i++) {
            rank.allReduce(DOT_PRODUCT_BYTES);
            exchange(rank, neighbours);
            rank.allReduce(DOT_PRODUCT_BYTES);
            rank.allReduce(DOT_PRODUCT_BYTES);
        }
    }

    private static void exchange(Rank rank, List<Neighbour> neighbours) {
        long[] receives = new long[neighbours.size()];
        for (int i = 0; i < receives.length; i++) {
            receives[i] = rank.receiveAsync(neighbours.get(i).rank(), TAG);
        }
        for (Neighbour neighbour : neighbours) {
            rank.sendAsync(neighbour.rank(), TAG, neighbour.bytes());
        }
        rank.awaitAll(receives);
    }

    private List<Neighbour> neighbours(int rank, int order) {
        List<Neighbour> neighbours = new ArrayList<>();
        for (String direction : DIRECTIONS) {
            int peer = rank;
            long bytes = pointBytes;
            boolean inside = true;
            for (int axis = 0, stride = 1; axis < 3; stride *= ranks[axis++]) {
                int offset = "-0+".indexOf(direction.charAt(axis)) - 1;
                int coordinate = rank / stride % ranks[axis] + offset;
                inside &= coordinate >= 0 && coordinate < ranks[axis];
                peer += offset * stride;
                bytes *= offset == 0 ? (long) elements[axis] * order + 1 : 1;
            }
            if (inside) {
                neighbours.add(new Neighbour(peer, bytes));
            }
        }
        return neighbours;
    }
}
