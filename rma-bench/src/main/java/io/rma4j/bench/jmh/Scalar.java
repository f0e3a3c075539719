package io.rma4j.bench.jmh;

import static io.rma4j.bench.jmh.Pair.DATA;
import static io.rma4j.bench.jmh.Pair.TARGET;

import io.rma4j.Op;
import org.openjdk.jmh.annotations.Benchmark;

/** The time until one operation on a long is complete at both ends. */
public class Scalar {
    @Benchmark
    public void put(Locked locked) {
        locked.window.putLong(TARGET, DATA, 1);
        locked.window.flush(TARGET);
    }

    @Benchmark
    public long get(Locked locked) {
        return locked.window.getLong(TARGET, DATA);
    }

    @Benchmark
    public void accumulate(Locked locked) {
        locked.window.accumulateLong(TARGET, DATA, 1, Op.SUM);
        locked.window.flush(TARGET);
    }

    @Benchmark
    public long getAndAccumulate(Locked locked) {
        return locked.window.getAndAccumulateLong(TARGET, DATA, 1, Op.SUM);
    }

    @Benchmark
    public long compareAndExchange(Locked locked) {
        return locked.window.compareAndExchangeLong(TARGET, DATA, 0, 0);
    }
}
