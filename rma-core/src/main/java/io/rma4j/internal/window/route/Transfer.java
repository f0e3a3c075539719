package io.rma4j.internal.window.route;

import io.rma4j.Op;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A bulk operation. An overload describes it here, the argument checks add its offset and size, and a route carries it
 * out. A thread uses one object for all its calls on a window, so a route that needs it after the call must copy it.
 */
public final class Transfer {
    /** The id of the only thread that may use this object. */
    public final long thread;

    /** Unused unless {@link #hasSource}. */
    public final Span source = new Span();

    /** Unused unless the operation fetches. */
    public final Span result = new Span();

    /** Unused unless the operation compares. */
    public final Span expected = new Span();

    /** For the route to point at the target's memory, if it can reach that. */
    public final Span place = new Span();

    public OperationKind kind = OperationKind.PUT;

    /** REPLACE for a put, and NO_OP for a get. */
    public Op op = Op.REPLACE;

    public int target;
    public long index;

    /** Whether the call returns a request, and so may return before it is done with its buffers. */
    public boolean async;

    /** The layout at the target, or null for a run of {@link #element}. */
    public @Nullable Shape targetType;

    /** For a scattered operation, the index of each element. They stand in for {@link #index}, and are not borrowed. */
    public long @Nullable [] indices;

    public Element element = Element.BYTE;
    public long sourceSize;
    public long expectedSize;

    /** The number of data bytes. */
    public long size;

    /** Where the data starts at the target, or where its type is laid out from, in bytes. The checks set it. */
    public long offset;

    private @Nullable ElementBatch batch;

    public Transfer(long thread) {
        this.thread = thread;
    }

    /** Begins the description of an operation on a run of the given element. */
    public Transfer describe(OperationKind kind, int target, long index, Element element, Op op) {
        this.kind = kind;
        this.target = target;
        this.index = index;
        this.element = element;
        this.op = Objects.requireNonNull(op, "op");
        targetType = null;
        indices = null;
        async = false;
        return this;
    }

    public Transfer through(Datatype type) {
        targetType = Shape.of(type);
        return this;
    }

    public Transfer at(long[] places) {
        indices = Objects.requireNonNull(places, "indices");
        return this;
    }

    public Transfer expecting(MemorySegment memory) {
        expectedSize = memory.byteSize();
        expected.reset(memory, 0, null);
        return this;
    }

    public Transfer from(MemorySegment memory) {
        return from(memory, (Shape) null);
    }

    public Transfer from(MemorySegment memory, Datatype type) {
        return from(memory, Shape.of(type));
    }

    /** Names the result. It follows {@link #from}, if there is a source. */
    public Transfer into(MemorySegment memory) {
        return into(memory, (Shape) null);
    }

    public Transfer into(MemorySegment memory, Datatype type) {
        return into(memory, Shape.of(type));
    }

    private Transfer from(MemorySegment memory, @Nullable Shape type) {
        if (hasSource()) {
            sourceSize = type == null ? memory.byteSize() : type.size();
            size = sourceSize;
            source.reset(memory, 0, type);
        }
        return this;
    }

    private Transfer into(MemorySegment memory, @Nullable Shape type) {
        size = type == null ? memory.byteSize() : type.size();
        result.reset(memory, 0, type);
        return this;
    }

    /** Names an array of {@link #element} as the only buffer. */
    public Transfer withArray(Object array, int length) {
        size = (long) length << element.shift();
        (kind.fetches() ? result : source).resetArray(array, element, 0);
        return this;
    }

    public boolean hasSource() {
        return kind.hasSource(op);
    }

    /** Returns whether it may change the target's memory. */
    public boolean writes() {
        return op != Op.NO_OP;
    }

    /** Returns room in which a route can apply a scattered operation. */
    public ElementBatch batch() {
        batch = batch != null ? batch : new ElementBatch();
        return batch;
    }

    /** Takes over the description of an operation that has passed its checks. */
    public void copy(Transfer other) {
        describe(other.kind, other.target, other.index, other.element, other.op);
        async = other.async;
        targetType = other.targetType;
        indices = other.indices;
        size = other.size;
        offset = other.offset;
        if (hasSource()) {
            source.reset(other.source);
        }
        if (kind.fetches()) {
            result.reset(other.result);
        }
        if (kind == OperationKind.COMPARE_AND_EXCHANGE) {
            expected.reset(other.expected);
        }
    }

    /** Lets go of the caller's buffers, so that they can be collected. */
    public void clear() {
        if (hasSource()) {
            source.clear();
        }
        if (kind.fetches()) {
            result.clear();
        }
        if (indices != null) {
            indices = null;
            expected.clear();
        }
    }
}
