package io.rma4j.internal.collective;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.topology.Group;
import io.rma4j.internal.type.Element;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An allToAll or allGather of Java arrays, whose lengths only their senders know. Each part goes straight to its
 * receiver, which makes an array for it when the first piece shows its size, so no exchange of sizes comes first.
 */
final class ArrayParts implements Steps.Allocator {
    /** With more ranks, an allGather first gathers the sizes, and so takes log P messages instead of P. */
    private static final int MOST_DIRECT_RANKS = 8;

    private final Context context;
    private final Element element;
    private final @Nullable Object @Nullable [] parts;
    private final Object[] results;

    private ArrayParts(Context context, Element element, @Nullable Object @Nullable [] parts, Object[] results) {
        this.context = context;
        this.element = element;
        this.parts = parts;
        this.results = results;
    }

    /** Fills and returns {@code results}, which has a place for each rank. */
    static <A> A[] allToAll(CollectiveCalls calls, Element element, A[] parts, A[] results) {
        exchange(calls, CollectiveKind.ALL_TO_ALL, element, parts, results);
        return results;
    }

    /** Fills and returns {@code results}, which has a place for each rank. */
    static <A> A[] allGather(CollectiveCalls calls, Element element, A mine, A[] results) {
        if (results.length <= MOST_DIRECT_RANKS || mine == null) {
            Object[] parts = new Object[results.length];
            Arrays.fill(parts, mine);
            exchange(calls, CollectiveKind.ALL_GATHER, element, parts, results);
            return results;
        }
        Engine engine = calls.context().engine();
        try {
            new ArrayParts(calls.context(), element, null, results).gatherSizesFirst(calls, element.segmentOf(mine));
            return results;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        }
    }

    private static void exchange(
            CollectiveCalls calls, CollectiveKind kind, Element element, Object[] parts, Object[] results) {
        Collective call = new Collective(kind, Steps.NOTHING, Steps.NOTHING).ofArrays(element);
        call.arrays = new ArrayParts(calls.context(), element, parts, results);
        calls.run(call);
    }

    private void gatherSizesFirst(CollectiveCalls calls, MemorySegment mine) {
        long[] sizes = new long[results.length];
        MemorySegment size = MemorySegment.ofArray(new long[] {mine.byteSize()});
        calls.run(new Collective(CollectiveKind.ALL_GATHER, size, MemorySegment.ofArray(sizes)).ofArrays(element));
        MemorySegment[] arrays = new MemorySegment[sizes.length];
        for (int rank = 0; rank < sizes.length; rank++) {
            arrays[rank] = makeResult(rank, sizes[rank]);
        }
        Parts cut = Parts.of(context.rank(), sizes.length, sizes);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment all = arena.allocate(cut.total());
            calls.run(new Collective(CollectiveKind.ALL_GATHER, mine, all).cutBy(null, sizes));
            for (int rank = 0; rank < sizes.length; rank++) {
                arrays[rank].copyFrom(cut.slice(all, rank));
            }
        }
    }

    /** Returns what is wrong with the caller's parts, if anything is. */
    @Nullable
    String problem() {
        if (parts == null || parts.length != results.length) {
            return "there are " + (parts == null ? "no" : parts.length) + " parts for " + results.length + " ranks";
        }
        int missing = Arrays.asList(parts).indexOf(null);
        return missing < 0 ? null : "the array for rank " + missing + " is null";
    }

    void plan(Steps steps, Group everyone) {
        MemorySegment[] sent = new MemorySegment[results.length];
        for (int rank = 0; parts != null && rank < sent.length; rank++) {
            Object part = parts[rank];
            sent[rank] = part == null ? Steps.NOTHING : element.segmentOf(part);
        }
        Movement.allToAll(steps, everyone, sent, null, this);
        MemorySegment own = sent[everyone.rank()];
        steps.copy(own, makeResult(everyone.rank(), own.byteSize()));
    }

    @Override
    public MemorySegment bufferFor(int rank, long size) {
        if (size % element.bytes() != 0 || size >> element.shift() > Integer.MAX_VALUE) {
            throw context.malformed(rank, "no array has " + size + " bytes");
        }
        return makeResult(rank, size);
    }

    private MemorySegment makeResult(int rank, long size) {
        results[rank] = Array.newInstance(element.layout().carrier(), Math.toIntExact(size >> element.shift()));
        return element.segmentOf(results[rank]);
    }
}
