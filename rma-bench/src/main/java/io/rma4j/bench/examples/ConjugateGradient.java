package io.rma4j.bench.examples;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.rma4j.Communicator;
import io.rma4j.Located;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.Request;
import io.rma4j.Segments;
import io.rma4j.job.Job;
import java.util.Arrays;

/**
 * Solves Ax = b for a ring of unknowns, each coupled to its two neighbours, by pipelined conjugate gradients. That form
 * needs one reduction in each step, whose result it uses only after the next product with A, so the two overlap.
 */
public record ConjugateGradient(int rowsPerRank) implements RankBody {
    private static final double DIAGONAL = 2.05;
    private static final double TOLERANCE = 1e-10;
    private static final int MOST_STEPS = 1_000;

    public static void main(String[] args) {
        Job.run(new ConjugateGradient(100_000));
    }

    @Override
    public void accept(Communicator world) {
        long first = (long) world.rank() * rowsPerRank;
        double[] solution = new double[rowsPerRank];
        Arrays.setAll(solution, i -> Math.sin(Math.pow((double) (first + i), 1.5)));
        double[] x = solve(world, multiply(world, solution, new double[rowsPerRank]));

        int worst = 0;
        for (int i = 0; i < rowsPerRank; i++) {
            worst = Math.abs(x[i] - solution[i]) > Math.abs(x[worst] - solution[worst]) ? i : worst;
        }
        Located error = world.allReduceLocated(Math.abs(x[worst] - solution[worst]), first + worst, Op.MAX);
        if (!(error.value() < 1e-6)) {
            throw new IllegalStateException("unknown " + error.location() + " is wrong by " + error.value());
        }
        if (world.rank() == 0) {
            System.out.println("OK: solved for " + (long) rowsPerRank * world.size() + " unknowns");
        }
    }

    /** The residual is r and the direction p. The other vectors are products with A: w = Ar, q = Aw, s = Ap, z = As. */
    private double[] solve(Communicator world, double[] b) {
        double[] x = new double[rowsPerRank];
        double[] p = new double[rowsPerRank];
        double[] q = new double[rowsPerRank];
        double[] s = new double[rowsPerRank];
        double[] z = new double[rowsPerRank];
        double[] r = b.clone();
        double[] w = multiply(world, r, new double[rowsPerRank]);
        double alpha = 1;
        double lastSquare = Double.POSITIVE_INFINITY;
        for (int step = 0; step < MOST_STEPS; step++) {
            double[] dots = {dot(r, r), dot(w, r)};
            Request sums = world.allReduceAsync(JAVA_DOUBLE, Segments.of(dots), Segments.of(dots), Op.SUM);
            var _ = multiply(world, w, q);
            sums.await();

            double square = dots[0];
            if (square < TOLERANCE * TOLERANCE * rowsPerRank * world.size()) {
                return x;
            }
            double beta = square / lastSquare;
            alpha = square / (dots[1] - beta * square / alpha);
            lastSquare = square;
            for (int i = 0; i < rowsPerRank; i++) {
                z[i] = q[i] + beta * z[i];
                s[i] = w[i] + beta * s[i];
                p[i] = r[i] + beta * p[i];
                x[i] += alpha * p[i];
                r[i] -= alpha * s[i];
                w[i] -= alpha * z[i];
            }
        }
        throw new IllegalStateException("the residual is still large after " + MOST_STEPS + " steps");
    }

    /** Stores A times a vector in the product, and returns that. Each rank needs one entry from each neighbour. */
    private double[] multiply(Communicator world, double[] vector, double[] product) {
        int next = (world.rank() + 1) % world.size();
        int previous = (world.rank() + world.size() - 1) % world.size();
        int last = rowsPerRank - 1;
        double[] beyond = new double[2];
        world.sendReceive(next, 0, Segments.of(vector, last, 1), previous, 0, Segments.of(beyond, 0, 1));
        world.sendReceive(previous, 1, Segments.of(vector, 0, 1), next, 1, Segments.of(beyond, 1, 1));
        for (int i = 0; i <= last; i++) {
            product[i] =
                    DIAGONAL * vector[i] - (i > 0 ? vector[i - 1] : beyond[0]) - (i < last ? vector[i + 1] : beyond[1]);
        }
        return product;
    }

    private static double dot(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }
}
