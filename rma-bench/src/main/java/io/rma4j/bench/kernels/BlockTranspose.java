package io.rma4j.bench.kernels;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;

/**
 * Adds the transpose of one distributed matrix to another, over and over. Each rank transposes a block in its cache,
 * and accumulates it at the target. As is usual, the rate counts each entry as read once and written once.
 *
 * @param leastOrder the matrices' order, before rounding up to a multiple of the number of ranks
 */
public record BlockTranspose(int leastOrder, int iterations) implements Kernel {
    private static final int TILE = 16;

    @Override
    public String run(Communicator world) {
        int rows = Math.ceilDiv(leastOrder, world.size());
        int order = rows * world.size();
        int first = rows * world.rank();
        double[] band = new double[rows * order];
        Arrays.setAll(band, i -> (double) first * order + i);
        double[] block = new double[rows * rows];
        Datatype place = Datatype.vector(rows, rows, order, Datatype.of(JAVA_DOUBLE));
        int warmUp = iterations / 4;

        try (Window sum = world.allocate(JAVA_DOUBLE, band.length)) {
            sum.fence();
            long start = 0;
            for (int iteration = -warmUp; iteration < iterations; iteration++) {
                start = iteration == 0 ? System.nanoTime() : start;
                for (int turn = 0; turn < world.size(); turn++) {
                    int target = (world.rank() + turn) % world.size();
                    transpose(band, target * rows, order, block, rows);
                    sum.accumulate(target, first, place, MemorySegment.ofArray(block), Op.SUM);
                }
                sum.fence();
            }
            double megabytesPerSecond = 2e3 * Double.BYTES * order * order * iterations / (System.nanoTime() - start);
            check(sum.local().toArray(JAVA_DOUBLE), first, order, warmUp + iterations);
            world.barrier();
            return String.format(
                    Locale.ROOT, "%,.0f MB/s (%,d transposes of order %,d)", megabytesPerSecond, iterations, order);
        }
    }

    private static void transpose(double[] band, int firstColumn, int order, double[] block, int rows) {
        for (int top = 0; top < rows; top += TILE) {
            int bottom = Math.min(rows, top + TILE);
            for (int column = 0; column < rows; column++) {
                for (int row = top; row < bottom; row++) {
                    block[column * rows + row] = band[row * order + firstColumn + column];
                }
            }
        }
    }

    private static void check(double[] sum, int first, int order, int times) {
        for (int i = 0; i < sum.length; i++) {
            int row = first + i / order;
            int column = i % order;
            if (sum[i] != times * ((double) column * order + row)) {
                throw new IllegalStateException("entry (" + row + ", " + column + ") is wrong: " + sum[i]);
            }
        }
    }
}
