package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** One call of each form of operation, for cases that expect them all to be refused alike. */
final class Operations {
    private Operations() {}

    /** Returns calls that each touch the one long at {@code index}. */
    static List<ThrowingCallable> all(Window window, int target, long index) {
        Datatype one = Datatype.of(JAVA_LONG);
        return List.of(
                () -> window.putLong(target, index, 1),
                () -> window.getLong(target, index),
                () -> window.accumulateLong(target, index, 1, Op.SUM),
                () -> window.getAndAccumulateLong(target, index, 1, Op.SUM),
                () -> window.compareAndExchangeLong(target, index, 0, 1),
                () -> window.putDouble(target, index, 1),
                () -> window.put(target, index, new long[] {1}),
                () -> window.put(target, index, longs(1)),
                () -> window.get(target, index, zeros(1)),
                () -> window.accumulate(target, index, longs(1), Op.SUM),
                () -> window.getAndAccumulate(target, index, longs(1), zeros(1), Op.SUM),
                () -> window.put(target, index, one, longs(1)),
                () -> window.get(target, index, one, zeros(1), one),
                () -> window.putAsync(target, index, longs(1)),
                () -> window.getAsync(target, index, zeros(1)),
                () -> window.accumulateAsync(target, index, longs(1), Op.SUM),
                () -> window.getAndAccumulateAsync(target, index, longs(1), zeros(1), Op.SUM),
                () -> window.putSignal(target, index, longs(1), 1, 1, Op.SUM),
                () -> window.putSignal(target, 1, longs(1), index, 1, Op.SUM));
    }

    static void assertAllThrow(Class<? extends Throwable> expected, List<ThrowingCallable> calls) {
        for (int i = 0; i < calls.size(); i++) {
            assertThat(catchThrowable(calls.get(i))).as("call %d", i).isInstanceOf(expected);
        }
    }
}
