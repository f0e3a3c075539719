package io.rma4j.bench.jmh;

import static io.rma4j.bench.jmh.Pair.DATA;
import static io.rma4j.bench.jmh.Pair.TARGET;

import io.rma4j.Op;
import org.openjdk.jmh.annotations.Benchmark;

/** The time until one bulk operation is complete at both ends. */
public class Latency {
    @Benchmark
    public void put(Locked locked, Buffers buffers) {
        locked.window.put(TARGET, DATA, buffers.next());
        locked.window.flush(TARGET);
    }

    @Benchmark
    public void get(Locked locked, Buffers buffers) {
        locked.window.get(TARGET, DATA, buffers.next());
    }

    @Benchmark
    public void accumulate(Locked locked, Buffers buffers) {
        locked.window.accumulate(TARGET, DATA, buffers.next(), Op.SUM);
        locked.window.flush(TARGET);
    }
}
