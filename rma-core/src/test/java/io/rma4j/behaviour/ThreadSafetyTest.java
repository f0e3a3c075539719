package io.rma4j.behaviour;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.local;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.previous;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static io.rma4j.behaviour.Need.RACES;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RmaException;
import io.rma4j.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Any thread, virtual ones too, may use a rank; and interrupts do no harm. */
class ThreadSafetyTest {
    @Case(needs = REAL_THREADS)
    void eachOfEightThreadsReadsBackWhatItFlushed(Rig rig) {
        rig.run(8, (world, window) -> {
            if (world.rank() == 0) {
                window.lock(1, SHARED);
                Parallel.run(8, slot -> {
                    for (int i = 1; i <= rig.roundTrips(10_000); i++) {
                        window.putLong(1, slot, i);
                        window.flush(1);
                        assertThat(window.getLong(1, slot)).isEqualTo(i);
                    }
                });
                window.unlock(1);
            }
        });
    }

    @Case(
            ranks = {1, 3},
            needs = REAL_THREADS)
    void threadsWithConfinedBuffersShareTheirRanksEpoch(Rig rig) {
        int block = 10_001;
        rig.run(1 + 4L * block, (world, window) -> {
            window.fence();
            Parallel.run(4, thread -> {
                try (Arena confined = Arena.ofConfined()) {
                    MemorySegment buffer = confined.allocate(JAVA_LONG, block);
                    long index = 1 + (long) thread * block;
                    for (int round = 10; round >= 0; round--) {
                        window.put(next(world), index, buffer.copyFrom(counting(block, index + round)));
                        window.accumulateLong(0, 0, 1, Op.SUM);
                        window.get(next(world), index, buffer.fill((byte) 0));
                        assertSame(buffer, counting(block, index + round));
                    }
                }
            });
            Parallel.run(1, _ -> window.fence());
            assertThat(local(window, 0)).isEqualTo(world.rank() == 0 ? 44L * world.size() : 0);
            assertSame(window.local().asSlice(Long.BYTES), counting(4 * block, 1));
        });
    }

    @Case(ranks = 3, needs = REAL_THREADS)
    void threadsLockDifferentTargetsAtOnce(Rig rig) {
        rig.run(1, (world, window) -> {
            Parallel.run(world.size(), target -> {
                for (int round = 0; round < 50; round++) {
                    window.lock(target, EXCLUSIVE);
                    window.putLong(target, 0, window.getLong(target, 0) + 1);
                    window.unlock(target);
                }
            });
            world.barrier();
            assertLongs(window.local(), 150);
        });
    }

    @Case(ranks = 3, needs = REAL_THREADS)
    void messagesFencesAndCollectivesRunSideBySide(Rig rig) {
        rig.run(1, (world, window) -> {
            try (Communicator copy = world.split(0, 0)) {
                Parallel.run(5, thread -> {
                    MemorySegment into = zeros(2_000);
                    for (int round = 0; round < 50; round++) {
                        switch (thread) {
                            case 0, 1 ->
                                assertThat((thread == 0 ? world : copy).allReduceLong(thread + round, Op.SUM))
                                        .isEqualTo(3L * (thread + round));
                            case 2 -> window.fence();
                            default -> {
                                MemorySegment data = counting(2_000, (long) thread * round);
                                world.sendReceive(next(world), thread, data, previous(world), thread, into);
                                assertSame(into, data);
                            }
                        }
                    }
                });
            }
        });
    }

    @Case(needs = {REAL_THREADS, OWN_JOB, RACES})
    void closingUnderAThreadThatPutsGivesItAnIllegalStateException(Rig rig) {
        for (int count : new int[] {1, STREAMED}) {
            rig.run(count, (world, window) -> {
                var puts = new AtomicInteger();
                MemorySegment data = zeros(count);
                window.lockAll();
                Future<Throwable> ended = Parallel.start(() -> catchThrowable(() -> {
                    while (true) {
                        window.put(next(world), 0, data);
                        puts.incrementAndGet();
                    }
                }));
                Parallel.until("the thread is putting", () -> puts.get() > 10);
                world.close();
                assertThat(Parallel.result(ended)).isInstanceOf(IllegalStateException.class);
            });
        }
    }

    @Case(
            ranks = {1, 2},
            needs = {REAL_THREADS, OWN_JOB})
    void closingEndsTheWaitsOfTheRanksOtherThreads(Rig rig) {
        rig.run(1, (world, window) -> {
            int self = world.rank();
            var receive = Parallel.start(() -> catchThrowable(() -> world.receive(self, 0, NOTHING)));
            var signal = Parallel.start(() -> catchThrowable(() -> window.awaitLong(0, seen -> seen != 0)));
            rig.pause(world, 10);
            world.close();
            assertThat(List.of(Parallel.result(receive), Parallel.result(signal)))
                    .allSatisfy(e -> assertThat(e).isInstanceOfAny(IllegalStateException.class, RmaException.class));
        });
    }

    @Case(
            ranks = 3,
            needs = {REAL_THREADS, OWN_JOB})
    void aThreadWhoseInterruptFlagIsSetCanDoEverythingAndKeepsIt(Rig rig) {
        rig.run(world -> {
            rig.pause(world, world.rank() == 1 ? 20 : 0);
            Thread.currentThread().interrupt();
            exercise(rig, world);
            world.close();
            assertThat(Thread.interrupted()).isTrue();
        });
    }

    @Case(
            ranks = 3,
            needs = {REAL_THREADS, OWN_JOB})
    void aStormOfInterruptsClosesNothing(Rig rig) {
        rig.run(world -> {
            Thread rank = Thread.currentThread();
            var over = new AtomicBoolean();
            Future<Object> storm = Parallel.start(() -> {
                for (; !over.get(); Thread.sleep(Duration.ofNanos(200_000))) {
                    rank.interrupt();
                }
                return null;
            });
            try {
                for (int round = 0; round < 5; round++) {
                    Thread.interrupted();
                    exercise(rig, world);
                }
            } finally {
                over.set(true);
            }
            while (!storm.isDone()) {
                Thread.onSpinWait();
            }
        });
    }

    private static void exercise(Rig rig, Communicator world) {
        try (Window window = rig.window(world, JAVA_LONG, STREAMED)) {
            window.fence();
            window.put(next(world), 0, counting(STREAMED, 1));
            window.fence();
            MemorySegment into = zeros(STREAMED);
            world.sendReceive(next(world), 0, window.local(), previous(world), 0, into);
            assertSame(into, counting(STREAMED, 1));
            window.lock(0, EXCLUSIVE);
            assertThat(window.getLong(0, 1)).isEqualTo(2);
            window.unlock(0);
        }
    }
}
