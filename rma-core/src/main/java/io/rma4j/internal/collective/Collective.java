package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.Reducer;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The arguments of one collective call, and their checks. The source is what it reads, the result what it writes. */
final class Collective implements Steps.Allocator {
    private static final Parts UNCUT = Parts.equal(0, 0);

    final CollectiveKind kind;
    int root = Observer.EVERYONE;
    MemorySegment source;
    MemorySegment result;
    Op op = Op.OR;

    @Nullable
    Reducer reducer;

    @Nullable
    ArrayParts arrays;

    /** Whether the caller gave the sizes of the parts, so that its buffers may be larger than they need be. */
    boolean isCut;

    // What the checks find.
    Element element = Element.BYTE;
    long elementBytes = 1;
    Parts sent = UNCUT;
    Parts received = UNCUT;
    long signature;
    long size;
    boolean accepted;

    /** The call that the user made, if this is only a part of it. */
    private @Nullable CollectiveKind whole;

    private @Nullable MemoryLayout layout;
    private boolean byReducer;
    private long @Nullable [] sourceSizes;
    private long @Nullable [] resultSizes;
    private int rank;
    private int ranks;

    Collective(CollectiveKind kind, MemorySegment source, MemorySegment result) {
        this.kind = kind;
        this.source = source;
        this.result = result;
        this.signature = kind.signature();
    }

    Collective rootedAt(int root) {
        this.root = root;
        return this;
    }

    Collective reducing(ValueLayout layout, Op op) {
        this.layout = layout;
        this.op = op;
        return this;
    }

    Collective reducing(MemoryLayout layout, Reducer reducer) {
        this.layout = layout;
        this.reducer = reducer;
        byReducer = true;
        return this;
    }

    /** Marks a collective of arrays, which matches only one with the same element. */
    Collective ofArrays(Element element) {
        signature |= CollectiveKind.holding(element);
        return this;
    }

    /** Gives the sizes of the parts of the source and of the result. Null stands for equal parts. */
    Collective cutBy(long @Nullable [] sourceSizes, long @Nullable [] resultSizes) {
        this.sourceSizes = sourceSizes;
        this.resultSizes = resultSizes;
        isCut = true;
        return this;
    }

    Collective partOf(CollectiveKind whole) {
        this.whole = whole;
        return this;
    }

    boolean isWhole() {
        return whole == null;
    }

    /** Marks a call whose checks have thrown. It keeps its place among the collectives, but has no steps. */
    void refuse() {
        signature = (whole != null ? whole : kind).signature() | (signature & CollectiveKind.ASYNC);
        size = 0;
    }

    /** Throws unless the arguments are right. A buffer that this rank's call ignores is replaced by an empty one. */
    void check(Context context) {
        rank = context.rank();
        ranks = context.size();
        if (kind.hasRoot()) {
            context.checkRank(root, "root");
            signature |= CollectiveKind.rooted(root);
        }
        boolean reads = rank == root || (kind != CollectiveKind.BROADCAST && kind != CollectiveKind.SCATTER);
        boolean writes = kind == CollectiveKind.BROADCAST
                ? rank != root
                : rank == root || (kind != CollectiveKind.REDUCE && kind != CollectiveKind.GATHER);
        source = reads ? source : Steps.NOTHING;
        result = writes ? result : Steps.NOTHING;
        boolean borrowed = (signature & CollectiveKind.ASYNC) != 0;
        Buffer.check(rank, source, null, false, borrowed);
        Buffer.check(rank, result, null, true, borrowed);
        String problem = arrays == null ? null : arrays.problem();
        if (problem != null) {
            throw refusal(problem);
        }
        switch (kind) {
            case BROADCAST -> size = source.byteSize() + result.byteSize();
            case REDUCE, ALL_REDUCE, SCAN, EXCLUSIVE_SCAN -> checkReduction(writes);
            case ALL_REDUCE_LOCATED -> {
                if (op != Op.MIN && op != Op.MAX) {
                    throw refusal("allReduceLocated takes MIN or MAX, not " + op);
                }
                signature |= CollectiveKind.reducing(Element.DOUBLE, op);
            }
            case REDUCE_SCATTER -> checkReduceScatter();
            case GATHER -> {
                if (rank == root) {
                    checkGathering();
                }
            }
            case SCATTER -> {
                if (rank == root) {
                    checkScattering("scattered buffer");
                }
            }
            case ALL_GATHER -> {
                checkGathering();
                size = resultSizes == null ? source.byteSize() : Parts.hash(resultSizes);
            }
            case ALL_TO_ALL -> {
                sent = cut(sourceSizes, source.byteSize() / ranks);
                received = cut(resultSizes, source.byteSize() / ranks);
                source = fit(source, "source", sent.total(), sourceSizes != null);
                result = fit(result, "result", received.total(), resultSizes != null);
                if (sent.size(rank) != received.size(rank)) {
                    throw wrongSize("part for itself", sent.size(rank), received.size(rank));
                }
            }
            default -> {}
        }
        if (layout != null && !byReducer) {
            context.engine().kernels().checkArray(rank, kind.label, source, element, op);
        }
        if (whole != null) {
            signature = whole.signature();
            size = 0;
        }
        accepted = true;
    }

