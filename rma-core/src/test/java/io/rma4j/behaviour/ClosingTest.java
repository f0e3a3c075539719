package io.rma4j.behaviour;

import static io.rma4j.Communicator.ANY_SOURCE;
import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.store;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Closing is safe in try-with-resources: it does not wait needlessly, and leaves nobody waiting in vain. */
class ClosingTest {
    @Case
    void aClosedRanksMemoryServesTheOthers(Rig rig) {
        rig.run(1, (world, window) -> {
            if (world.rank() == 1) {
                store(window, 0, 5);
                window.close();
                window.close();
            }
            world.barrier();
            if (world.rank() == 0) {
                window.lock(1, EXCLUSIVE);
                assertThat(window.getAndAccumulateLong(1, 0, 1, Op.SUM)).isEqualTo(5);
                assertThat(window.getLong(1, 0)).isEqualTo(6);
                window.unlock(1);
            }
        });
    }

    @Case(ranks = {2, 3})
    void closingCompletesOperationsAndDropsLocks(Rig rig) {
        rig.run(STREAMED, (world, window) -> {
            int last = world.size() - 1;
            if (world.rank() == last) {
                MemorySegment seen = zeros(STREAMED);
                window.lock(0, EXCLUSIVE);
                world.barrier();
                window.putAsync(0, 0, counting(STREAMED, 1));
                window.getAsync(0, 0, seen);
                window.close();
                assertSame(seen, counting(STREAMED, 1));
            } else {
                world.barrier();
                window.lock(0, EXCLUSIVE);
                assertThat(window.getLong(0, STREAMED - 1)).isEqualTo(STREAMED);
                window.unlock(0);
            }
        });
    }

    @Case(
            ranks = {2, 3},
            windows = false)
    void afterFreeNobodyTouchesTheMemory(Rig rig) {
        rig.run(world -> {
            try (Arena arena = Arena.ofShared()) {
                MemorySegment memory = arena.allocate(JAVA_LONG, STREAMED);
                Window window = world.expose(JAVA_LONG, memory);
                rig.pause(world, world.rank() == 0 ? 20 : 0);
                window.lockAll();
                window.putAsync(next(world), 0, counting(STREAMED, 1));
                window.free();
                assertSame(memory, counting(STREAMED, 1));
                window.free();
                window.close();
            }
        });
    }

    @Case(ranks = {1, 2})
    void aClosedWindowRefusesEverything(Rig rig) {
        rig.run(2, (world, window) -> {
            int target = next(world);
            window.lockAll();
            window.putLong(target, 0, 1);
            window.flush(target);
            window.close();
            assertThatIllegalStateException().isThrownBy(() -> window.flush(target));
            Operations.assertAllThrow(IllegalStateException.class, Operations.all(window, target, 0));
            Operations.assertAllThrow(
                    IllegalStateException.class,
                    List.of(
                            window::fence,
                            window::lockAll,
                            window::unlockAll,
                            window::flushAll,
                            window::complete,
                            window::await,
                            () -> window.post(target),
                            () -> window.start(target),
                            () -> window.lock(target, SHARED),
                            () -> window.awaitLong(0, _ -> true)));
        });
    }

    @Case(
            ranks = {1, 2},
            needs = OWN_JOB)
    void closingTheWorldClosesAllThatWasMadeFromIt(Rig rig) {
        rig.run(2, (world, window) -> {
            int target = next(world);
            Communicator group = world.split(0, 0);
            window.lockAll();
            world.close();
            world.close();
            Operations.assertAllThrow(IllegalStateException.class, Operations.all(window, target, 0));
            Operations.assertAllThrow(
                    IllegalStateException.class,
                    List.of(
                            world::barrier,
                            group::barrier,
                            () -> world.allocate(JAVA_LONG, 1),
                            () -> world.split(0, 0),
                            () -> world.send(target, 0, NOTHING),
                            () -> world.receive(target, 0, NOTHING),
                            () -> world.tryProbe(target, 0)));
            group.close();
        });
    }

    @Case(ranks = 3, needs = OWN_JOB)
    void closingTheWorldWaitsForAllAndServesThemMeanwhile(Rig rig) {
        var finished = new AtomicBoolean();
        rig.run(1, (world, window) -> {
            if (world.rank() == 2) {
                rig.pause(world, 30);
                window.lock(0, EXCLUSIVE);
                assertThat(window.getLong(0, 0)).isZero();
                window.unlock(0);
                finished.set(true);
            }
            world.close();
            assertThat(finished).isTrue();
        });
    }

