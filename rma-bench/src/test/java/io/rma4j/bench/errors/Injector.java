package io.rma4j.bench.errors;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;

/** Throws errors from the points that {@link InjectingLoader} puts into the library. One job at a time uses it. */
public final class Injector {
    static final String MESSAGE = "injected";
    static final int MAX_POINTS = 1 << 17;

    /** Where one run fails: at a point, once it has been passed some times, and then at that thread's next points. */
    record Plan(int point, int passes, int errors, boolean ofHeap) {}

    static final AtomicIntegerArray HITS = new AtomicIntegerArray(MAX_POINTS);

    private static final AtomicInteger PASSES = new AtomicInteger();
    private static final AtomicReference<Thread> VICTIM = new AtomicReference<>();
    private static volatile Plan plan;
    private static volatile boolean armed;
    private static int thrown;

    private Injector() {}

    /** Sets the plan of the next job. With none, it counts how often each point is passed. */
    static void prepare(Plan next) {
        armed = false;
        plan = next;
        thrown = 0;
        PASSES.set(0);
        VICTIM.set(null);
    }

    static boolean hasFired() {
        return VICTIM.get() != null;
    }

    /** Says that all ranks have joined. */
    public static void arm() {
        armed = true;
    }

    public static void at(int point) {
        if (!armed) {
            return;
        }
        Plan now = plan;
        Thread self = Thread.currentThread();
        if (now == null) {
            HITS.addAndGet(point, isRank(self) ? 1 : 0);
        } else if (self.equals(VICTIM.get())
                ? thrown < now.errors() && isOutsideInitialiser()
                : point == now.point()
                        && isRank(self)
                        && PASSES.getAndIncrement() >= now.passes()
                        && isOutsideInitialiser()
                        && VICTIM.compareAndSet(null, self)) {
            thrown++;
            throw now.ofHeap() ? new OutOfMemoryError(MESSAGE) : new StackOverflowError(MESSAGE);
        }
    }

    private static boolean isRank(Thread thread) {
        return thread.getName().contains("-rank-") || thread.getName().contains("-progress-");
    }

    /** The JVM never uses a class again whose initialiser has thrown, which would spoil all later runs. */
    private static boolean isOutsideInitialiser() {
        return StackWalker.getInstance()
                .walk(frames -> frames.noneMatch(frame -> frame.getMethodName().equals("<clinit>")));
    }
}
