package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.ShapeCodec;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Transfer;
import java.math.BigInteger;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Catches the mistakes in an operation's arguments, and turns its index into an offset. Immutable. */
final class ArgumentChecks {
    private static final int MAX_INDEX_BITS = 55;

    private final int rank;

    private final int shift;

    ArgumentChecks(int rank, Element element) {
        this.rank = rank;

        this.shift = element.shift();
    }

    long scalar(OperationKind kind, Route route, long index, Element type) {
        long offset = index << shift;
        int size = Scalars.bytes(type);
        if ((index >>> MAX_INDEX_BITS | (offset & (size - 1))) != 0 || offset > route.bytes - size) {
            throw (offset & (size - 1)) != 0
                    ? misaligned(kind, route, offset, size)
                    : outOfRange(kind, route, index, 0, size);
        }
        return offset;
    }

    void operation(Element type, Op op) {
        if (!Scalars.supports(type, Objects.requireNonNull(op, "op"))) {
            throw new IllegalArgumentException("rank " + rank + ": " + op + " needs integers, not " + type + "s");
        }
    }

    /**
     * Checks a bulk operation, and sets its offset. A type that is only a run of one element is replaced by that.
     */
    void bulk(Route route, Transfer transfer) {
        if (transfer.hasSource()) {
            buffer(transfer.source, false, transfer.async);
        }
        if (transfer.kind.fetches()) {
            buffer(transfer.result, true, transfer.async);
            if (transfer.hasSource()) {
                besideResult(transfer, transfer.source, transfer.sourceSize, "source");
            }
        }
        if (transfer.indices != null) {
            scattered(route, transfer, transfer.indices);
            return;
        }
        Shape type = transfer.targetType;
        if (type == null) {
            int bytes = transfer.element.bytes();
            if ((transfer.size & (bytes - 1)) != 0) {
                throw refusal(transfer.size + " bytes are not a whole number of " + transfer.element + "s");
            }
            operation(transfer.element, transfer.op);
            transfer.offset = range(route, transfer, bytes, 0, transfer.size);
            return;
        }
        if (type.size() != transfer.size) {
            throw refusal("the target's type holds " + type.size() + " bytes, but the data has " + transfer.size);
        }
        if (transfer.kind.isAtomic()) {
            atomicType(transfer, type);
        }
        // A packed record has no aligned place, and may be put and got anywhere.
        transfer.offset =
                range(route, transfer, type.isAligned() ? type.alignment() : 1, type.lowest(), type.highest());
        if (transfer.writes() && type.overlapsItself()) {
            throw refusal("a target type that is written must not overlap itself");
        }
        transfer.element = Objects.requireNonNullElse(type.element(), Element.BYTE);
        if (Span.isPlain(type)) {
            transfer.offset += type.lowest();
            transfer.targetType = null;
        } else if (type.encodedSize() > ShapeCodec.MAX_BYTES) {
            throw refusal("the target's type takes " + type.encodedSize() + " bytes to describe, but the limit is "
                    + ShapeCodec.MAX_BYTES + "; split the transfer");
        }
    }

    private void scattered(Route route, Transfer transfer, long[] indices) {
        if (transfer.size != (long) indices.length << shift) {
            throw refusal(indices.length + " indices need " + ((long) indices.length << shift)
                    + " bytes, but the buffer has " + transfer.size);
        }
        if (transfer.kind == OperationKind.COMPARE_AND_EXCHANGE) {
            buffer(transfer.expected, false, transfer.async);
            besideResult(transfer, transfer.expected, transfer.expectedSize, "buffer of expected values");
        }
        operation(transfer.element, transfer.op);
        long last = (route.bytes >> shift) - 1;
        long signs = 0;
        // A loop with no branch is vectorised.
        for (long index : indices) {
            signs |= index | (last - index);
        }
        for (int i = 0; signs < 0 && i < indices.length; i++) {
            var _ = scalar(transfer.kind, route, indices[i], transfer.element);
        }
    }

    private void buffer(Span span, boolean written, boolean borrowed) {
        if (span.isSegment()) {
            Buffer.check(rank, span.memory(), span.type(), written, borrowed);
        }
    }

    private void atomicType(Transfer transfer, Shape type) {
        if (!type.isAligned()) {
            throw refusal("an accumulate needs a target type whose elements are all aligned");
        }
        if (type.hasFloatingPoint() && Scalars.isBitwise(transfer.op)) {
            throw refusal(transfer.op + " needs integers, but the target's type has floating-point elements");
        }
        if (transfer.hasSource()) {
            sameElement(type, transfer.source.type());
        }
        if (transfer.kind.fetches()) {
            sameElement(type, transfer.result.type());
        }
    }

    private void sameElement(Shape type, @Nullable Shape bufferType) {
        Element ours = bufferType == null || bufferType.size() == 0 ? null : bufferType.element();
        if (ours != null && ours != Element.BYTE && type.element() != null && ours != type.element()) {
            throw refusal("the buffer's type holds " + ours + "s, but the target's holds " + type.element() + "s");
        }
    }

    private void besideResult(Transfer transfer, Span source, long size, String name) {
        Span result = transfer.result;
        if (size != transfer.size) {
            throw refusal("the " + name + " has " + size + " bytes, but the result has " + transfer.size);
        }
        if (source.type() == null
                && result.type() == null
                && source.memory().address() != result.memory().address()
                && source.memory().asOverlappingSlice(result.memory()).isPresent()) {
            throw refusal("the " + name + " and the result overlap, but are not the same bytes");
        }
    }

    private long range(Route route, Transfer transfer, int alignment, long low, long high) {
        long offset = transfer.index << shift;
        if (transfer.size > 0 && (offset & (alignment - 1)) != 0) {
            throw misaligned(transfer.kind, route, offset, alignment);
        }
        if (transfer.index >>> MAX_INDEX_BITS != 0 || low < -offset || high > route.bytes - offset) {
            throw outOfRange(transfer.kind, route, transfer.index, low, high);
        }
        return offset;
    }

    private IndexOutOfBoundsException outOfRange(OperationKind kind, Route route, long index, long low, long high) {
        BigInteger start = BigInteger.valueOf(index);
        return new IndexOutOfBoundsException("rank " + rank + ": " + kind.phrase() + " rank " + route.rank
                + " covers elements [" + start.add(BigInteger.valueOf(low >> shift)) + ", "
                + start.add(BigInteger.valueOf(Math.ceilDiv(high, 1 << shift))) + "), but its window has "
                + (route.bytes >> shift));
    }

    private IllegalArgumentException misaligned(OperationKind kind, Route route, long offset, int alignment) {
        return refusal(kind.phrase() + " rank " + route.rank + " starts at byte " + offset
                + ", but its elements must be aligned to " + alignment);
    }

    private IllegalArgumentException refusal(String why) {
        return new IllegalArgumentException("rank " + rank + ": " + why);
    }
}
