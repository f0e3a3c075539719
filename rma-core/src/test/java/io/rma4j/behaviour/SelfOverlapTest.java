package io.rma4j.behaviour;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.DynamicWindow;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.LongStream;

/** An operation whose buffer overlaps its own target reads its source before it changes anything. */
class SelfOverlapTest {
    @Case(ranks = 1)
    void aRankShiftsItsOwnWindow(Rig rig) {
        for (int length : new int[] {7, STREAMED}) {
            rig.run(length, (_, window) -> shift(window, 0, window.local()));
        }
    }

    @Case(ranks = 1, windows = false)
    void aRankShiftsAnArrayThatItExposedOrAttached(Rig rig) {
        rig.run(world -> {
            MemorySegment memory = zeros(STREAMED);
            try (Window window = world.expose(JAVA_LONG, memory)) {
                shift(window, 0, memory);
            }
            try (DynamicWindow window = world.dynamicWindow(JAVA_LONG)) {
                shift(window, window.attach(memory), memory);
            }
        });
    }

    private static void shift(Window window, long first, MemorySegment memory) {
        int count = (int) (memory.byteSize() / Long.BYTES) - 1;
        MemorySegment lower = slice(memory, 0, count);
        MemorySegment upper = slice(memory, 1, count);
        MemorySegment sums =
                longs(LongStream.rangeClosed(0, count).map(i -> 2 * i + 1).toArray());
        MemorySegment moved =
                longs(LongStream.rangeClosed(0, count).map(i -> Math.max(1, i)).toArray());
        long[] higher = LongStream.rangeClosed(first + 1, first + count).toArray();
        long[] lowerIndices = LongStream.range(first, first + count).toArray();
        Datatype evens = Datatype.vector(count / 2, 1, 2, Datatype.of(JAVA_LONG));
        MemorySegment evensMoved = longs(LongStream.rangeClosed(0, count)
                .map(i -> i > 0 && i % 2 == 0 ? i - 1 : i + 1)
                .toArray());
        record Shift(MemorySegment expected, Runnable operation) {}
        List<Shift> shifts = List.of(
                new Shift(sums, () -> window.accumulate(0, first + 1, lower, Op.SUM)),
                new Shift(
                        sums,
                        () -> window.accumulateAsync(0, first + 1, lower, Op.SUM)
                                .await()),
                new Shift(sums, () -> window.getAndAccumulate(0, first + 1, lower, zeros(count), Op.SUM)),
                new Shift(sums, () -> window.accumulate(0, higher, lower, Op.SUM)),
                new Shift(moved, () -> window.accumulate(0, first + 1, lower, Op.REPLACE)),
                new Shift(moved, () -> window.put(0, first + 1, lower)),
                new Shift(moved, () -> window.putSignal(0, first + 1, lower, first, 0, Op.SUM)),
                new Shift(moved, () -> window.put(0, higher, lower)),
                new Shift(moved, () -> window.get(0, first, upper)),
                new Shift(moved, () -> window.getAndAccumulate(0, first, NOTHING, upper, Op.NO_OP)),
                new Shift(moved, () -> window.getAsync(0, lowerIndices, upper).await()),
                new Shift(evensMoved, () -> window.put(0, first + 2, evens, memory, evens)),
                new Shift(evensMoved, () -> window.get(0, first, evens, memory.asSlice(2 * Long.BYTES), evens)));
        for (Shift shift : shifts) {
            memory.copyFrom(counting(count + 1, 1));
            window.lock(0, EXCLUSIVE);
            shift.operation().run();
            window.unlock(0);
            assertSame("shift " + shifts.indexOf(shift), memory, shift.expected());
        }
    }
}
