package io.rma4j.bench.compare;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.job.Job;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Small whole programs for two ranks, written as a user would write them; the twin of {@code whole_programs.c}. They
 * compute little, so that the libraries are compared and not the languages. Each returns whether its result is right.
 */
public final class WholePrograms {
    private final Communicator world;
    private final int rank;
    private final int other;
    private long state;

    private WholePrograms(Communicator world) {
        this.world = world;
        rank = world.rank();
        other = 1 - rank;
        state = rank + 1L;
    }

    /** Takes a program's name and its count of steps, and prints {@code right} or {@code wrong}. */
    public static void main(String[] args) {
        Job.run(world -> {
            boolean right = run(world, args[0], Long.parseLong(args[1]));
            if (world.rank() == 0) {
                System.out.println(right ? "right" : "wrong");
            }
        });
    }

    static boolean run(Communicator world, String name, long count) {
        WholePrograms programs = new WholePrograms(world);
        boolean right = switch (name) {
            case "start" -> programs.start();
            case "stencil" -> programs.stencil(count);
            case "gups" -> programs.gups(count);
            case "hash" -> programs.hash(count);
            case "tasks" -> programs.tasks(count);
            case "solver" -> programs.solver(count);
            case "buckets" -> programs.buckets(count);
            default -> throw new IllegalArgumentException("no program is named " + name);
        };
        return world.allReduceLong(right ? 1 : 0, Op.MIN) == 1;
    }

    private long nextRandom() {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return state;
    }

    /** Joins, makes a window, fences and leaves. */
    private boolean start() {
        try (Window window = world.allocate(JAVA_LONG, 1)) {
            window.fence();
            window.putLong(other, 0, 7);
            window.fence();
            return window.local().get(JAVA_LONG, 0) == 7;
        }
    }

    /** Diffusion on a ring of two tiles, whose ghost columns travel by put and fence. It evens out in 400 steps. */
    private boolean stencil(long steps) {
        int rows = 32;
        int columns = 6;
        int width = columns + 2;
        int tile = rows * width;
        Datatype column = Datatype.vector(rows, 1, width, Datatype.of(JAVA_DOUBLE));
        try (Window window = world.allocate(JAVA_DOUBLE, 2L * tile)) {
            MemorySegment cells = window.local();
            for (int row = 0; row < rows && rank == 0; row++) {
                cells.setAtIndex(JAVA_DOUBLE, (long) row * width + 1, 1000.0);
            }
            window.fence();
            for (long step = 0; step < steps; step++) {
                int from = (int) (step & 1) * tile;
                window.put(other, from + columns + 1L, column, cells.asSlice(8L * (from + 1)), column);
                window.put(other, from, column, cells.asSlice(8L * (from + columns)), column);
                window.fence();
                diffuse(cells, from, tile - from, rows, columns);
            }
            window.fence();
            double heat = 0;
            for (long row = 0; row < rows; row++) {
                for (int i = 1; i <= columns; i++) {
                    heat += cells.getAtIndex(JAVA_DOUBLE, (steps & 1) * tile + row * width + i);
                }
            }
            return Math.abs(heat - 500.0 * rows) < 1e-3;
        }
    }

    private static void diffuse(MemorySegment cells, int from, int to, int rows, int columns) {
        for (int row = 0; row < rows; row++) {
            for (int at = row * (columns + 2) + 1, end = at + columns; at < end; at++) {
                double centre = cells.getAtIndex(JAVA_DOUBLE, from + at);
                double west = cells.getAtIndex(JAVA_DOUBLE, from + at - 1);
                double east = cells.getAtIndex(JAVA_DOUBLE, from + at + 1);
                cells.setAtIndex(JAVA_DOUBLE, to + at, 0.5 * centre + 0.25 * (west + east));
            }
        }
    }

    /** Random access: both ranks XOR into both halves of one table. */
    private boolean gups(long updates) {
        long all = 0;
        try (Window table = world.allocate(JAVA_LONG, 1 << 20)) {
            table.lockAll();
            for (long i = 1; i <= updates; i++) {
                long value = nextRandom();
                all ^= value;
                table.accumulateLong((int) (value >>> 63), (value >>> 43) & 0xfffff, value, Op.XOR);
                if (i % 1024 == 0) {
                    table.flushAll();
                }
            }
            table.unlockAll();
            world.barrier();
            for (long value : table.local().toArray(JAVA_LONG)) {
                all ^= value;
            }
        }
        return world.allReduceLong(all, Op.XOR) == 0;
    }

