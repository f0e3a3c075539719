package io.rma4j.bench.compare;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.FenceHint;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.job.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * What two ranks pay for one pattern of calls once it is warm; the twin of {@code warm_patterns.c}. Each pattern checks
 * the data that it has moved.
 */
public final class WarmPatterns {
    private static final int MIB = 1 << 20;
    private static final int WORDS = MIB / Long.BYTES;
    private static final int WINDOW_WORDS = 8 * WORDS;
    private static final int BURST = 1024;
    private static final int STRIDE = 64;
    private static final int BATCHES = 5;
    /** The JIT compiler gets the time of this many batches first. */
    private static final int WARM_UP_BATCHES = 12;
    /** The value that gets must find at the index {@link #WORDS}. */
    private static final long MARKER = 42;

    /** With {@code LOCK_ALL} and {@code ORIGIN}, rank 0 works while rank 1 waits in a collective. Else both work. */
    private enum Style {
        LOCK_ALL,
        ORIGIN,
        FENCE,
        BOTH
    }

    private record Pattern(Style style, int operations, BooleanSupplier check, Runnable step) {
        Pattern(Style style, BooleanSupplier check, Runnable step) {
            this(style, 1, check, step);
        }
    }

    private final Communicator world;
    private final int rank;
    private final Window window;
    private final MemorySegment source;
    private final MemorySegment result;
    private final MemorySegment ones;
    private final MemorySegment burst;
    private final Datatype column = Datatype.vector(BURST, 1, STRIDE, Datatype.of(JAVA_LONG));
    private final int[] peer;
    /** The number of steps so far, which is also the value that a step writes. */
    private long done;

    private long randomState;
    private long randomXor;

    private WarmPatterns(Communicator world, Window window, Arena arena) {
        this.world = world;
        this.window = window;
        rank = world.rank();
        peer = new int[] {1 - rank};
        source = arena.allocate(MIB, 4096);
        result = arena.allocate(MIB, 4096);
        ones = arena.allocate(MIB, 4096);
        burst = source.asSlice(0, Long.BYTES * BURST);
        for (int i = 0; i < WORDS; i++) {
            source.setAtIndex(JAVA_LONG, i, i);
            ones.setAtIndex(JAVA_DOUBLE, i, 1.0);
        }
    }

    /**
     * Takes {@code allocate} or {@code expose}, the milliseconds of a batch, and the names of patterns. Prints
     * {@code name,nanoseconds} for each, or {@code name,NaN} if its data was wrong.
     */
    public static void main(String[] args) {
        Job.run(world -> {
            for (String name : List.of(args).subList(2, args.length)) {
                double nanos = measure(world, args[0].equals("expose"), Double.parseDouble(args[1]) / 1e3, name);
                if (world.rank() == 0) {
                    System.out.println(name + "," + nanos);
                }
            }
        });
    }

    /** Returns the nanoseconds of one operation in the median batch, or NaN. */
    static double measure(Communicator world, boolean exposed, double batchSeconds, String name) {
        ValueLayout element = name.startsWith("acc_") ? JAVA_DOUBLE : JAVA_LONG;
        try (Arena arena = Arena.ofShared();
                Window window = exposed
                        ? world.expose(element, arena.allocate((long) Long.BYTES * WINDOW_WORDS, 4096))
                        : world.allocate(element, WINDOW_WORDS)) {
            WarmPatterns patterns = new WarmPatterns(world, window, arena);
            return patterns.measure(patterns.named(name), batchSeconds);
        }
    }

    private double measure(Pattern pattern, double batchSeconds) {
        window.local().fill((byte) 0).setAtIndex(JAVA_LONG, WORDS, MARKER);
        world.barrier();
        if (pattern.style() == Style.LOCK_ALL) {
            window.lockAll();
        } else if (pattern.style() == Style.FENCE) {
            window.fence(FenceHint.NO_PRECEDE);
        }
        long count = 1;
        for (double spent = 0; spent < WARM_UP_BATCHES * batchSeconds; ) {
            double seconds = batch(pattern, count);
            spent += seconds;
            count = Math.min(4 * count, (long) ((double) count * batchSeconds / seconds) + 1);
        }
        double[] nanos = new double[BATCHES];
        for (int i = 0; i < BATCHES; i++) {
            nanos[i] = batch(pattern, count) * 1e9 / (double) count / pattern.operations();
        }
        Arrays.sort(nanos);
        if (pattern.style() == Style.LOCK_ALL) {
            window.unlockAll();
        } else if (pattern.style() == Style.FENCE) {
            window.fence(FenceHint.NO_SUCCEED);
        }
        world.barrier();
        window.sync();
        boolean right = world.allReduceLong(pattern.check().getAsBoolean() ? 1 : 0, Op.MIN) == 1;
        return right ? nanos[BATCHES / 2] : Double.NaN;
    }

    /** Runs some steps, and gives every rank the seconds that rank 0 took. */
    private double batch(Pattern pattern, long count) {
        long end = done + count;
        world.barrier();
        long start = System.nanoTime();
        if (rank == 0 || pattern.style() == Style.FENCE || pattern.style() == Style.BOTH) {
            while (done < end) {
                done++;
                pattern.step().run();
            }
        }
        double seconds = (double) (System.nanoTime() - start) / 1e9;
        done = end;
        return world.allReduceDouble(rank == 0 ? seconds : 0.0, Op.SUM);
    }

