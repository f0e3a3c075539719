package io.rma4j.behaviour;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.at;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.offHeap;
import static io.rma4j.behaviour.Data.previous;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.RACES;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Communicator;
import io.rma4j.DynamicWindow;
import io.rma4j.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;

class DynamicWindowsTest {
    @Case(
            ranks = {1, 2, 3, 8},
            windows = false)
    void attachedMemoryTakesEveryOperation(Rig rig) {
        rig.run(world -> {
            try (DynamicWindow window = world.dynamicWindow(JAVA_LONG)) {
                assertThat(window.local().byteSize()).isZero();
                assertThat(window.mapped(world.rank())).isEmpty();
                for (MemorySegment memory : List.of(zeros(STREAMED), offHeap(zeros(STREAMED)))) {
                    long index = exchange(world, window.attach(memory));
                    int target = next(world);
                    MemorySegment seen = zeros(STREAMED);
                    window.lock(target, EXCLUSIVE);
                    window.put(target, index, counting(STREAMED, 0));
                    window.accumulate(target, index, filled(STREAMED, 1), Op.SUM);
                    assertThat(window.compareAndExchangeLong(target, index + 1, 2, 5))
                            .isEqualTo(2);
                    assertThat(window.getAndAccumulateLong(target, index + 1, -3, Op.SUM))
                            .isEqualTo(5);
                    window.get(target, index, seen);
                    window.unlock(target);
                    world.barrier();
                    assertSame(seen, counting(STREAMED, 1));
                    assertSame(memory, counting(STREAMED, 1));
                }
            }
        });
    }

    @Case(
            ranks = {1, 2},
            windows = false)
    void accessToDetachedMemoryIsAnErrorAndNeverAWrite(Rig rig) {
        rig.run(world -> {
            try (DynamicWindow window = world.dynamicWindow(JAVA_LONG)) {
                int target = next(world);
                MemorySegment memory = zeros(STREAMED);
                long first = window.attach(memory);
                window.detach(first);
                long second = window.attach(memory);
                assertThat(second).isNotZero().isNotEqualTo(first);
                long stale = exchange(world, first);
                long live = exchange(world, second);
                window.lockAll();
                List<Runnable> accesses = List.of(
                        () -> window.getLong(target, stale),
                        () -> window.get(target, stale, zeros(STREAMED)),
                        () -> window.getAsync(target, stale, zeros(2)).await(),
                        () -> window.compareAndExchangeLong(target, stale, 0, 1),
                        () -> window.putLong(target, stale, 1),
                        () -> window.putLong(target, 0, 1),
                        () -> window.accumulate(target, stale, filled(STREAMED, 1), Op.SUM),
                        () -> window.putSignal(target, stale, longs(1), live, 1, Op.SUM),
                        () -> window.put(target, live + STREAMED - 1, longs(1, 1)),
                        () -> window.put(target, live + 1, filled(STREAMED, 1)));
                for (Runnable access : accesses) {
                    assertThat(catchThrowable(() -> {
                                access.run();
                                window.flush(target);
                            }))
                            .as("access %d", accesses.indexOf(access))
                            .isInstanceOf(IndexOutOfBoundsException.class);
                }
                window.putLong(target, live, 7);
                window.unlockAll();
                world.barrier();
                assertThat(at(memory, 0)).isEqualTo(7);
                assertSame(memory.asSlice(Long.BYTES), zeros(STREAMED - 1));
            }
        });
    }

    @Case(ranks = 3, windows = false)
    void refusalsAtSeveralTargetsAreReportedOnce(Rig rig) {
        rig.run(world -> {
            try (DynamicWindow window = world.dynamicWindow(JAVA_LONG)) {
                window.lockAll();
                for (int target = 0; target < world.size(); target++) {
                    window.putLong(target, world.rank(), 1);
                }
                assertThat(catchThrowable(window::flushAll))
                        .isInstanceOf(IndexOutOfBoundsException.class)
                        .satisfies(thrown -> assertThat(thrown.getSuppressed()).hasSize(2));
                window.flushAll();
                window.unlockAll();
            }
        });
    }

    @Case(windows = false)
    void theCallThatReportsARefusedWriteStillTakesEffect(Rig rig) {
        rig.run(world -> {
            try (DynamicWindow window = world.dynamicWindow(JAVA_LONG)) {
                int other = next(world);
                MemorySegment memory = zeros(1);
                long live = exchange(world, window.attach(memory));
                Consumer<Runnable> endsAfterABadWrite = end -> {
                    window.putLong(other, live + 1, 1);
                    window.accumulateLong(other, live, 1, Op.SUM);
                    assertThatIndexOutOfBoundsException().isThrownBy(end::run);
                };
                window.fence();
                endsAfterABadWrite.accept(window::fence);
                window.lock(other, EXCLUSIVE);
                endsAfterABadWrite.accept(() -> window.unlock(other));
                world.barrier();
                window.post(other);
                window.start(other);
                endsAfterABadWrite.accept(window::complete);
                window.await();
                window.fence();
                assertLongs(memory, 3);
            }
        });
    }

    @Case(windows = false, needs = RACES)
    void nobodyTouchesMemoryOnceDetachReturns(Rig rig) {
        rig.run(world -> {
            try (DynamicWindow window = world.dynamicWindow(JAVA_LONG)) {
                @SuppressWarnings("MustBeClosedChecker") // When it closes is what is tested.
                Arena arena = Arena.ofShared();
                long mine = window.attach(arena.allocate(JAVA_LONG, STREAMED));
                long index = exchange(world, mine);
                MemorySegment data = filled(STREAMED, 1);
                if (world.rank() == 0) {
                    window.lock(1, SHARED);
                    world.send(1, 0, NOTHING);
                    assertThatIndexOutOfBoundsException().isThrownBy(() -> {
                        while (true) {
                            window.put(1, index, data);
                            window.flush(1);
                            window.get(1, index, data);
                        }
                    });
                    window.unlock(1);
                } else {
                    world.receive(0, 0, NOTHING);
                    rig.pause(world, 2);
                }
                window.detach(mine);
                arena.close();
                world.barrier();
            }
        });
    }

    @Case(ranks = 1, windows = false)
    void badAttachesAndDetachesAreRefused(Rig rig) {
        rig.run(world -> {
            try (DynamicWindow window = world.dynamicWindow(JAVA_LONG);
                    Arena confined = Arena.ofConfined()) {
                MemorySegment memory = zeros(4);
                long index = window.attach(slice(memory, 0, 3));
                Operations.assertAllThrow(
                        IllegalArgumentException.class,
                        List.of(
                                () -> window.attach(confined.allocate(JAVA_LONG)),
                                () -> window.attach(zeros(1).asReadOnly()),
                                () -> window.attach(slice(memory, 2, 2)),
                                () -> window.detach(index + 1),
                                () -> window.detach(0)));
                window.detach(index);
                assertThatIllegalArgumentException().isThrownBy(() -> window.detach(index));
                window.close();
                assertThatIllegalStateException().isThrownBy(() -> window.attach(memory));
            }
        });
    }

    /** Gives this rank's index to the previous rank, and returns the next rank's. */
    private static long exchange(Communicator world, long index) {
        MemorySegment theirs = zeros(1);
        world.sendReceive(previous(world), 0, longs(index), next(world), 0, theirs);
        return at(theirs, 0);
    }
}
