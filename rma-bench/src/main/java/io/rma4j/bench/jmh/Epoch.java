package io.rma4j.bench.jmh;

import static io.rma4j.bench.jmh.Pair.DATA;
import static io.rma4j.bench.jmh.Pair.STOP;
import static io.rma4j.bench.jmh.Pair.TARGET;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.LockMode;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** The time for a whole epoch that holds one put. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH fills the parameters, and calls the set-up.
public class Epoch {
    @Param({"shm", "expose", "tcp"})
    public String transport;

    private final int[] targets = {TARGET};
    private String kind;
    private Pair pair;
    private Window window;
    private long fences;

    @Setup
    public void open(BenchmarkParams run) {
        kind = run.getBenchmark().substring(run.getBenchmark().lastIndexOf('.') + 1);
        pair = new Pair(transport, this::playTarget);
        window = pair.window();
        if (kind.equals("fence")) {
            window.fence();
            fences++;
        }
    }

    @Benchmark
    public void fence(Buffers buffers) {
        window.put(TARGET, DATA, buffers.next());
        window.fence();
        fences++;
    }

    @Benchmark
    public void postStart(Buffers buffers) {
        window.start(targets);
        window.put(TARGET, DATA, buffers.next());
        window.complete();
    }

    @Benchmark
    public void lock(Buffers buffers) {
        window.lock(TARGET, LockMode.EXCLUSIVE);
        window.put(TARGET, DATA, buffers.next());
        window.unlock(TARGET);
    }

    @Benchmark
    public void lockAll(Buffers buffers) {
        window.lockAll();
        window.put(TARGET, DATA, buffers.next());
        window.unlockAll();
    }

    private void playTarget(Window target) {
        MemorySegment memory = target.local();
        if (kind.equals("fence")) {
            // A plain flag could be seen one fence early, so the origin says which fence is the last.
            long entered = 0;
            do {
                target.fence();
            } while (memory.getAtIndex(JAVA_LONG, STOP) != ++entered);
        } else if (kind.equals("postStart")) {
            int[] origins = {0};
            do {
                target.post(origins);
                target.await();
            } while (memory.getAtIndex(JAVA_LONG, STOP) == 0);
        }
    }

    @TearDown
    public void close() {
        if (kind.equals("fence")) {
            window.putLong(TARGET, STOP, fences + 1);
            window.fence();
        } else if (kind.equals("postStart")) {
            window.start(targets);
            window.putLong(TARGET, STOP, 1);
            window.complete();
        }
        pair.close();
    }
}
