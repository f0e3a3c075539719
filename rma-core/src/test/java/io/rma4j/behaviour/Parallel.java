package io.rma4j.behaviour;

import java.util.ArrayList;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** More threads within one rank, and waits outside the library. */
final class Parallel {
    @FunctionalInterface
    interface Task {
        void run(int thread) throws Exception;
    }

    private Parallel() {}

    /** Runs a task on several threads at once, every second one virtual, and throws the first failure. */
    static void run(int threads, Task task) throws Exception {
        var running = new ArrayList<Future<Object>>();
        for (int i = 0; i < threads; i++) {
            int thread = i;
            running.add(start(i % 2 == 0 ? Thread.ofPlatform().daemon() : Thread.ofVirtual(), () -> {
                task.run(thread);
                return null;
            }));
        }
        for (Future<Object> future : running) {
            result(future);
        }
    }

    static <T> Future<T> start(Callable<T> task) {
        return start(Thread.ofPlatform().daemon(), task);
    }

    private static <T> Future<T> start(Thread.Builder builder, Callable<T> task) {
        var future = new FutureTask<>(task);
        builder.start(future);
        return future;
    }

    static <T> T result(Future<T> future) throws Exception {
        return future.get(Threads.DEADLINE.toSeconds(), TimeUnit.SECONDS);
    }

    /** Waits for a condition without calling the library. */
    static void until(String what, BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("gave up waiting until " + what);
            }
            Thread.sleep(1);
        }
    }
}
