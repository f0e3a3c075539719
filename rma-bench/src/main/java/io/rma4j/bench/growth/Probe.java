package io.rma4j.bench.growth;

import static io.rma4j.bench.report.Measures.median;
import static io.rma4j.bench.report.Measures.peakMebibytes;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** One rank of a {@link Growth} study. Rank 0 prints the rows. */
public record Probe(Communicator world, Window window, String route) {
    private static final int LENGTH = 8_192;
    private static final int[] SIZES = {1_024, 2_048, 4_096, 6_144, 8_184, 8_192, 8_200, 10_240, 16_384, 32_768, 65_536
    };
    private static final int SAMPLES = 7;
    private static final long BUSY_MILLIS = 20;
    private static final long RESTED_NANOS = 700_000_000;

    /** Takes the study, the route, and a number of operations or the value of {@code rma.idle}. */
    public static void main(String[] args) {
        Job.run(world -> {
            try (Window window = args[1].equals("expose")
                    ? world.expose(JAVA_LONG, Arena.ofAuto().allocate(JAVA_LONG, LENGTH))
                    : world.allocate(JAVA_LONG, LENGTH)) {
                var probe = new Probe(world, window, args[1]);
                switch (Growth.valueOf(args[0])) {
                    case RANKS -> probe.ranks();
                    case MEMORY -> probe.memory(Long.parseLong(args[2]));
                    case SIZES -> probe.sizes();
                    case PASSIVE -> probe.passive();
                    case OVERLAP -> probe.overlap();
                    case IDLE -> probe.idle(args[2]);
                    case CROWDED -> probe.crowded();
                }
            }
        });
    }

    private void ranks() throws InterruptedException {
        window.fence();
        double fence = collectiveMicros(this::putAndFence);
        double allReduce = collectiveMicros(() -> require(world.allReduceLong(1, Op.SUM), world.size()));
        print(world.size(), fence, allReduce, 100 * cpuWhileWaiting(Duration.ofSeconds(2)) / 2);
    }

    private void putAndFence() {
        window.putLong((world.rank() + 1) % world.size(), 0, 1);
        window.fence();
    }

    /**
     * All ranks must repeat a collective equally often, so they agree when a batch is long enough to time. They warm up
     * until their compilers rest, since on a crowded machine those take the cores for seconds.
     */
    private double collectiveMicros(Runnable call) {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        long start = System.nanoTime();
        long limit = TimeUnit.MILLISECONDS.toNanos(1_500L * world.size() + 1_000);
        long busyAt = start;
        long compiled = 0;
        int batch = 16;
        for (boolean warming = true; warming; ) {
            batch *= world.allReduceDouble(micros(call, batch) * batch, Op.MAX) < 25_000 ? 2 : 1;
            long now = System.nanoTime();
            if (compiler != null && compiler.getTotalCompilationTime() > compiled + BUSY_MILLIS) {
                compiled = compiler.getTotalCompilationTime();
                busyAt = now;
            }
            warming = world.allReduceLong(now - busyAt < RESTED_NANOS && now - start < limit ? 1 : 0, Op.MAX) == 1;
        }
        return medianMicros(call, batch);
    }

    private void memory(long operations) throws IOException {
        window.fence();
        long start = System.nanoTime();
        for (long i = 0; world.rank() == 1 && i < operations; i++) {
            window.accumulateLong(0, 0, 1, Op.SUM);
        }
        window.fence();
        double seconds = (System.nanoTime() - start) / 1e9;
        require(window.local().get(JAVA_LONG, 0), world.rank() == 0 ? operations : 0);
        print(operations, seconds, world.allReduceDouble(peakMebibytes(), Op.MAX));
    }

    private void sizes() {
        if (world.rank() == 0) {
            MemorySegment source = Arena.ofAuto().allocate(JAVA_LONG, LENGTH);
            window.lock(1, LockMode.SHARED);
            double[][] micros = new double[SIZES.length][SAMPLES];
            // Sizes take turns, so that a slow spell of the machine does not look like a cliff. Early turns warm up.
            for (int sample = -SAMPLES; sample < SAMPLES; sample++) {
                for (int i = 0; i < SIZES.length; i++) {
                    MemorySegment data = source.asSlice(0, SIZES[i]);
                    micros[i][Math.max(0, sample)] = micros(() -> putAndFlush(data), 1_000);
                }
            }
            window.unlock(1);
            for (int i = 0; i < SIZES.length; i++) {
                print(SIZES[i], median(micros[i]));
            }
        }
        world.barrier();
    }

    private void putAndFlush(MemorySegment data) {
        window.put(1, 0, data);
        window.flush(1);
    }

