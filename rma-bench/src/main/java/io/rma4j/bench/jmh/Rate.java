package io.rma4j.bench.jmh;

import static io.rma4j.bench.jmh.Pair.DATA;
import static io.rma4j.bench.jmh.Pair.TARGET;

import io.rma4j.Op;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The time for each operation on a long, when a burst of them goes to different slots and shares one flush or one call. */
@OperationsPerInvocation(Rate.BURST)
public class Rate {
    static final int BURST = 1_000;
    static final int SCATTERED = 4_096;

    /** Random places in the window, and a value for each. */
    @State(Scope.Thread)
    public static class Places {
        final long[] indices = new SplittableRandom(1)
                .longs(SCATTERED, DATA, DATA + Pair.MAX_BYTES / Long.BYTES)
                .toArray();
        final long[] values = new long[SCATTERED];
        final MemorySegment buffer = MemorySegment.ofArray(values);
    }

    @Benchmark
    public void put(Locked locked) {
        for (int i = 0; i < BURST; i++) {
            locked.window.putLong(TARGET, DATA + i, i);
        }
        locked.window.flush(TARGET);
    }

    @Benchmark
    public void accumulate(Locked locked) {
        for (int i = 0; i < BURST; i++) {
            locked.window.accumulateLong(TARGET, DATA + i, i, Op.SUM);
        }
        locked.window.flush(TARGET);
    }

    @Benchmark
    @OperationsPerInvocation(SCATTERED)
    public void scatteredGet(Locked locked, Places places) {
        locked.window.getAsync(TARGET, places.indices, places.buffer).await();
    }

    /** What {@link #scatteredGet} replaces. */
    @Benchmark
    @OperationsPerInvocation(SCATTERED)
    public void getOneByOne(Locked locked, Places places) {
        for (int i = 0; i < SCATTERED; i++) {
            places.values[i] = locked.window.getLong(TARGET, places.indices[i]);
        }
    }

    @Benchmark
    @OperationsPerInvocation(SCATTERED)
    public void scatteredAccumulate(Locked locked, Places places) {
        locked.window.accumulate(TARGET, places.indices, places.buffer, Op.SUM);
        locked.window.flush(TARGET);
    }
}
