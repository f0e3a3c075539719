package io.rma4j;

import java.lang.foreign.MemorySegment;

/**
 * A reduction of the user's own. It must be associative, and need not commute: {@code left} always comes from the lower
 * ranks. It runs on the thread that called the collective.
 *
 * {@snippet :
 * Reducer greatestCommonDivisor = (left, right) -> {
 *     for (long i = 0; i < right.byteSize() / Long.BYTES; i++) {
 *         right.setAtIndex(JAVA_LONG, i, gcd(left.getAtIndex(JAVA_LONG, i), right.getAtIndex(JAVA_LONG, i)));
 *     }
 * };
 * }
 */
@FunctionalInterface
public interface Reducer {
    /**
     * Replaces each element of {@code right} by the matching element of {@code left} combined with it. The two are equally
     * long runs of whole elements, from any part of the data. They are aligned, and valid only during the call.
     */
    void combine(MemorySegment left, MemorySegment right);
}
