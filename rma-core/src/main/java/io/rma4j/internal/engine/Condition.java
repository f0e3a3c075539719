package io.rma4j.internal.engine;

import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;

/**
 * Something to wait for. Its methods take an argument, so that one object serves every wait of its kind without
 * allocation. They are called under the progress lock, on the waiting thread.
 */
public interface Condition {
    /** Returns whether the wait is over, or throws if it never will be. */
    boolean isMet(long argument);

    /** Says what is awaited and from whom, to follow "waits for". Any thread may call it, with the lock. */
    String describe(long argument);

    /** Asks the other side why it is late. It is called once the wait has lasted a while, and perhaps again later. */
    default void whenLate(long argument) {}

    /** Makes a condition for a rare wait. Linking a lambda takes a millisecond, which every job's start would feel. */
    static Condition of(LongPredicate isMet, LongFunction<String> description, LongConsumer whenLate) {
        return new Condition() {
            @Override
            public boolean isMet(long argument) {
                return isMet.test(argument);
            }

            @Override
            public String describe(long argument) {
                return description.apply(argument);
            }

            @Override
            public void whenLate(long argument) {
                whenLate.accept(argument);
            }
        };
    }

    static Condition of(LongPredicate isMet, LongFunction<String> description) {
        return of(isMet, description, _ -> {});
    }
}
