package io.rma4j.bench.jmh;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.job.Job;
import io.rma4j.job.RunningJob;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;

/**
 * A job of two ranks in this JVM, on a real transport. JMH's thread acts as rank 0, while rank 1 plays its part on a
 * thread of its own. The GC profiler therefore counts what both ends allocate.
 */
final class Pair implements AutoCloseable {
    static final int TARGET = 1;

    /** The index of a long that tells a partner to stop; the benchmarks' data lies after it, on a page of its own. */
    static final long STOP = 0;

    static final long DATA = 512;
    static final int MAX_BYTES = 4 << 20;

    private final RunningJob job;
    private final Window window;

    /**
     * Starts the job.
     *
     * @param route {@code shm} for allocated windows, {@code expose} for exposed ones over shared memory, or a transport's name
     * @param partner what rank 1 does before it waits for the end
     */
    Pair(String route, Consumer<Window> partner) {
        job = Job.inJvm(2)
                .transport(route.equals("expose") ? "shm" : route)
                .set("rma.wait.warning", "24h")
                .start(world -> partner.accept(open(world, route)));
        window = open(job.world(), route);
    }

    private static Window open(Communicator world, String route) {
        warmEveryKindOfWindow(world);
        long length = DATA + MAX_BYTES / Long.BYTES;
        return route.equals("expose")
                ? world.expose(JAVA_LONG, Arena.ofAuto().allocate(length * Long.BYTES, 4_096))
                : world.allocate(JAVA_LONG, length);
    }

    /** A real program uses mapped, native and heap windows, and the compiler should know that when it is measured. */
    private static void warmEveryKindOfWindow(Communicator world) {
        MemorySegment buffer = MemorySegment.ofArray(new long[1]);
        List<Window> windows = List.of(
                world.allocate(JAVA_LONG, 1),
                world.expose(JAVA_LONG, Arena.ofAuto().allocate(JAVA_LONG)),
                world.expose(JAVA_LONG, MemorySegment.ofArray(new long[1])));
        int self = world.rank();
        windows.forEach(each -> each.lock(self, LockMode.SHARED));
        for (int i = 0; i < 6_000; i++) {
            Window each = windows.get(i % windows.size());
            each.putLong(self, 0, each.getLong(self, 0));
            each.accumulateLong(self, 0, each.getAndAccumulateLong(self, 0, 1, Op.SUM), Op.SUM);
            each.compareAndExchangeLong(self, 0, 0, 1);
            each.get(self, 0, buffer);
            each.put(self, 0, buffer);
            each.accumulate(self, 0, buffer, Op.SUM);
        }
        windows.forEach(Window::free);
    }

    /** Returns rank 0's window. */
    Window window() {
        return window;
    }

    @Override
    public void close() {
        job.close();
    }
}