    private Pattern named(String name) {
        BooleanSupplier last = () -> rank == 0 || window.local().get(JAVA_LONG, 0) == done;
        BooleanSupplier sum = () -> rank == 0 || window.local().get(JAVA_DOUBLE, 0) == (double) done;
        BooleanSupplier marker = () -> rank == 1 || result.get(JAVA_LONG, 0) == MARKER;
        BooleanSupplier two = () -> result.get(JAVA_DOUBLE, 0) == 2.0;
        return switch (name) {
            case "put_8" -> new Pattern(Style.LOCK_ALL, last, this::put);
            case "get_8" -> new Pattern(Style.LOCK_ALL, marker, this::get);
            case "acc_8" -> new Pattern(Style.LOCK_ALL, sum, this::accumulate);
            case "fetch_add" -> new Pattern(Style.LOCK_ALL, last, this::fetchAndAdd);
            case "cas" -> new Pattern(Style.LOCK_ALL, last, this::compareAndExchange);
            case "put_1m" -> new Pattern(Style.LOCK_ALL, last, this::putLarge);
            case "get_1m" -> new Pattern(Style.LOCK_ALL, marker, this::getLarge);
            case "acc_1m" -> new Pattern(Style.LOCK_ALL, sum, this::accumulateLarge);
            case "put_column" -> new Pattern(Style.LOCK_ALL, last, this::putColumn);
            case "put_burst" -> new Pattern(Style.LOCK_ALL, BURST, last, this::putBurst);
            case "random_xor" -> new Pattern(Style.LOCK_ALL, BURST, this::targetHasXor, this::randomXorBurst);
            case "lock_put" -> new Pattern(Style.ORIGIN, last, this::lockAndPut);
            case "fence_put" -> new Pattern(Style.FENCE, last, this::putAndFence);
            case "pscw_put" -> new Pattern(Style.BOTH, last, this::postStartAndPut);
            case "barrier" -> new Pattern(Style.BOTH, () -> true, world::barrier);
            case "allreduce_8" ->
                new Pattern(Style.BOTH, two, () -> result.set(JAVA_DOUBLE, 0, world.allReduceDouble(1.0, Op.SUM)));
            case "allreduce_1m" ->
                new Pattern(Style.BOTH, two, () -> world.allReduce(JAVA_DOUBLE, ones, result, Op.SUM));
            default -> throw new IllegalArgumentException("no pattern is named " + name);
        };
    }

    private void put() {
        window.putLong(1, 0, done);
        window.flush(1);
    }

    private void get() {
        result.set(JAVA_LONG, 0, window.getLong(1, WORDS));
        window.flush(1);
    }

    private void accumulate() {
        window.accumulateDouble(1, 0, 1.0, Op.SUM);
        window.flush(1);
    }

    private void fetchAndAdd() {
        result.set(JAVA_LONG, 0, window.getAndAccumulateLong(1, 0, 1, Op.SUM));
        window.flush(1);
    }

    private void compareAndExchange() {
        result.set(JAVA_LONG, 0, window.compareAndExchangeLong(1, 0, done - 1, done));
        window.flush(1);
    }

    private void putLarge() {
        source.set(JAVA_LONG, 0, done);
        window.put(1, 0, source);
        window.flush(1);
    }

    private void getLarge() {
        window.get(1, WORDS, result);
        window.flush(1);
    }

    private void accumulateLarge() {
        window.accumulate(1, 0, ones, Op.SUM);
        window.flush(1);
    }

    private void putColumn() {
        source.set(JAVA_LONG, 0, done);
        window.put(1, 0, column, burst);
        window.flush(1);
    }

    private void putBurst() {
        for (int i = 0; i < BURST; i++) {
            window.putLong(1, (long) i * STRIDE, done + i);
        }
        window.flush(1);
    }

    private void randomXorBurst() {
        for (int i = 0; i < BURST; i++) {
            randomState = randomState * 6364136223846793005L + 1442695040888963407L;
            randomXor ^= randomState;
            window.accumulateLong(1, randomState >>> 44, randomState, Op.XOR);
        }
        window.flush(1);
    }

    private boolean targetHasXor() {
        long left = world.allReduceLong(randomXor, Op.XOR) ^ MARKER;
        for (int i = 0; i < WINDOW_WORDS; i++) {
            left ^= window.local().getAtIndex(JAVA_LONG, i);
        }
        return rank == 0 || left == 0;
    }

    private void lockAndPut() {
        window.lock(1, LockMode.EXCLUSIVE);
        window.putLong(1, 0, done);
        window.unlock(1);
    }

    private void putAndFence() {
        window.putLong(1 - rank, 0, done);
        window.fence();
    }

    private void postStartAndPut() {
        window.post(peer);
        window.start(peer);
        window.putLong(1 - rank, 0, done);
        window.complete();
        window.await();
    }
}
