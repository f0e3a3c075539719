package io.rma4j.internal.topology;

import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/** A number for each rank, held only once if all ranks have the same. */
public final class RankValues implements IntUnaryOperator, IntToLongFunction {
    private final long[] values;

    /** Takes the values of all ranks, or the one that they share. */
    public RankValues(long... values) {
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
