package io.rma4j.bench.explore;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One operation on a region of a window. Making it applies it to the model. */
final class RemoteAccess {
    /** Who may use a region in one epoch, and how. Each keeps the program free of races. */
    enum Sharing {
        /** One origin does anything, and relies on the order of its own operations. */
        ONE_ORIGIN,
        READERS,
        /** All origins accumulate with one operation that commutes. What they fetch is not predictable. */
        ACCUMULATORS
    }

    private enum Kind {
        PUT,
        GET,
        ACCUMULATE,
        GET_AND_ACCUMULATE,
        COMPARE_AND_EXCHANGE
    }

    private enum Shape {
        SCALARS,
        CONTIGUOUS,
        STRIDED,
        SCATTERED
    }

    private static final int MOST_SCALARS = 12;

    final int target;
    private final Sharing sharing;
    private final Kind kind;
    private final Shape shape;
    private final Op op;
    private final boolean async;
    private final boolean nativeBuffers;
    private final int stride;
    private final long[] indices;
    private final long[] values;
    private final long[] compared;
    private final long[] old;

    RemoteAccess(WindowModel model, int target, int region, Sharing sharing, Op shared, RandomChoices choices) {
        this.target = target;
        this.sharing = sharing;
        kind = switch (sharing) {
            case ONE_ORIGIN -> choices.among(Kind.class);
            case READERS -> Kind.GET;
            case ACCUMULATORS -> choices.oneIn(3) ? Kind.GET_AND_ACCUMULATE : Kind.ACCUMULATE;
        };
        shape = kind == Kind.COMPARE_AND_EXCHANGE
                ? choices.among(List.of(Shape.SCALARS, Shape.SCATTERED))
                : choices.among(Shape.class);
        op = switch (kind) {
            case GET -> Op.NO_OP;
            case PUT, COMPARE_AND_EXCHANGE -> Op.REPLACE;
            default -> sharing == Sharing.ONE_ORIGIN && choices.oneIn(4) ? Op.REPLACE : shared;
        };
        async = choices.oneIn(2);
        nativeBuffers = choices.oneIn(4);
        stride = shape == Shape.STRIDED ? choices.between(2, 3) : 1;

        int length = model.regionLength;
        int first = choices.oneIn(2) ? 0 : choices.below(length);
        int room = Math.ceilDiv(length - first, stride);
        indices = new long[choices.between(1, shape == Shape.SCALARS ? MOST_SCALARS : room)];
        boolean anywhere = shape == Shape.SCALARS || shape == Shape.SCATTERED;
        Arrays.setAll(indices, i -> (long) region * length + (anywhere ? choices.below(length) : first + i * stride));
        values = choices.longs(indices.length);
        compared = new long[indices.length];
        old = new long[indices.length];
        long[] cells = model.cells[target];
        for (int i = 0; i < indices.length; i++) {
            old[i] = cells[(int) indices[i]];
            compared[i] = kind == Kind.COMPARE_AND_EXCHANGE && choices.oneIn(2) ? ~old[i] : old[i];
            cells[(int) indices[i]] = compared[i] == old[i] ? Model.combine(op, old[i], values[i]) : old[i];
        }
    }

    void issue(RankState rank, RankState.OpenWindow open) {
        long start = open.starts().get(target);
        long[] at = new long[indices.length];
        Arrays.setAll(at, i -> start + indices[i]);
        MemorySegment source = buffer(values);
        MemorySegment result = buffer(new long[values.length]);
        Request request = switch (shape) {
            case SCALARS -> scalars(open.window(), at, result);
            case CONTIGUOUS -> contiguous(open.window(), at[0], source, result);
            case STRIDED -> strided(open.window(), at[0], source, result);
            case SCATTERED -> scattered(open.window(), at, source, result);
        };
        // Nothing orders a get before its origin's later writes.
        if (request != null && !(kind == Kind.GET && sharing == Sharing.ONE_ORIGIN)) {
            rank.whenDone(request, () -> check(source, result));
            return;
        }
        if (request != null) {
            request.await();
        }
        check(source, result);
    }