    @Case(ranks = {2, 3, 8})
    void aWindowCallThatAClosedRankWillNeverMatchThrows(Rig rig) {
        List<Consumer<Window>> waits = List.of(
                Window::fence,
                window -> {
                    window.start(1);
                    window.getLong(1, 0);
                    window.complete();
                },
                window -> {
                    window.post(1);
                    window.await();
                });
        rig.run(world -> {
            for (Consumer<Window> wait : waits) {
                try (Window window = rig.window(world, JAVA_LONG, 1)) {
                    window.fence();
                    if (world.rank() == 1) {
                        window.close();
                    } else {
                        assertBlamesRankOne(() -> wait.accept(window));
                    }
                    world.barrier();
                }
            }
        });
    }

    @Case(
            ranks = {2, 3, 8},
            windows = false)
    void aCommunicatorCallThatAClosedRankWillNeverMatchThrows(Rig rig) {
        List<Consumer<Communicator>> waits = List.of(
                Communicator::barrier,
                group -> group.allReduceLong(1, Op.SUM),
                group -> group.broadcast(1, zeros(1)),
                group -> group.allocate(JAVA_LONG, 1),
                group -> group.receive(1, 0, NOTHING),
                group -> group.probe(1, 0),
                group -> group.send(1, 0, zeros(STREAMED)));
        rig.run(world -> {
            for (Consumer<Communicator> wait : waits) {
                try (Communicator group = world.split(0, 0)) {
                    if (world.rank() == 1) {
                        group.close();
                    } else {
                        assertBlamesRankOne(() -> wait.accept(group));
                    }
                    world.barrier();
                }
            }
        });
    }

    private static void assertBlamesRankOne(ThrowingCallable call) {
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(call)
                .satisfies(e -> assertThat(e.rank()).isEqualTo(1));
    }

    @Case(ranks = 3)
    void whatARankEnteredBeforeClosingStillSucceeds(Rig rig) {
        rig.run(world -> {
            try (Communicator group = world.split(0, 0);
                    Window window = rig.window(group, JAVA_LONG, 1)) {
                MemorySegment data = longs(world.rank() + 5);
                if (world.rank() == 0) {
                    window.start(2);
                    window.putLong(2, 0, 7);
                    window.complete();
                } else if (world.rank() == 2) {
                    window.post(0);
                    rig.pause(world, 30);
                    window.await();
                    assertLongs(window.local(), 7);
                }
                group.broadcast(0, data);
                assertLongs(data, 5);
            }
        });
    }

    @Case(ranks = 3)
    void waitsForAnyoneThrowOnlyOnceAllTheOthersHaveClosed(Rig rig) {
        rig.run(world -> {
            try (Communicator group = world.split(0, 0);
                    Window window = rig.window(group, JAVA_LONG, 1)) {
                if (world.rank() == 2) {
                    rig.pause(world, 20);
                    group.send(0, 0, NOTHING);
                    rig.pause(world, 10);
                    window.lock(0, SHARED);
                    window.putSignal(0, 0, NOTHING, 0, 1, Op.SUM);
                } else if (world.rank() == 0) {
                    assertThat(group.receive(ANY_SOURCE, 0, NOTHING).source()).isEqualTo(2);
                    assertThat(window.awaitLong(0, seen -> seen == 1)).isEqualTo(1);
                    Operations.assertAllThrow(
                            RankFailedException.class,
                            List.of(
                                    () -> group.receive(ANY_SOURCE, 0, NOTHING),
                                    () -> window.awaitLong(0, seen -> seen == 2)));
                }
            }
        });
    }

    @Case(windows = false, needs = OWN_JOB)
    void aRankThatReturnsEarlyFailsTheCollectiveThatItSkipped(Rig rig) {
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> rig.run(world -> {
                    if (world.rank() == 0) {
                        world.barrier();
                    }
                }))
                .withStackTraceContaining("rank 1");
    }

    @Case
    void windowsMayBeMadeAndClosedWithoutEnd(Rig rig) {
        rig.run(world -> {
            for (int round = 0; round < rig.repeats(100); round++) {
                try (Window window = rig.window(world, JAVA_LONG, 1)) {
                    window.lock(next(world), EXCLUSIVE);
                    assertThat(window.getAndAccumulateLong(next(world), 0, 1, Op.SUM))
                            .isZero();
                }
            }
        });
    }
}
