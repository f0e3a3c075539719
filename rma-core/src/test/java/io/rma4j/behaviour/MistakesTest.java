package io.rma4j.behaviour;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.everyRank;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.noise;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Op;
import io.rma4j.RmaException;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Mistakes are caught at the origin, change nothing, and leave the window usable. */
class MistakesTest {
    @Case(ranks = {1, 2})
    void anIndexOutOfRangeIsRefusedEvenWhenItOverflows(Rig rig) {
        refuses(rig, IndexOutOfBoundsException.class, (window, target) -> {
            var calls = new ArrayList<ThrowingCallable>();
            for (long index : new long[] {-1, 4, 1L << 32, 1L << 61, (1L << 61) + 1, Long.MAX_VALUE, Long.MIN_VALUE}) {
                calls.addAll(Operations.all(window, target, index));
                calls.add(() -> window.awaitLong(index, _ -> true));
            }
            calls.add(() -> window.put(target, 3, longs(1, 1)));
            calls.add(() -> window.put(target, 0, filled(STREAMED, 1)));
            calls.add(() -> window.put(target, 1, Datatype.vector(2, 1, 3, Datatype.of(JAVA_LONG)), longs(1, 1)));
            return calls;
        });
    }

    @Case(ranks = {1, 2})
    void aRankThatDoesNotExistIsRefused(Rig rig) {
        refuses(rig, IllegalArgumentException.class, (window, _) -> {
            var calls = new ArrayList<ThrowingCallable>();
            for (int rank : new int[] {-1, rig.ranks(), Integer.MAX_VALUE}) {
                calls.addAll(Operations.all(window, rank, 0));
                calls.add(() -> window.length(rank));
                calls.add(() -> window.mapped(rank));
            }
            return calls;
        });
    }

    @Case(ranks = {1, 2})
    void aBadOperationSizeOrBufferIsRefused(Rig rig) {
        Datatype pair = Datatype.contiguous(2, Datatype.of(JAVA_LONG));
        MemorySegment three = longs(1, 1, 1);
        Datatype twice = Datatype.indexed(new long[] {1, 1}, new long[] {1, 1}, Datatype.of(JAVA_LONG));
        refuses(
                rig,
                IllegalArgumentException.class,
                (window, target) -> List.of(
                        () -> window.accumulateDouble(target, 0, 1, Op.XOR),
                        () -> window.getAndAccumulateFloat(target, 0, 1, Op.AND),
                        () -> window.accumulate(target, 0, new double[] {1}, Op.OR),
                        () -> window.accumulate(target, 0, noise(12, 1), Op.SUM),
                        () -> window.getAndAccumulate(target, 0, longs(1, 1), zeros(1), Op.SUM),
                        () -> window.getAndAccumulate(target, 0, three.asSlice(0, 16), three.asSlice(8), Op.SUM),
                        () -> window.put(target, 0, pair, longs(1)),
                        () -> window.put(target, 0, pair, longs(1, 1, 1)),
                        () -> window.put(target, 0, pair, longs(1, 1), Datatype.of(JAVA_LONG)),
                        () -> window.get(target, 0, pair, zeros(3)),
                        () -> window.put(target, 0, twice, longs(1, 1)),
                        () -> window.accumulate(target, 0, twice, longs(1, 1), Op.SUM),
                        () -> window.get(target, 0, zeros(1).asReadOnly()),
                        () -> window.getAsync(target, 0, zeros(1).asReadOnly()),
                        () -> window.getAndAccumulate(target, 0, longs(1), zeros(1).asReadOnly(), Op.SUM)));
    }

    @Case(ranks = {1, 2})
    void aBufferWhoseArenaIsClosedIsRefused(Rig rig) {
        refuses(rig, IllegalStateException.class, (window, target) -> {
            MemorySegment closed;
            try (Arena arena = Arena.ofShared()) {
                closed = arena.allocateFrom(JAVA_LONG, 1);
            }
            return List.of(
                    () -> window.put(target, 0, closed),
                    () -> window.get(target, 0, closed),
                    () -> window.putAsync(target, 0, closed),
                    () -> window.getAsync(target, 0, closed),
                    () -> window.accumulate(target, 0, closed, Op.SUM),
                    () -> window.getAndAccumulate(target, 0, longs(1), closed, Op.SUM));
        });
    }

    private interface Calls {
        List<ThrowingCallable> on(Window window, int target);
    }

    private static void refuses(Rig rig, Class<? extends Throwable> expected, Calls calls) {
        rig.run(4, (world, window) -> {
            window.fence();
            Operations.assertAllThrow(expected, calls.on(window, next(world)));
            window.accumulateLong(next(world), 3, 7, Op.SUM);
            // Once an epoch has admitted an operation, later ones may take a shorter path.
            Operations.assertAllThrow(expected, calls.on(window, next(world)));

            window.fence();
            assertLongs(window.local(), 0, 0, 0, 7);
        });
    }

