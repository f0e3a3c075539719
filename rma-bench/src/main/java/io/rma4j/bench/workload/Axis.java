package io.rma4j.bench.workload;

/**
 * One axis of the LAMMPS box. The order of the floating-point operations is part of the model: results are truncated,
 * so a rearrangement can change a message's size.
 *
 * @param length the box's length, in angstroms
 * @param ranks how many ranks share it
 * @param points how many mesh points lie along it
 * @param stride the difference in rank number between neighbours
 */
record Axis(double length, int ranks, int points, int stride) {
    /** How far an atom may move between rebuilds of the neighbour lists. */
    private static final double DRIFT = 1;

    /** How many mesh points an atom's charge spreads to on each side. */
    private static final int STENCIL = 2;

    double lengthPerRank() {
        return length / ranks;
    }

    int coordinate(int rank) {
        return rank / stride % ranks;
    }

    /** Returns the next rank in a direction (+1 or -1), around the periodic box. */
    int neighbour(int rank, int direction) {
        int coordinate = coordinate(rank);
        return rank + (Math.floorMod(coordinate + direction, ranks) - coordinate) * stride;
    }

    /** Returns how many mesh planes above the boundary at a coordinate the charge from below it reaches. */
    long depthAbove(int boundary) {
        return Math.abs(whole(reach(boundary, DRIFT)) - whole(plane(boundary)) + 1) + STENCIL;
    }

    /** Returns how many mesh planes below the boundary at a coordinate the charge from above it reaches. */
    long depthBelow(int boundary) {
        return Math.abs(whole(reach(boundary, -DRIFT)) - whole(plane(boundary))) + STENCIL;
    }

    /** Returns the mesh planes that the rank at a coordinate owns. */
    long width(int coordinate) {
        double share = (double) points / ranks;
        return (long) (share * (coordinate + 1)) - (long) (share * coordinate);
    }

    /** Returns those planes with the ghost planes on both sides. Unlike the depths, it forgives no rounding error. */
    long widthWithGhosts(int coordinate) {
        long below = Math.abs((long) reach(coordinate, -DRIFT) - (long) plane(coordinate));
        long above = Math.abs((long) reach(coordinate + 1, DRIFT) - (long) plane(coordinate + 1) + 1);
        return width(coordinate) + below + above + 2 * STENCIL;
    }

    private double plane(int boundary) {
        return boundary * length / ranks * points / length;
    }

    private double reach(int boundary, double drift) {
        return (boundary * length / ranks + drift) * points / length + 0.5;
    }

    /** Truncates, but takes a value within rounding error of a whole number as that number. */
    private static long whole(double value) {
        return (long) (Math.floor(value * 1e10 + 0.5) / 1e10);
    }
}
