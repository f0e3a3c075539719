package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The arguments of one collective call, and their checks. The source is what it reads, the result what it writes. */
final class Collective {
    private static final Parts UNCUT = Parts.equal(0, 0);

    final CollectiveKind kind;
    int root = Observer.EVERYONE;
    MemorySegment source;
    MemorySegment result;
    Op op = Op.OR;

    // What the checks find.
    Element element = Element.BYTE;
    Parts sent = UNCUT;
    Parts received = UNCUT;
    long signature;
    long size;
    boolean accepted;

    /** The call that the user made, if this is only a part of it. */
    private @Nullable CollectiveKind whole;

    private @Nullable ValueLayout layout;
    private long @Nullable [] sourceSizes;
    private long @Nullable [] resultSizes;
    private int rank;
    private int ranks;

    Collective(CollectiveKind kind, MemorySegment source, MemorySegment result) {
        this.kind = kind;
        this.source = source;
        this.result = result;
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

    /** Gives the sizes of the parts of the source and of the result. Null stands for equal parts. */
    Collective cutBy(long @Nullable [] sourceSizes, long @Nullable [] resultSizes) {
        this.sourceSizes = sourceSizes;
        this.resultSizes = resultSizes;
        return this;
    }

    Collective partOf(CollectiveKind whole) {
        this.whole = whole;
        return this;
    }

    /** Returns the call as the user knows it. */
    CollectiveKind named() {
        return whole != null ? whole : kind;
    }

    /** Throws unless the arguments are right. A buffer that this rank's call ignores is replaced by an empty one. */
    void check(Context context) {
        rank = context.rank();
        ranks = context.size();
        signature = kind.signature();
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
        Buffer.check(rank, source, false);
        Buffer.check(rank, result, true);
        switch (kind) {
            case BROADCAST -> size = source.byteSize() + result.byteSize();
            case REDUCE, ALL_REDUCE, SCAN, EXCLUSIVE_SCAN -> checkReduction(writes);
            case REDUCE_SCATTER -> checkReduceScatter();
            case GATHER -> received = writes ? cut(result, "gathered buffer", resultSizes, source) : UNCUT;
            case SCATTER -> sent = reads ? cut(source, "scattered buffer", sourceSizes, result) : UNCUT;
            case ALL_GATHER -> {
                received = cut(result, "gathered buffer", resultSizes, source);
                size = resultSizes == null ? source.byteSize() : Parts.hash(resultSizes);
            }
            case ALL_TO_ALL -> {
                sent = cut(source, "source", sourceSizes, source.byteSize() / ranks);
                received = cut(result, "result", resultSizes, source.byteSize() / ranks);
                checkSize("part for itself", sent.size(rank), received.size(rank));
            }
            default -> {}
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

    private void checkReduction(boolean writes) {
        element = Element.of(Objects.requireNonNull(layout, "element"));
        if (!isReducing(element, op)) {
            throw refusal(op + " cannot reduce " + element + "s");
        }
        signature |= CollectiveKind.reducing(element, op);
        size = source.byteSize();
        checkWhole(size);
        if (writes) {
            checkSize("result", result.byteSize(), size);
            if (source.address() != result.address()
                    && source.asOverlappingSlice(result).isPresent()) {
                throw refusal("the source and the result overlap, but are not the same bytes");
            }
        }
    }

    private void checkReduceScatter() {
        checkReduction(false);
        sent = cut(source, "source", sourceSizes, result);
        for (int part = 0; part < ranks; part++) {
            checkWhole(sent.size(part));
        }
        size = sourceSizes == null ? size : Parts.hash(sourceSizes);
    }

    /** Cuts {@code all} into parts, of which {@code mine} is this rank's. */
    private Parts cut(MemorySegment all, String name, long @Nullable [] sizes, MemorySegment mine) {
        Parts parts = cut(all, name, sizes, mine.byteSize());
        checkSize("own part", mine.byteSize(), parts.size(rank));
        return parts;
    }

    private Parts cut(MemorySegment all, String name, long @Nullable [] sizes, long each) {
        Parts parts = sizes == null ? Parts.equal(ranks, each) : Parts.of(rank, ranks, sizes);
        checkSize(name, all.byteSize(), parts.total());
        return parts;
    }

    private void checkWhole(long bytes) {
        if (bytes % element.bytes() != 0) {
            throw refusal(bytes + " bytes are not a whole number of " + element + "s");
        }
    }

    private void checkSize(String name, long actual, long needed) {
        if (actual != needed) {
            throw refusal("the " + name + " has " + actual + " bytes, but needs " + needed);
        }
    }

    private IllegalArgumentException refusal(String problem) {
        return new IllegalArgumentException("rank " + rank + ": " + problem);
    }
}