    static boolean isReducing(Element element, @Nullable Op op) {
        return op != null && op != Op.REPLACE && op != Op.NO_OP && Scalars.supports(element, op);
    }

    /** Returns this rank's buffer in a scatter whose sizes only the root knows. */
    @Override
    public MemorySegment bufferFor(int root, long size) {
        return result;
    }

    private void checkReduction(boolean writes) {
        checkElement();
        size = source.byteSize();
        checkWhole(size);
        if (writes) {
            result = fit(result, "result", size, false);
            if (source.address() != result.address()
                    && source.asOverlappingSlice(result).isPresent()) {
                throw refusal("the source and the result overlap, but are not the same bytes");
            }
        }
    }

    private void checkElement() {
        elementBytes = Objects.requireNonNull(layout, "element").byteSize();
        if (byReducer) {
            Objects.requireNonNull(reducer, "reducer");
            if (elementBytes == 0 || elementBytes > CollectiveKind.MAX_ELEMENT) {
                throw refusal("an element must have from 1 to " + CollectiveKind.MAX_ELEMENT
                        + " bytes, but this one has " + elementBytes);
            }
            signature |= CollectiveKind.reducing(elementBytes);
            return;
        }
        element = Element.of((ValueLayout) layout);
        if (!isReducing(element, op)) {
            throw refusal(op + " cannot reduce " + element + "s");
        }
        signature |= CollectiveKind.reducing(element, op);
    }

    private void checkReduceScatter() {
        checkElement();
        checkScattering("source");
        for (int part = 0; part < ranks; part++) {
            checkWhole(sent.size(part));
        }
        size = sourceSizes == null ? source.byteSize() : Parts.hash(sourceSizes);
    }

    /** Checks a source that is this rank's part of the result. */
    private void checkGathering() {
        received = cut(resultSizes, source.byteSize());
        result = fit(result, "gathered buffer", received.total(), resultSizes != null);
        source = fit(source, "own part", received.size(rank), resultSizes != null);
    }

    /** Checks a result that is this rank's part of the source. */
    private void checkScattering(String name) {
        sent = cut(sourceSizes, result.byteSize());
        source = fit(source, name, sent.total(), sourceSizes != null);
        result = fit(result, "own part", sent.size(rank), sourceSizes != null);
    }

    private Parts cut(long @Nullable [] sizes, long each) {
        return sizes == null ? Parts.equal(ranks, each) : Parts.of(rank, ranks, sizes);
    }

    /** Returns the bytes of a buffer that the call uses. */
    private MemorySegment fit(MemorySegment buffer, String name, long needed, boolean mayBeLarger) {
        if (buffer.byteSize() == needed) {
            return buffer;
        }
        if (buffer.byteSize() < needed || !mayBeLarger) {
            throw wrongSize(name, buffer.byteSize(), needed);
        }
        return buffer.asSlice(0, needed);
    }

    private void checkWhole(long bytes) {
        if (bytes % elementBytes != 0) {
            String elements = byReducer ? elementBytes + "-byte elements" : element + "s";
            throw refusal(bytes + " bytes are not a whole number of " + elements);
        }
    }

    private IllegalArgumentException wrongSize(String name, long actual, long needed) {
        return refusal("the " + name + " has " + actual + " bytes, but needs " + needed);
    }

    private IllegalArgumentException refusal(String problem) {
        return new IllegalArgumentException("rank " + rank + ": " + problem);
    }
}
