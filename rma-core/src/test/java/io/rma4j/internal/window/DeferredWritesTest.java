package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.job.Job;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Some writes to a mapped window are applied late, which must change none of the promises. */
class DeferredWritesTest {
    private static final int PLACES = 100;
    private static final long STRIDE = 4096;
    private static final long LAST = (PLACES - 1) * STRIDE;

    private static void run(BiConsumer<Integer, Window> body) {
        Job.inJvm(2).timeout(Duration.ofMinutes(1)).run(world -> {
            try (Window window = world.allocate(JAVA_LONG, PLACES * STRIDE)) {
                body.accept(world.rank(), window);
            }
        });
    }

    private static void addEverywhere(Window window) {
        for (long place = 0; place < PLACES; place++) {
            window.accumulateLong(0, place * STRIDE, 1, Op.SUM);
        }
    }

    private static void assertEverywhere(MemorySegment memory, long expected) {
        assertThat(LongStream.range(0, PLACES).map(place -> memory.getAtIndex(JAVA_LONG, place * STRIDE)))
                .containsOnly(expected);
    }

    @Test
    void laterOperationsComeAfterThem() {
        run((rank, window) -> {
            if (rank == 1) {
                window.lockAll();
                long[] read = new long[1];
                addEverywhere(window);
                assertThat(window.getLong(0, LAST)).isEqualTo(1);
                addEverywhere(window);
                assertThat(window.compareAndExchangeLong(0, LAST, 2, 10)).isEqualTo(2);
                addEverywhere(window);
                window.get(0, LAST, read);
                assertThat(read).containsExactly(11);
                addEverywhere(window);
                window.putLong(0, LAST, 0);
                window.flush(0);
                assertThat(window.getLong(0, LAST)).isZero();
            }
        });
    }

    @Test
    void aTransferFromTheWindowToItselfReadsThem() {
        run((rank, window) -> {
            Datatype first = Datatype.vector(2, 1, 2, Datatype.of(JAVA_LONG));
            for (long round = 1; rank == 0 && round <= 100; round++) {
                window.lock(0, LockMode.SHARED);
                addEverywhere(window);
                window.put(0, LAST + 1, first, window.local().asSlice(LAST * Long.BYTES, 2 * Long.BYTES));
                assertThat(window.getLong(0, LAST + 1)).isEqualTo(round);
                window.unlock(0);
            }
        });
    }

    @Test
    void awaitLongSeesThoseOfItsOwnThread() {
        run((rank, window) -> {
            for (long round = 1; rank == 0 && round <= 100; round++) {
                window.lock(0, LockMode.SHARED);
                addEverywhere(window);
                assertThat(window.awaitLong(LAST, _ -> true)).isEqualTo(round);
                window.unlock(0);
            }
        });
    }

    @Test
    void everyEndOfAnEpochAppliesThem() {
        run((rank, window) -> {
            MemorySegment target = window.mapped(0).orElseThrow();
            window.fence();
            addEverywhere(window);
            window.fence();
            assertEverywhere(target, 2);
            window.fence();
            if (rank == 0) {
                window.post(1);
                window.await();
                return;
            }
            window.start(0);
            addEverywhere(window);
            window.complete();
            assertEverywhere(target, 3);
            window.lock(0, LockMode.SHARED);
            addEverywhere(window);
            window.unlock(0);
            assertEverywhere(target, 4);
            window.lockAll();
            addEverywhere(window);
            window.flushAll();
            assertEverywhere(target, 5);
        });
    }

    @Test
    void theyArriveThoughTheirOriginMakesNoOtherCall() {
        run((rank, window) -> {
            if (rank == 0) {
                window.local().setAtIndex(JAVA_LONG, 1, window.awaitLong(LAST, value -> value != 0));
                return;
            }
            window.lockAll();
            MemorySegment target = window.mapped(0).orElseThrow();
            addEverywhere(window);
            while ((long) JAVA_LONG.varHandle().getVolatile(target, (long) Long.BYTES) == 0) {
                Thread.onSpinWait();
            }
            assertEverywhere(target, 1);
        });
    }

    @Test
    void threadsOfSeveralRanksLoseNoUpdate() {
        run((rank, window) -> {
            window.fence();
            List<Future<?>> adders = new ArrayList<>();
            try (var threads = Executors.newFixedThreadPool(3)) {
                for (int task = 0; task < 600; task++) {
                    adders.add(threads.submit(() -> addEverywhere(window)));
                }
            }
            assertThat(adders).allMatch(adder -> adder.state() == Future.State.SUCCESS);
            window.fence();
            assertEverywhere(window.mapped(0).orElseThrow(), 1200);
        });
    }

    private static final Datatype EVERY_OTHER = Datatype.vector(100, 1, 2, Datatype.of(JAVA_LONG));

    /** Puts a value at every other index from a place on, and then spoils the source. */
    private static void putTyped(Window window, long index, long value) {
        long[] source = new long[200];
        Arrays.fill(source, value);
        window.put(0, index, EVERY_OTHER, MemorySegment.ofArray(source), EVERY_OTHER);
        Arrays.fill(source, -1);
    }

    @Test
    void putsBetweenTypesKeepTheirOrderWithEveryOtherOperation() {
        run((rank, window) -> {
            if (rank == 1) {
                window.lockAll();
                // There are more of them than are held at a time.
                for (long value = 1; value <= 100; value++) {
                    putTyped(window, 0, value);
                }
                assertThat(window.getLong(0, 198)).isEqualTo(100);

                putTyped(window, LAST, 5);
                addEverywhere(window);
                assertThat(window.getLong(0, LAST)).isEqualTo(6);

                addEverywhere(window);
                putTyped(window, LAST, 20);
                window.accumulateLong(0, LAST, 1, Op.SUM);
                window.putLong(0, LAST + 2, 3);
                putTyped(window, LAST + 4, 9);
                long[] read = new long[5];
                window.get(0, LAST, read);
                assertThat(read).containsExactly(21, 0, 3, 0, 9);
            }
        });
    }

    @Test
    void aPutBetweenTypesArrivesAtTheFenceAndWithoutOne() {
        run((rank, window) -> {
            window.fence();
            if (rank == 1) {
                putTyped(window, 0, 7);
            }
            window.fence();
            assertThat(window.mapped(0).orElseThrow().getAtIndex(JAVA_LONG, 198))
                    .isEqualTo(7);
            window.fence();

            if (rank == 1) {
                putTyped(window, 0, 8);
            }
            while (window.mapped(0).orElseThrow().getAtIndex(JAVA_LONG, 198) != 8) {
                VarHandle.fullFence();
            }
            window.fence();
        });
    }

    @Test
    void aRouteThatHasBeenIdleIsPolledAgainForItsNextPut() {
        Job.inJvm(2).timeout(Duration.ofMinutes(1)).run(world -> {
            try (Window window = world.allocate(JAVA_LONG, 200)) {
                window.lockAll();
                for (long value = 1; world.rank() == 1 && value <= 3; value++) {
                    putTyped(window, 0, value);
                    while (window.mapped(0).orElseThrow().getAtIndex(JAVA_LONG, 198) != value) {
                        world.progress();
                    }
                    for (int idle = 0; idle < 100; idle++) {
                        world.progress();
                    }
                }
            }
        });
    }
}
