package io.rma4j.bench.workload;

import java.util.List;
import java.util.stream.IntStream;

/** The LAMMPS box: replicas of a cell of 32,000 atoms, cut into a grid of ranks and covered by a mesh. */
record Domain(Axis x, Axis y, Axis z) {
    private static final double ATOMS_PER_REPLICA = 32_000;
    private static final double EWALD = 0.243177;
    private static final double ACCURACY = 0.033206;
    private static final double CHARGE = 19.426017;
    private static final List<Double> ERROR_SERIES =
            List.of(1.0 / 23232, 7601.0 / 13628160, 143.0 / 69120, 517231.0 / 106536960, 106640677.0 / 11737571328.0);

    static Domain of(int ranks, int xReplicas, int yReplicas, int zReplicas) {
        double lx = xReplicas * 55.0;
        double ly = yReplicas * 77.0;
        double lz = zReplicas * (36.3615 + 36.3646);
        double atoms = ATOMS_PER_REPLICA * xReplicas * yReplicas * zReplicas;
        double scale = CHARGE * Math.sqrt(atoms * lx * ly * lz);
        int[] grid = leastSurface(ranks, lx, ly, lz);
        return new Domain(
                new Axis(lx, grid[0], meshPoints(lx, atoms, scale), grid[1] * grid[2]),
                new Axis(ly, grid[1], meshPoints(ly, atoms, scale), grid[2]),
                new Axis(lz, grid[2], meshPoints(lz, atoms, scale), 1));
    }

    /** Returns the divisors of a number, ascending. */
    static int[] divisors(int number) {
        return IntStream.rangeClosed(1, number).filter(d -> number % d == 0).toArray();
    }

    Axis axis(int index) {
        return index == 0 ? x : index == 1 ? y : z;
    }

    int ranks() {
        return x.ranks() * y.ranks() * z.ranks();
    }

    double volumePerRank() {
        return x.length() / x.ranks() * y.length() / y.ranks() * z.length() / z.ranks();
    }

    double pointsPerRank() {
        return (double) x.points() / x.ranks() * y.points() / y.ranks() * z.points() / z.ranks();
    }

    private static int[] leastSurface(int ranks, double lx, double ly, double lz) {
        int[] best = {};
        double least = Double.POSITIVE_INFINITY;
        for (int px : divisors(ranks)) {
            for (int py : divisors(ranks / px)) {
                int pz = ranks / px / py;
                double surface = lx * ly / px / py + lx * lz / px / pz + ly * lz / py / pz;
                if (surface < least) {
                    least = surface;
                    best = new int[] {px, py, pz};
                }
            }
        }
        return best;
    }

    /** Refines the mesh until the force error is small enough. As in LAMMPS, the test lags one refinement behind. */
    private static int meshPoints(double length, double atoms, double scale) {
        double spacing = 1 / EWALD;
        int points = (int) (length / spacing) + 1;
        double error = error(spacing, length, atoms, scale);
        while (error > ACCURACY) {
            error = error(spacing, length, atoms, scale);
            points++;
            spacing = length / points;
        }
        while (!suitsFft(points)) {
            points++;
        }
        return points;
    }

    private static double error(double spacing, double length, double atoms, double scale) {
        double sum = 0;
        for (int i = 0; i < ERROR_SERIES.size(); i++) {
            sum += ERROR_SERIES.get(i) * StrictMath.pow(spacing * EWALD, 2.0 * i);
        }
        return scale
                * StrictMath.pow(spacing * EWALD, 5)
                * Math.sqrt(EWALD * length * Math.sqrt(2 * Math.PI) * sum / atoms)
                / (length * length);
    }

    private static boolean suitsFft(int points) {
        int rest = points;
        for (int factor : new int[] {2, 3, 5}) {
            while (rest % factor == 0) {
                rest /= factor;
            }
        }
        return rest == 1;
    }
}
