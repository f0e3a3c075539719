package io.rma4j.bench.jmh;

import static io.rma4j.bench.jmh.Pair.DATA;
import static io.rma4j.bench.jmh.Pair.TARGET;

import io.rma4j.Op;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** The time for each operation on a long, when a burst of them goes to different slots and shares one flush. */
@OperationsPerInvocation(Rate.BURST)
public class Rate {
    static final int BURST = 1_000;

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
}
