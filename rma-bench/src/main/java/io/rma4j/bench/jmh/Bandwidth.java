package io.rma4j.bench.jmh;

import static io.rma4j.bench.jmh.Pair.DATA;
import static io.rma4j.bench.jmh.Pair.TARGET;

import io.rma4j.Op;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** The time for each bulk operation, when a burst of them shares one flush. */
@OperationsPerInvocation(Bandwidth.BURST)
public class Bandwidth {
    static final int BURST = 32;

    @Benchmark
    public void put(Locked locked, Buffers buffers) {
        for (int i = 0; i < BURST; i++) {
            locked.window.put(TARGET, DATA, buffers.next());
        }
        locked.window.flush(TARGET);
    }

    @Benchmark
    public void get(Locked locked, Buffers buffers) {
        for (int i = 0; i < BURST; i++) {
            locked.window.getAsync(TARGET, DATA, buffers.next());
        }
        locked.window.flush(TARGET);
    }

    @Benchmark
    public void accumulate(Locked locked, Buffers buffers) {
        for (int i = 0; i < BURST; i++) {
            locked.window.accumulate(TARGET, DATA, buffers.next(), Op.SUM);
        }
        locked.window.flush(TARGET);
    }
}