    private void passive() throws InterruptedException {
        window.local().set(JAVA_LONG, 0, 42);
        world.barrier();
        if (world.rank() == 1) {
            compute(Duration.ofSeconds(5));
        } else {
            double[] millis = new double[40];
            for (int i = 0; i < millis.length; i++) {
                Thread.sleep(100);
                millis[i] = micros(this::lockAndGet, 1) / 1e3;
            }
            print(millis[0], median(millis), Arrays.stream(millis).max().orElseThrow());
        }
        world.barrier();
    }

    private void lockAndGet() {
        window.lock(1, LockMode.EXCLUSIVE);
        require(window.getLong(1, 0), 42);
        window.unlock(1);
    }

    private static void compute(Duration time) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < time.toNanos()) {
            Thread.onSpinWait();
        }
    }

    private void overlap() {
        MemorySegment data = Arena.ofAuto().allocate(1 << 20);
        double[][] millis = new double[3][100];
        try (Window large = route.equals("expose")
                ? world.expose(JAVA_LONG, Arena.ofAuto().allocate(JAVA_LONG, 1 << 17))
                : world.allocate(JAVA_LONG, 1 << 17)) {
            large.lockAll();
            // The early rounds warm up.
            for (int round = -200; round < millis[0].length; round++) {
                int at = Math.max(0, round);
                world.barrier();
                if (world.rank() == 0) {
                    millis[0][at] = micros(() -> large.getAsync(1, 0, data).await(), 1) / 1e3;
                }
                world.barrier();
                long start = System.nanoTime();
                Request get = large.getAsync(1, 0, world.rank() == 0 ? data : data.asSlice(0, 0));
                compute(Duration.ofMillis(5));
                millis[1][at] = micros(get::await, 1) / 1e3;
                millis[2][at] = (System.nanoTime() - start) / 1e6;
            }
        }
        print(median(millis[0]), median(millis[1]), median(millis[2]));
    }

    /** At this rate a JVM interprets and compiles for a minute, so a sleeping rank is measured by the age of the stream. */
    private void idle(String setting) throws InterruptedException {
        int from = 0;
        for (int to : setting.equals("sleep") ? new int[] {10, 30, 60, 80} : new int[] {10}) {
            receiveSlowly(setting, from, to);
            from = to;
        }
    }

    /** Rank 1 sends the time, which the ranks of one machine share, from one second of the stream to another. */
    private void receiveSlowly(String setting, int from, int to) throws InterruptedException {
        long[] sent = new long[1];
        double[] micros = new double[100 * (to - from)];
        double cpu = cpuSeconds();
        long start = System.nanoTime();
        for (int i = 0; i < micros.length; i++) {
            if (world.rank() == 1) {
                Thread.sleep(10);
                sent[0] = System.nanoTime();
                world.send(0, 0, MemorySegment.ofArray(sent));
            } else {
                world.receive(1, 0, MemorySegment.ofArray(sent));
                micros[i] = (System.nanoTime() - sent[0]) / 1e3;
            }
        }
        double percent = 100 * (cpuSeconds() - cpu) / ((System.nanoTime() - start) / 1e9);
        print(setting, from + "-" + to, percent, median(micros));
    }

    private void crowded() throws InterruptedException {
        window.fence();
        print(micros(this::putAndFence, 1_000) / 1e3, cpuWhileWaiting(Duration.ofSeconds(10)));
    }

    /** Returns the most CPU seconds that any whole process used while it waited in a barrier for rank 0. */
    private double cpuWhileWaiting(Duration wait) throws InterruptedException {
        // The compiler finishes its queue first, or it would be counted as waiting.
        Thread.sleep(500);
        world.barrier();
        double before = cpuSeconds();
        Thread.sleep(world.rank() == 0 ? wait : Duration.ZERO);
        world.barrier();
        return world.allReduceDouble(world.rank() == 0 ? 0 : cpuSeconds() - before, Op.MAX);
    }

    private static double cpuSeconds() {
        return ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .map(time -> time.toNanos() / 1e9)
                .orElse(Double.NaN);
    }

    private static double medianMicros(Runnable call, int batch) {
        double[] samples = new double[SAMPLES];
        Arrays.setAll(samples, _ -> micros(call, batch));
        return median(samples);
    }

    private static double micros(Runnable call, int batch) {
        long start = System.nanoTime();
        for (int i = 0; i < batch; i++) {
            call.run();
        }
        return (System.nanoTime() - start) / 1e3 / batch;
    }

    private static void require(long actual, long expected) {
        if (actual != expected) {
            throw new IllegalStateException("got " + actual + " where " + expected + " was due");
        }
    }

    private void print(Object... cells) {
        if (world.rank() == 0) {
            System.out.println(Growth.row(route) + " " + Growth.row(cells));
        }
    }
}
