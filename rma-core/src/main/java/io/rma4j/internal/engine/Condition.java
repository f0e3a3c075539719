package io.rma4j.internal.engine;

import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;

/**
 * Something to wait for. It takes an argument, so that one object serves every wait of its kind without allocation. All
 * three parts are called under the progress lock.
 *
 * @param holds whether the wait is over; it throws if it never will be
 * @param description what is awaited and from whom, to follow "waits for"
 * @param whenLate called once the wait has lasted a while, and perhaps again later, to ask the other side why
 */
public record Condition(LongPredicate holds, LongFunction<String> description, LongConsumer whenLate) {
    public Condition(LongPredicate holds, LongFunction<String> description) {
        this(holds, description, _ -> {});
    }

    /** A method of its own, so that a compiler hint can keep each kind of test out of the waiting loop. */
    boolean isMet(long argument) {
        return holds.test(argument);
    }
}
