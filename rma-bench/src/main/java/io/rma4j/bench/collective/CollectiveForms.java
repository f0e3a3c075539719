package io.rma4j.bench.collective;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Segments;
import io.rma4j.job.Job;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;

/**
 * One rank of {@code rma bench collectives}. It times each newer form of a collective in turns with its plain form, so
 * that the machine's noise falls on both, and rank 0 prints the medians.
 */
public final class CollectiveForms {
    private static final int[] LENGTHS = {8, 131_072};
    private static final long BATCH_NANOS = 2_000_000;
    private static final long WORK_NANOS = 5_000_000;

    private final Communicator world;
    private final long nanosPerRow;
    private final List<Row> rows = new ArrayList<>();

    /** Each supplier returns the nanoseconds of one call. */
    private record Row(String name, int bytes, DoubleSupplier form, DoubleSupplier plain) {}

    private CollectiveForms(Communicator world, Duration perRow) {
        this.world = world;
        this.nanosPerRow = perRow.toNanos();
    }

    /** Takes the milliseconds to spend on each row. */
    public static void main(String[] args) {
        Job.run(world -> {
            List<String> lines = measure(world, Duration.ofMillis(Long.parseLong(args[0])));
            if (world.rank() == 0) {
                lines.forEach(System.out::println);
            }
        });
    }

    /** Returns the lines of the table. Half of the time goes on warming every row up before any is measured. */
    public static List<String> measure(Communicator world, Duration perRow) {
        var forms = new CollectiveForms(world, perRow.dividedBy(2));
        for (int length : LENGTHS) {
            forms.addRows(length);
        }
        forms.rows.forEach(forms::measure);
        var lines = new ArrayList<>(
                List.of("%-44s %9s %10s %10s %6s".formatted("form", "bytes", "us", "plain us", "ratio")));
        forms.rows.forEach(row -> lines.add(forms.measure(row)));
        return lines;
    }

    private void addRows(int length) {
        int ranks = world.size();
        int each = Math.max(1, length / ranks);
        double[] values = new double[length];
        double[][] parts = new double[ranks][each];
        MemorySegment source = Segments.of(values);
        MemorySegment result = Segments.of(new double[length]);
        MemorySegment packed = Segments.of(new double[each * ranks]);
        Runnable blocking = () -> world.allReduce(JAVA_DOUBLE, source, result, Op.SUM);
        int bytes = length * Double.BYTES;
        add(
                "allReduce of an array",
                bytes,
                () -> world.allReduce(values, Op.SUM),
                () -> world.allReduce(JAVA_DOUBLE, source, source, Op.SUM));
        // The plain forms get a new result too, since the array forms cannot do without one.
        add(
                "allToAll of arrays",
                bytes,
                () -> world.allToAll(parts),
                () -> world.allToAll(packed, Segments.of(new double[each * ranks])));
        add(
                "allGather of arrays",
                bytes,
                () -> world.allGather(parts[0]),
                () -> world.allGather(Segments.of(parts[0]), Segments.of(new double[each * ranks])));
        add(
                "allReduceAsync, awaited at once",
                bytes,
                () -> world.allReduceAsync(JAVA_DOUBLE, source, result, Op.SUM).await(),
                blocking);
        if (length == LENGTHS[LENGTHS.length - 1]) {
            rows.add(new Row(
                    "allReduceAsync, its calls round 5 ms of work",
                    bytes,
                    () -> overlapped(source, result),
                    new Batches(blocking)));
        }
    }

    private void add(String name, int bytes, Runnable form, Runnable plain) {
        rows.add(new Row(name, bytes, new Batches(form), new Batches(plain)));
    }

    /**
     * Returns the time that the caller spends in starting and awaiting. The work is a sleep, which like any work makes no
     * call of the library, and which leaves the rank's core free on a machine that has none to spare.
     */
    private double overlapped(MemorySegment source, MemorySegment result) {
        world.barrier();
        long start = System.nanoTime();
        Request request = world.allReduceAsync(JAVA_DOUBLE, source, result, Op.SUM);
        long started = System.nanoTime();
        LockSupport.parkNanos(WORK_NANOS);
        long worked = System.nanoTime();
        request.await();
        return world.allReduceLong(System.nanoTime() - worked + (started - start), Op.MAX);
    }

    private String measure(Row row) {
        var form = new ArrayList<Double>();
        var plain = new ArrayList<Double>();
        long start = System.nanoTime();
        do {
            form.add(row.form().getAsDouble());
            plain.add(row.plain().getAsDouble());
        } while (world.allReduceLong(System.nanoTime() - start, Op.MAX) < nanosPerRow);
        return String.format(
                Locale.ROOT,
                "%-44s %,9d %10.2f %10.2f %6.2f",
                row.name(),
                row.bytes(),
                median(form) / 1e3,
                median(plain) / 1e3,
                median(form) / median(plain));
    }

    private static double median(List<Double> samples) {
        double[] sorted = samples.stream().mapToDouble(Double::doubleValue).toArray();
        Arrays.sort(sorted);
        return sorted[sorted.length / 2];
    }

    /** Times a call in batches, which grow alike on all ranks until they are long enough. */
    private final class Batches implements DoubleSupplier {
        private final Runnable call;
        private int count = 1;

        Batches(Runnable call) {
            this.call = call;
        }

        @Override
        public double getAsDouble() {
            world.barrier();
            long start = System.nanoTime();
            for (int i = 0; i < count; i++) {
                call.run();
            }
            double each = (double) world.allReduceLong(System.nanoTime() - start, Op.MAX) / count;
            count *= each * count < BATCH_NANOS ? 2 : 1;
            return each;
        }
    }
}