    /** Counts keys in a distributed hash table: it claims a slot by compare-and-exchange, and then adds one. */
    private boolean hash(long inserts) {
        int slots = 1 << 17;
        long counted = 0;
        try (Window table = world.allocate(JAVA_LONG, 2L * slots)) {
            table.lockAll();
            for (long i = 0; i < inserts; i++) {
                long key = (nextRandom() >>> 47) + 1;
                long mixed = key * 0x9E3779B97F4A7C15L;
                long slot = (mixed >>> 46) & (slots - 1);
                int owner = (int) (mixed >>> 63);
                long seen;
                while ((seen = table.compareAndExchangeLong(owner, 2 * slot, 0, key)) != 0 && seen != key) {
                    slot = (slot + 1) & (slots - 1);
                }
                table.accumulateLong(owner, 2 * slot + 1, 1, Op.SUM);
            }
            table.unlockAll();
            world.barrier();
            for (int slot = 0; slot < slots; slot++) {
                counted += table.local().getAtIndex(JAVA_LONG, 2L * slot + 1);
            }
        }
        return world.allReduceLong(counted, Op.SUM) == 2 * inserts;
    }

    /** Draws tasks from a counter. Each gets two patches, multiplies them cell by cell, and accumulates the product. */
    private boolean tasks(long count) {
        int order = 256;
        int side = 16;
        int blocks = order / side;
        int cells = order * order;
        Datatype patch = Datatype.vector(side, side, order, Datatype.of(JAVA_DOUBLE));
        double[] left = new double[side * side];
        double[] right = new double[side * side];
        double[] product = new double[side * side];
        double sum = 0;
        try (Window counter = world.allocate(JAVA_LONG, 1);
                Window in = world.allocate(JAVA_DOUBLE, cells);
                Window out = world.allocate(JAVA_DOUBLE, cells)) {
            for (int i = 0; i < cells; i++) {
                in.local().setAtIndex(JAVA_DOUBLE, i, 1.0);
            }
            world.barrier();
            counter.lockAll();
            in.lockAll();
            out.lockAll();
            for (long task; (task = counter.getAndAccumulateLong(0, 0, 1, Op.SUM)) < count; ) {
                long i = task % blocks;
                long j = task / blocks % blocks;
                long k = task / blocks / blocks % blocks;
                in.getAsync(0, (i * order + k) * side, patch, MemorySegment.ofArray(left));
                in.getAsync(1, (k * order + j) * side, patch, MemorySegment.ofArray(right));
                in.flushAll();
                for (int at = 0; at < product.length; at++) {
                    product[at] = left[at] * right[at];
                }
                out.accumulate((int) (task & 1), (i * order + j) * side, patch, MemorySegment.ofArray(product), Op.SUM);
            }
            out.unlockAll();
            in.unlockAll();
            counter.unlockAll();
            world.barrier();
            for (double value : out.local().toArray(JAVA_DOUBLE)) {
                sum += value;
            }
        }
        return world.allReduceDouble(sum, Op.SUM) == (double) count * side * side;
    }

    /** The communication of a Krylov solver: a halo by messages, and two dot products. */
    private boolean solver(long iterations) {
        double[] mine = new double[128];
        double[] theirs = new double[128];
        double total = 0;
        for (long i = 0; i < iterations; i++) {
            Arrays.fill(mine, (double) (i % 1000));
            world.sendReceive(other, 0, MemorySegment.ofArray(mine), other, 0, MemorySegment.ofArray(theirs));
            total += world.allReduceDouble(theirs[127], Op.SUM) - 2 * world.allReduceDouble(mine[0], Op.MAX) + 1;
        }
        return total == (double) iterations;
    }

    /** The exchange of a bucket sort: a million keys in Java arrays, in buckets whose sizes vary. */
    private boolean buckets(long rounds) {
        int count = 1 << 20;
        int[] keys = new int[count];
        int[] received = new int[2 * count];
        Arrays.fill(keys, rank + 1);
        long[] sizes = new long[2];
        long[] incoming = new long[2];
        boolean right = true;
        for (long round = 0; round < rounds; round++) {
            sizes[0] = Integer.BYTES * (count / 4 + (nextRandom() >>> 45));
            sizes[1] = (long) Integer.BYTES * count - sizes[0];
            world.allToAll(MemorySegment.ofArray(sizes), MemorySegment.ofArray(incoming));
            long bytes = incoming[0] + incoming[1];
            int last = (int) (bytes / Integer.BYTES - 1);
            received[0] = 0;
            received[last] = 0;
            world.allToAll(
                    MemorySegment.ofArray(keys),
                    sizes,
                    MemorySegment.ofArray(received).asSlice(0, bytes),
                    incoming);
            right &= received[0] == 1 && received[last] == 2;
        }
        return right;
    }
}
