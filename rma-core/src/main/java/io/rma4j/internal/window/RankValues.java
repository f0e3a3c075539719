package io.rma4j.internal.window;

import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/** A number for each rank, held only once if all ranks have the same. */
final class RankValues implements IntUnaryOperator, IntToLongFunction {
    private final long[] values;

    /** Takes the values of all ranks, or the one that they share. */
    RankValues(long... values) {
        this.values = values;
    }

    @Override
    public long applyAsLong(int rank) {
        return values[values.length == 1 ? 0 : rank];
    }

    @Override
    public int applyAsInt(int rank) {
        return (int) applyAsLong(rank);
    }
}
