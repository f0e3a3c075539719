package io.rma4j.bench.examples;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.Segments;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.job.Job;
import java.util.Arrays;

/**
 * Transposes a square matrix whose rows are dealt out in bands. Datatypes do all the rearranging: there is one put for
 * each target, and no packing by hand.
 */
public record Transpose(int order) implements RankBody {
    private static final Datatype DOUBLE = Datatype.of(JAVA_DOUBLE);

    public static void main(String[] args) {
        Job.run(new Transpose(500));
    }

    @Override
    public void accept(Communicator world) {
        long first = firstRow(world, world.rank());
        long rows = firstRow(world, world.rank() + 1) - first;
        double[] band = new double[Math.toIntExact(rows * order)];
        Arrays.setAll(band, i -> entry(first + i / order, i % order));

        try (Window result = world.allocate(JAVA_DOUBLE, band.length)) {
            result.fence();
            for (int target = 0; target < world.size(); target++) {
                long theirFirst = firstRow(world, target);
                long theirRows = firstRow(world, target + 1) - theirFirst;
                if (rows > 0 && theirRows > 0) {
                    // The block is read row by row here, and written column by column there. Resizing the column to
                    // one element makes the next copy of it begin one element to the right.
                    Datatype block = Datatype.subarray(
                            new long[] {rows, order}, new long[] {rows, theirRows}, new long[] {0, theirFirst}, DOUBLE);
                    Datatype column =
                            Datatype.vector(theirRows, 1, order, DOUBLE).resized(0, Double.BYTES);
                    result.put(target, first, Datatype.contiguous(rows, column), Segments.of(band), block);
                }
            }
            result.fence();
            check(result.local().toArray(JAVA_DOUBLE), first);
        }
        world.barrier();
        if (world.rank() == 0) {
            System.out.println("OK: transposed a matrix of order " + order);
        }
    }

    private long firstRow(Communicator world, int rank) {
        return (long) order * rank / world.size();
    }

    private double entry(long row, long column) {
        return (double) (row * order + column + 1);
    }

    private void check(double[] band, long first) {
        for (int i = 0; i < band.length; i++) {
            long row = first + i / order;
            int column = i % order;
            if (band[i] != entry(/* row= */ column, /* column= */ row)) {
                throw new IllegalStateException("entry (" + row + ", " + column + ") is wrong: " + band[i]);
            }
        }
    }
}
