package io.rma4j.bench.workload;

import io.rma4j.workload.Rank;

/** One LAMMPS rank's exchanges with its six neighbours. On side 0 data moves down an axis, and on side 1 up. */
final class Halo {
    /** How far beyond its own part of the box a rank needs ghost atoms, in angstroms. */
    private static final double CUTOFF = 12;

    private static final int COUNT_BYTES = 4;
    private static final int CHARGE_BYTES = 8;
    private static final int FIELD_BYTES = 24;

    // Bytes per cubic angstrom of ghosts, or for migration per square angstrom of face.
    private static final double MIGRATION_DENSITY = 3.08673789851;
    private static final double BORDER_DENSITY = 6.63563071593;
    private static final double POSITION_DENSITY = 2.48839990371;
    private static final double FORCE_DENSITY = 2.48841071356;

    private final Rank rank;
    private final Domain domain;
    private final Costs costs;

    Halo(Rank rank, Domain domain, Costs costs) {
        this.rank = rank;
        this.domain = domain;
        this.costs = costs;
    }

    /** Hands atoms that have left this rank's part of the box to their new owners. */
    void migrateAtoms() {
        for (int a = 0; a < 3; a++) {
            Axis axis = domain.axis(a);
            long width = (long) domain.axis(a == 0 ? 1 : 0).lengthPerRank();
            long face = (long) (width * domain.axis(a == 2 ? 1 : 2).lengthPerRank());
            // With two ranks or one, both sides have the same neighbour.
            int sides = axis.ranks() > 2 ? 2 : 1;
            costs.compute(rank, Phase.EXCHANGE, a);
            for (int side = 0; side < sides; side++) {
                exchangeCounts(axis, side);
            }
            for (int side = 0; side < sides; side++) {
                swap(axis, side, bytes(face, MIGRATION_DENSITY));
            }
        }
    }

    void rebuildGhosts() {
        sweepGhosts(Phase.BORDER, BORDER_DENSITY);
    }

    void forwardPositions() {
        sweepGhosts(Phase.FORWARD, POSITION_DENSITY);
    }

    void reverseForces() {
        for (int a = 2; a >= 0; a--) {
            for (int layer = layers(a) - 1; layer >= 0; layer--) {
                swapLayer(Phase.REVERSE, a, layer, FORCE_DENSITY);
            }
        }
    }

    void forwardConstraints() {
        sweepGhosts(Phase.FIX, FORCE_DENSITY);
    }

    /** Sends the charge on ghost planes of the mesh to their owners. */
    void gatherCharge() {
        for (int a = 2; a >= 0; a--) {
            Axis axis = domain.axis(a);
            int here = axis.coordinate(rank.rank());
            long plane = section(a) * CHARGE_BYTES;
            swapPlanes(Phase.PRE, 2 - a, axis, axis.depthBelow(here) * plane, axis.depthAbove(here + 1) * plane);
        }
    }

    /** Sends the field to the ranks that hold these planes as ghosts. */
    void spreadField() {
        for (int a = 0; a < 3; a++) {
            Axis axis = domain.axis(a);
            int here = axis.coordinate(rank.rank());
            long plane = section(a) * FIELD_BYTES;
            long down = axis.depthAbove(axis.ranks() == 1 ? 1 : here);
            long up = axis.depthBelow((here + 1) % axis.ranks());
            swapPlanes(Phase.POST, a, axis, down * plane, up * plane);
        }
    }

    private void sweepGhosts(Phase phase, double density) {
        for (int a = 0; a < 3; a++) {
            for (int layer = 0; layer < layers(a); layer++) {
                swapLayer(phase, a, layer, density);
            }
        }
    }

    /** Ranks thinner than the cutoff pass ghosts on, one rank's thickness at a time. */
    private int layers(int a) {
        return (int) (CUTOFF / domain.axis(a).lengthPerRank() + 1);
    }

    private void swapLayer(Phase phase, int a, int layer, double density) {
        Axis axis = domain.axis(a);
        double area = ghostArea(a);
        long whole = (long) (area * axis.length() / axis.ranks());
        long volume = layer < layers(a) - 1 ? whole : (long) (CUTOFF * area - (double) (layer * whole));
        for (int side = 0; side < 2; side++) {
            costs.compute(rank, phase, 2 * a + side);
            if (phase == Phase.BORDER) {
                exchangeCounts(axis, side);
            }
            swap(axis, side, bytes(volume, density));
        }
    }

    /** Each axis also carries the ghosts that the axes before it brought. */
    private double ghostArea(int a) {
        double x = domain.x().lengthPerRank();
        double y = domain.y().lengthPerRank();
        double z = domain.z().lengthPerRank();
        return switch (a) {
            case 0 -> y * z;
            case 1 -> (x + 2 * CUTOFF) * z;
            default -> (x + 2 * CUTOFF) * (y + 2 * CUTOFF);
        };
    }

    /** The mesh points in one plane across an axis, likewise with the ghosts of the axes before it. */
    private long section(int a) {
        long points = 1;
        for (int other = 0; other < 3; other++) {
            Axis axis = domain.axis(other);
            int here = axis.coordinate(rank.rank());
            if (other != a) {
                points *= other < a ? axis.widthWithGhosts(here) : axis.width(here);
            }
        }
        return points;
    }

    private void swapPlanes(Phase phase, int turn, Axis axis, long bytesDown, long bytesUp) {
        costs.compute(rank, phase, 2 * turn);
        swap(axis, 0, bytesDown);
        costs.compute(rank, phase, 2 * turn + 1);
        swap(axis, 1, bytesUp);
    }

    /** The model sends a count against the direction of the data that it announces. */
    private void exchangeCounts(Axis axis, int side) {
        rank.sendReceive(source(axis, side), Lammps.TAG, COUNT_BYTES, source(axis, 1 - side), Lammps.TAG);
    }

    private void swap(Axis axis, int side, long bytes) {
        long receive = rank.receiveAsync(source(axis, side), Lammps.TAG);
        rank.send(source(axis, 1 - side), Lammps.TAG, bytes);
        rank.await(receive);
    }

    private int source(Axis axis, int side) {
        return axis.neighbour(rank.rank(), side == 0 ? 1 : -1);
    }

    private static long bytes(long amount, double density) {
        return (long) (amount * density + 0.5);
    }
}