    private void check(MemorySegment source, MemorySegment result) {
        // The library is done with the source, so this must change nothing at the target.
        source.fill((byte) -1);
        if (kind != Kind.PUT && kind != Kind.ACCUMULATE && sharing != Sharing.ACCUMULATORS) {
            Model.expect(this, old, result.toArray(JAVA_LONG));
        }
    }

    private MemorySegment buffer(long[] content) {
        return nativeBuffers ? Arena.ofAuto().allocateFrom(JAVA_LONG, content) : MemorySegment.ofArray(content.clone());
    }

    private @Nullable Request scalars(Window window, long[] at, MemorySegment result) {
        for (int i = 0; i < at.length; i++) {
            long fetched = 0;
            switch (kind) {
                case PUT -> window.putLong(target, at[i], values[i]);
                case GET -> fetched = window.getLong(target, at[i]);
                case ACCUMULATE -> window.accumulateLong(target, at[i], values[i], op);
                case GET_AND_ACCUMULATE -> fetched = window.getAndAccumulateLong(target, at[i], values[i], op);
                case COMPARE_AND_EXCHANGE ->
                    fetched = window.compareAndExchangeLong(target, at[i], compared[i], values[i]);
            }
            result.setAtIndex(JAVA_LONG, i, fetched);
        }
        return null;
    }

    private @Nullable Request contiguous(Window window, long at, MemorySegment source, MemorySegment result) {
        if (async) {
            return switch (kind) {
                case PUT -> window.putAsync(target, at, source);
                case GET -> window.getAsync(target, at, result);
                case ACCUMULATE -> window.accumulateAsync(target, at, source, op);
                default -> window.getAndAccumulateAsync(target, at, source, result, op);
            };
        }
        switch (kind) {
            case PUT -> window.put(target, at, source);
            case GET -> window.get(target, at, result);
            case ACCUMULATE -> window.accumulate(target, at, source, op);
            default -> window.getAndAccumulate(target, at, source, result, op);
        }
        return null;
    }

    private @Nullable Request strided(Window window, long at, MemorySegment source, MemorySegment result) {
        Datatype type = Datatype.vector(indices.length, 1, stride, Datatype.of(JAVA_LONG));
        if (async) {
            return switch (kind) {
                case PUT -> window.putAsync(target, at, type, source);
                case GET -> window.getAsync(target, at, type, result);
                case ACCUMULATE -> window.accumulateAsync(target, at, type, source, op);
                default -> window.getAndAccumulateAsync(target, at, type, source, result, op);
            };
        }
        switch (kind) {
            case PUT -> window.put(target, at, type, source);
            case GET -> window.get(target, at, type, result);
            case ACCUMULATE -> window.accumulate(target, at, type, source, op);
            default -> window.getAndAccumulate(target, at, type, source, result, op);
        }
        return null;
    }

    private @Nullable Request scattered(Window window, long[] at, MemorySegment source, MemorySegment result) {
        Request request = null;
        switch (kind) {
            case PUT -> window.put(target, at, source);
            case GET -> request = window.getAsync(target, at, result);
            case ACCUMULATE -> window.accumulate(target, at, source, op);
            case GET_AND_ACCUMULATE -> request = window.getAndAccumulateAsync(target, at, source, result, op);
            case COMPARE_AND_EXCHANGE ->
                request = window.compareAndExchangeAsync(target, at, buffer(compared), source, result);
        }
        // Indices are not borrowed.
        Arrays.fill(at, -1);
        return request;
    }

    @Override
    public String toString() {
        return kind + " " + op + " of " + indices.length + " " + shape + " from " + indices[0] + " at rank " + target
                + (async ? " (async)" : "");
    }
}