    @Case(ranks = {1, 2})
    void aMisalignedAtomicIsRefused(Rig rig) {
        rig.run(JAVA_BYTE, 16, (world, window) -> {
            int target = next(world);
            window.fence();
            Operations.assertAllThrow(
                    IllegalArgumentException.class,
                    List.of(
                            () -> window.accumulateLong(target, 3, 1, Op.SUM),
                            () -> window.getAndAccumulateLong(target, 3, 1, Op.SUM),
                            () -> window.compareAndExchangeLong(target, 3, 0, 1),
                            () -> window.accumulateInt(target, 2, 1, Op.SUM),
                            () -> window.accumulate(target, 3, new long[] {1}, Op.SUM),
                            () -> window.putSignal(target, 0, noise(1, 1), 3, 1, Op.SUM),
                            () -> window.awaitLong(3, _ -> true)));
            window.fence();
            assertSame(window.local(), zeros(2));
        });
    }

    @Case
    void aBadRankLeavesNoEpochHalfOpen(Rig rig) {
        rig.run(1, (world, window) -> {
            int other = next(world);
            Operations.assertAllThrow(
                    IllegalArgumentException.class,
                    List.of(
                            () -> window.lock(2, SHARED),
                            () -> window.lock(-1, EXCLUSIVE),
                            () -> window.post(other, 2),
                            () -> window.post(other, other),
                            () -> window.start(other, -1),
                            () -> window.start(other, other)));
            window.post(other);
            window.start(other);
            window.putLong(other, 0, 1);
            window.complete();
            window.await();
            assertLongs(window.local(), 1);
        });
    }

    @Case(ranks = 4)
    void aRangeErrorSaysWhoWhatAndTheLimit(Rig rig) {
        rig.run(1_024, (world, window) -> {
            window.fence();
            if (world.rank() == 2) {
                assertThatIndexOutOfBoundsException()
                        .isThrownBy(() -> window.put(3, 1_020, zeros(10)))
                        .withMessage("rank 2: put to rank 3 covers elements [1020, 1030), but its window has 1024");
            }
            window.fence();
        });
    }

    @Case(ranks = 3)
    void lengthsMayDifferOrBeZero(Rig rig) {
        rig.run(world -> {
            for (long[] lengths : new long[][] {{8, 0, 16}, {0, 0, 0}}) {
                try (Window window = rig.window(world, JAVA_LONG, lengths[world.rank()])) {
                    assertThat(window.local().byteSize()).isEqualTo(8 * lengths[world.rank()]);
                    window.fence();
                    for (int target : everyRank(world)) {
                        long length = lengths[target];
                        assertThat(window.length(target)).isEqualTo(length);
                        window.put(target, 0, NOTHING);
                        window.get(target, length, NOTHING);
                        window.accumulate(target, 0, filled((int) length, 1), Op.SUM);
                        assertThatIndexOutOfBoundsException().isThrownBy(() -> window.putLong(target, length, 1));
                    }
                    window.fence();
                    assertSame(window.local(), filled((int) lengths[world.rank()], 3));
                }
            }
        });
    }

    @Case(
            ranks = {1, 3},
            windows = false)
    void makingAWindowFailsOnAllRanksOrNone(Rig rig) {
        rig.run(world -> {
            boolean wrong = world.rank() == world.size() - 1;
            try (Arena confined = Arena.ofConfined()) {
                List<ThrowingCallable> calls = List.of(
                        () -> world.allocate(JAVA_LONG, wrong ? -1 : 1),
                        () -> world.allocate(JAVA_LONG, wrong ? 1L << 61 : 1),
                        () -> world.allocate(JAVA_LONG, wrong ? 1L << 50 : 1),
                        () -> world.allocate(wrong ? JAVA_BOOLEAN : JAVA_BYTE, 1),
                        () -> world.allocate(wrong ? JAVA_LONG.withOrder(foreignOrder()) : JAVA_LONG, 1),
                        () -> world.expose(JAVA_LONG, wrong ? confined.allocate(JAVA_LONG) : zeros(1)),
                        () -> world.expose(JAVA_LONG, wrong ? zeros(1).asReadOnly() : zeros(1)),
                        () -> world.expose(JAVA_LONG, wrong ? noise(12, 1) : zeros(1)));
                for (ThrowingCallable call : calls) {
                    assertThat(catchThrowable(call))
                            .as("call %d", calls.indexOf(call))
                            .isInstanceOfAny(IllegalArgumentException.class, RmaException.class);
                }
            }
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                window.fence();
                window.putLong(next(world), 0, 1);
                window.fence();
                assertLongs(window.local(), 1);
            }
        });
    }

    private static ByteOrder foreignOrder() {
        return ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
    }

    @Case
    void elementsAreComparedByTheirCarrier(Rig rig) {
        rig.run(world -> {
            boolean first = world.rank() == 0;
            assertThatThrownBy(() -> rig.window(world, first ? JAVA_LONG : JAVA_DOUBLE, 1))
                    .isInstanceOfAny(IllegalArgumentException.class, RmaException.class);
            try (Window window = rig.window(world, first ? JAVA_LONG.withName("count") : JAVA_LONG_UNALIGNED, 2)) {
                assertThat(window.length(next(world))).isEqualTo(2);
            }
        });
    }
}
