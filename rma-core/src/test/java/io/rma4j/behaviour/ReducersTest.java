package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.Located;
import io.rma4j.Op;
import io.rma4j.Reducer;
import io.rma4j.RmaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;

/** Reductions of the user's own. */
class ReducersTest {
    /** A range of ranks and the element's index. Its size is no power of two. */
    private static final MemoryLayout RANGE = MemoryLayout.sequenceLayout(3, JAVA_INT);

    /** Joins ranges that touch, and refuses any others, so it notices every wrong order and every split element. */
    private static void join(MemorySegment left, MemorySegment right) {
        for (long at = 0; at < right.byteSize(); at += RANGE.byteSize()) {
            if (left.get(JAVA_INT, at + 4) != right.get(JAVA_INT, at)
                    || left.get(JAVA_INT, at + 8) != right.get(JAVA_INT, at + 8)) {
                throw new IllegalStateException("the ranges at byte " + at + " do not belong together");
            }
            right.set(JAVA_INT, at, left.get(JAVA_INT, at));
        }
    }

    private static MemorySegment ranges(int count, int first, int end) {
        int[] values = new int[3 * count];
        for (int i = 0; i < count; i++) {
            values[3 * i] = first;
            values[3 * i + 1] = end;
            values[3 * i + 2] = i;
        }
        return MemorySegment.ofArray(values);
    }

    @Case(
            ranks = {1, 2, 3, 7},
            windows = false)
    void aReducerGetsTheLowerRanksOnItsLeftAndRunsOnTheCallingThread(Rig rig) {
        rig.run(world -> {
            // In this order the ranks of one host are no neighbours.
            try (Communicator group = world.split(0, world.rank() % 2);
                    Arena confined = Arena.ofConfined()) {
                Thread caller = Thread.currentThread();
                Reducer join = (left, right) -> {
                    assertThat(Thread.currentThread()).isSameAs(caller);
                    join(left, right);
                };
                int me = group.rank();
                for (int count : new int[] {0, 1, 171, rig.repeats(9_001)}) {
                    MemorySegment source = ranges(count, me, me + 1).asReadOnly();
                    MemorySegment unaligned =
                            confined.allocate(source.byteSize() + 1, 8).asSlice(1);
                    group.allReduce(RANGE, source, unaligned, join);
                    assertSame("allReduce", unaligned, ranges(count, 0, group.size()));

                    group.scan(RANGE, unaligned.copyFrom(source), unaligned, join);
                    assertSame("scan", unaligned, ranges(count, 0, me + 1));

                    for (int root : new int[] {0, group.size() / 2, group.size() - 1}) {
                        group.reduce(root, RANGE, source, me == root ? unaligned.fill((byte) 0) : NOTHING, join);
                        if (me == root) {
                            assertSame("reduce", unaligned, ranges(count, 0, group.size()));
                        }
                    }
                }
            }
        });
    }

    @Case(
            ranks = {2, 5},
            windows = false)
    void aReducerThatThrowsOnOneRankIsAnErrorOnEveryRank(Rig rig) {
        List<BiConsumer<Communicator, Reducer>> calls = List.of(
                (group, reducer) -> group.allReduce(JAVA_LONG, longs(1), zeros(1), reducer),
                (group, reducer) -> group.scan(JAVA_LONG, longs(1), zeros(1), reducer),
                (group, reducer) -> group.reduce(1, JAVA_LONG, longs(1), zeros(1), reducer));
        rig.run(world -> {
            for (int i = 0; i < calls.size(); i++) {
                var call = calls.get(i);
                int thrower = i < 2 ? world.size() - 1 : 0;
                try (Communicator group = world.split(0, 0)) {
                    var cause = new ArithmeticException("no such sum");
                    Reducer reducer = (_, _) -> {
                        if (group.rank() == thrower) {
                            throw cause;
                        }
                    };
                    var error = assertThatThrownBy(() -> call.accept(group, reducer))
                            .isInstanceOf(RmaException.class)
                            .hasMessageContaining("ArithmeticException: no such sum");
                    if (group.rank() == thrower) {
                        error.cause().isSameAs(cause);
                    }
                }
            }
        });
    }

    @Case(windows = false)
    void ranksThatDisagreeOnTheElementGetAnError(Rig rig) {
        rig.run(world -> {
            try (Communicator group = world.split(0, 0)) {
                MemoryLayout element = group.rank() == 0 ? RANGE : JAVA_LONG;
                assertThatThrownBy(() -> group.allReduce(element, zeros(3), zeros(3), ReducersTest::join))
                        .isInstanceOf(RmaException.class)
                        .hasMessageContainingAll("12-byte elements", "8-byte elements");
            }
        });
    }

    @Case(windows = false)
    void badArgumentsAreRefusedAndLeaveTheCommunicatorUsable(Rig rig) {
        rig.run(world -> {
            Reducer join = ReducersTest::join;
            Operations.assertAllThrow(
                    IllegalArgumentException.class,
                    List.of(
                            () -> world.allReduce(RANGE, zeros(2), zeros(2), join),
                            () -> world.allReduce(MemoryLayout.structLayout(), zeros(3), zeros(3), join),
                            () -> world.scan(RANGE, zeros(3), zeros(6), join),
                            () -> world.reduce(2, RANGE, zeros(3), zeros(3), join),
                            () -> world.allReduceLocated(1, 1, Op.SUM)));
            assertThat(world.allReduceLong(1, Op.SUM)).isEqualTo(2);
        });
    }

    @Case(
            ranks = {3, 6},
            windows = false)
    void theLocationOfAnExtremeIsTheLowestOfThoseThatTie(Rig rig) {
        rig.run(world -> {
            int me = world.rank();
            int last = world.size() - 1;
            assertThat(world.allReduceLocated(-me, 1L << 40 | me, Op.MIN))
                    .isEqualTo(new Located(-last, 1L << 40 | last));
            assertThat(world.allReduceLocated(me == 1 ? 2.5 : -1, me, Op.MAX)).isEqualTo(new Located(2.5, 1));
            assertThat(world.allReduceLocated(me == last ? 0 : 7, -me, Op.MAX)).isEqualTo(new Located(7, 1 - last));
            assertThat(world.allReduceLocated(me == 0 ? 1 : Double.NaN, me, Op.MIN))
                    .isEqualTo(new Located(Double.NaN, 1));
            assertThat(world.allReduceLocated(me == 1 ? -0.0 : 0.0, me, Op.MIN)).isEqualTo(new Located(-0.0, 1));
        });
    }
}
