package io.rma4j.bench.compare;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.datatype.Datatype;
import io.rma4j.file.ParallelFile;
import io.rma4j.job.Job;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.ObjDoubleConsumer;

/**
 * What two ranks pay to write and read one file of ints, in which they own alternate runs; the twin of {@code
 * file_patterns.c}. The file's i-th int is i. Nothing is synced, so this measures the library and not the disk.
 */
public final class FilePatterns {
    private static final int WARM_UPS = 3;
    private static final int CALLS = 5;

    private FilePatterns() {}

    /**
     * Takes a path, and the MiB of the larger file. Prints {@code name,nanoseconds} for each pattern, or {@code
     * name,NaN} if its data was wrong.
     */
    public static void main(String[] args) {
        Job.run(world -> measure(world, Path.of(args[0]), Integer.parseInt(args[1]), (name, nanos) -> {
            if (world.rank() == 0) {
                System.out.println(name + "," + nanos);
            }
        }));
    }

    static void measure(Communicator world, Path path, int mebibytes, ObjDoubleConsumer<String> results)
            throws IOException {
        int ints = mebibytes << 18;
        // At 64 MiB, the first is an array of 256 by 256 by 256 that is cut along its last axis.
        measure(world, path, ints, 128, (call, nanos) -> results.accept("block_" + call, nanos));
        measure(world, path, ints / 8, 2, (call, nanos) -> results.accept("fine_" + call, nanos));
    }

    private static void measure(Communicator world, Path path, int ints, int run, ObjDoubleConsumer<String> results)
            throws IOException {
        int mine = ints / 2;
        try (Arena arena = Arena.ofShared();
                ParallelFile file = ParallelFile.open(world, path, CREATE, READ, WRITE, DELETE_ON_CLOSE)) {
            MemorySegment data = arena.allocate(JAVA_INT, mine);
            MemorySegment back = arena.allocate(JAVA_INT, mine);
            for (int i = 0; i < mine; i++) {
                data.setAtIndex(JAVA_INT, i, (i / run * 2 + world.rank()) * run + i % run);
            }
            long[] sizes = {mine / run, 2L * run};
            long[] mySizes = {mine / run, run};
            long[] myStarts = {0, (long) world.rank() * run};
            file.setView(0, Datatype.subarray(sizes, mySizes, myStarts, Datatype.of(JAVA_INT)));

            double writing = medianNanos(world, () -> file.writeAll(0, data));
            results.accept("write", checked(world, writing, countsUp(path, ints)));
            double reading = medianNanos(world, () -> file.readAll(0, back));
            results.accept("read", checked(world, reading, data.mismatch(back) < 0));
        }
    }

    private static double medianNanos(Communicator world, Runnable call) {
        double[] nanos = new double[WARM_UPS + CALLS];
        for (int i = 0; i < nanos.length; i++) {
            world.barrier();
            long start = System.nanoTime();
            call.run();
            world.barrier();
            nanos[i] = (double) (System.nanoTime() - start);
        }
        Arrays.sort(nanos, WARM_UPS, nanos.length);
        return nanos[WARM_UPS + CALLS / 2];
    }

    private static double checked(Communicator world, double nanos, boolean right) {
        return world.allReduceLong(right ? 1 : 0, Op.MIN) == 1 ? nanos : Double.NaN;
    }

    private static boolean countsUp(Path path, int ints) throws IOException {
        MemorySegment file = MemorySegment.ofArray(Files.readAllBytes(path));
        int seen = 0;
        while (seen < file.byteSize() / Integer.BYTES && file.getAtIndex(JAVA_INT_UNALIGNED, seen) == seen) {
            seen++;
        }
        return seen == ints;
    }
}
