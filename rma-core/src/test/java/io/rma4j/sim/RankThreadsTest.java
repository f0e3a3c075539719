package io.rma4j.sim;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.Window;
import io.rma4j.behaviour.ForkedJvm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RankThreadsTest {
    private static Thread.Builder builder(boolean virtual) {
        return virtual ? Thread.ofVirtual() : Thread.ofPlatform();
    }

    /** Returns the tickets that a rank's body and its two threads draw, and the time at the end. */
    private static List<Long> drawTickets(Communicator world, boolean virtual) throws InterruptedException {
        long[] tickets = new long[6];
        try (Window window = world.allocate(JAVA_LONG, 1)) {
            window.lockAll();
            IntFunction<Runnable> drawer = first -> () -> {
                tickets[first] = window.getAndAccumulateLong(0, 0, 1, Op.SUM);
                tickets[first + 1] = window.getAndAccumulateLong(0, 0, 1, Op.SUM);
            };
            Thread one = builder(virtual).start(drawer.apply(0));
            Thread two = builder(virtual).start(drawer.apply(2));
            drawer.apply(4).run();
            one.join();
            two.join();
            window.unlockAll();
        }
        return LongStream.concat(
                        Arrays.stream(tickets),
                        LongStream.of(Simulator.now(world).toNanos()))
                .boxed()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void seedFixesTheOrderOfThreadsAndSeedsDiffer(boolean virtual) {
        Set<Boolean> bodyDrewFirst = new HashSet<>();
        for (long seed = 0; seed < 12; seed++) {
            Simulator simulator = Simulator.of(2).seed(seed);
            List<List<Long>> first = simulator.call(world -> drawTickets(world, virtual));
            List<List<Long>> second = simulator.call(world -> drawTickets(world, virtual));
            assertThat(second).as("seed %d", seed).isEqualTo(first);
            first.forEach(tickets -> bodyDrewFirst.add(tickets.get(4) < tickets.get(0)));
        }
        assertThat(bodyDrewFirst).hasSize(2);
    }

    /** A way for one thread to wait until another has done something. */
    enum Order {
        START,
        JOIN,
        LATCH,
        MONITOR,
        LOCK,
        VOLATILE,
        EXECUTOR;

        void run(Runnable first, Runnable second) throws Exception {
            CountDownLatch latch = new CountDownLatch(1);
            AtomicBoolean flag = new AtomicBoolean();
            Object monitor = new Object();
            ReentrantLock lock = new ReentrantLock();
            switch (this) {
                case START -> {
                    FutureTask<?> task = new FutureTask<>(second, null);
                    Thread unstarted = Thread.ofVirtual().unstarted(task);
                    first.run();
                    unstarted.start();
                    task.get();
                }
                case JOIN -> {
                    Thread.ofPlatform().start(first).join();
                    second.run();
                }
                case LATCH ->
                    both(() -> after(first, latch::countDown), () -> {
                        latch.await();
                        second.run();
                    });
                case MONITOR -> both(() -> synchronizedOn(monitor, first), () -> synchronizedOn(monitor, second));
                case LOCK -> both(() -> locked(lock, first), () -> locked(lock, second));
                case VOLATILE ->
                    both(() -> after(first, () -> flag.set(true)), () -> {
                        while (!flag.get()) {
                            Thread.sleep(1);
                        }
                        second.run();
                    });
                case EXECUTOR -> {
                    try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
                        pool.submit(first).get();
                        pool.submit(second).get();
                    }
                }
            }
        }

        private interface Task {
            void run() throws Exception;
        }

        private static void both(Task one, Task other) throws Exception {
            List<FutureTask<?>> tasks = new ArrayList<>();
            for (Task task : List.of(one, other)) {
                tasks.add(new FutureTask<>(() -> {
                    task.run();
                    return null;
                }));
                Thread.ofPlatform().start(tasks.getLast());
            }
            for (FutureTask<?> task : tasks) {
                task.get();
            }
        }

        private static void after(Runnable first, Runnable then) {
            first.run();
            then.run();
        }

        private static void synchronizedOn(Object monitor, Runnable action) {
            synchronized (monitor) {
                action.run();
            }
        }

        private static void locked(ReentrantLock lock, Runnable action) {
            lock.lock();
            try {
                action.run();
            } finally {
                lock.unlock();
            }
        }
    }

    private static RankBody putAndGet(Order order) {
        return world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                window.lockAll();
                Runnable put = () -> {
                    window.putLong(1, 0, 7);
                    window.flush(1);
                };
                Runnable get = () -> window.getLong(1, 0);
                if (world.rank() == 0 && order != null) {
                    order.run(put, get);
                } else if (world.rank() == 0) {
                    Order.both(put::run, get::run);
                }
                window.unlockAll();
            }
        };
    }

    @ParameterizedTest
    @EnumSource
    void noSynchronisationOfJavasCausesAReport(Order order) {
        Simulator.of(2).explore(6, putAndGet(order));
    }

    @Test
    void raceOfTwoThreadsIsRepeatedByItsSeed() {
        Throwable race = catchThrowable(() -> Simulator.of(2).seed(3).run(putAndGet(null)));
        assertThat(race)
                .isInstanceOf(RaceException.class)
                .hasMessageContainingAll("with seed 3: ", "two threads of rank 0");
        assertThatThrownBy(() -> Simulator.of(2).seed(3).run(putAndGet(null))).hasMessage(race.getMessage());
    }

    /** In a new JVM, ranks that wake one another make the JDK start carrier threads from within their bodies. */
    static final class DeadlockAmongNewCarriers {
        public static void main(String[] unused) {
            // A run that waited for a carrier to call the library would reach this limit before it gave up.
            Simulator simulator = Simulator.of(8).timeout(Duration.ofMillis(4_500));
            assertThatThrownBy(() -> simulator.run(world -> {
                        for (int i = 0; i < 20; i++) {
                            world.barrier();
                            LockSupport.parkNanos(1_000);
                        }
                        world.receive(Communicator.ANY_SOURCE, 0, PlantedBugs.longs());
                    }))
                    .isInstanceOf(DeadlockException.class);
        }
    }

    @Test
    void threadThatTheJdkStartsDoesNotDelayADeadlockAndNoAgentCodeIsLoaded(@TempDir Path folder) throws Exception {
        List<String> flags = List.of("-Djdk.virtualThreadScheduler.parallelism=64", "-Xlog:class+load");
        assertThat(ForkedJvm.run(folder, flags, DeadlockAmongNewCarriers.class))
                .contains("io.rma4j.sim.DeadlockException")
                .doesNotContain("io.rma4j.internal.sim.agent");
    }
}
