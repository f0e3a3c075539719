package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.ShapeCodec;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.Objects;

/** Catches the mistakes in an operation's arguments, and turns its index into an offset. Immutable. */
final class Checks {
    /** The most bytes that a rank's part of a window may have: an offset shares a word with two codes. */
    static final long MAX_BYTES = 1L << 55;

    private static final int MAX_INDEX_BITS = 55;

    private final int rank;
    private final Element element;
    private final int shift;

    Checks(int rank, Element element) {
        this.rank = rank;
        this.element = element;
        this.shift = element.shift();
    }

    long scalar(Access access, Route route, long index, Element type) {
        long offset = index << shift;
        int size = Scalars.bytes(type);
        if ((index >>> MAX_INDEX_BITS | (offset & (size - 1))) != 0 || offset > route.bytes - size) {
            throw (offset & (size - 1)) != 0
                    ? misaligned(access, route, offset, size)
                    : outOfRange(access, route, index, 0, size);
        }
        return offset;
    }

    void operation(Element type, Op op) {
        if (!Scalars.supports(type, Objects.requireNonNull(op, "op"))) {
            throw new IllegalArgumentException("rank " + rank + ": " + op + " needs integers, not " + type + "s");
        }
    }

    /** Checks a put or get of the window's own elements. */
    long contiguous(Access access, Route route, long index, MemorySegment memory) {
        Buffer.check(rank, memory, access.fetches());
        wholeElements(memory.byteSize());
        return range(access, route, index, 0, memory.byteSize());
    }

    Plan bulk(Route route, Transfer transfer, boolean borrowed) {
        Access access = transfer.access();
        Op op = Objects.requireNonNull(transfer.op(), "op");
        boolean sourceIgnored = access.fetches() && op == Op.NO_OP;
        Buffer source = sourceIgnored ? Buffer.NONE : transfer.source();
        source.check(rank, false, borrowed);
        transfer.result().check(rank, true, borrowed);
        if (access.fetches() && !sourceIgnored) {
            sourceAndResult(source, transfer.result());
        }
        long size = transfer.size();
        Shape type = transfer.targetType();
        if (type == null) {
            wholeElements(size);
            operation(element, op);
            long offset = range(access, route, transfer.index(), 0, size);
            return new Plan(access, offset, size, null, element, source, transfer.result(), op);
        }
        long offset = typed(route, transfer, type);
        Element only = Objects.requireNonNullElse(type.element(), Element.BYTE);
        return Span.isPlain(type)
                ? new Plan(access, offset + type.lowest(), size, null, only, source, transfer.result(), op)
                : new Plan(access, offset, size, type, only, source, transfer.result(), op);
    }

    private long typed(Route route, Transfer transfer, Shape type) {
        Access access = transfer.access();
        if (type.size() != transfer.size()) {
            throw refusal("the target's type holds " + type.size() + " bytes, but the data has " + transfer.size());
        }
        if (access.isAtomic()) {
            atomicType(transfer, type);
        }
        // A packed record has no aligned place, and may be put and got anywhere.
        if (type.size() > 0 && type.isAligned() && (transfer.index() << shift) % type.alignment() != 0) {
            throw misaligned(access, route, transfer.index() << shift, type.alignment());
        }
        long offset = range(access, route, transfer.index(), type.lowest(), type.highest());
        if (transfer.writes() && type.overlapsItself()) {
            throw refusal("a target type that is written must not overlap itself");
        }
        if (!Span.isPlain(type) && type.encodedSize() > ShapeCodec.MAX_BYTES) {
            throw refusal("the target's type takes " + type.encodedSize() + " bytes to describe, but the limit is "
                    + ShapeCodec.MAX_BYTES + "; split the transfer");
        }
        return offset;
    }

    private void atomicType(Transfer transfer, Shape type) {
        if (!type.isAligned()) {
            throw refusal("an accumulate needs a target type whose elements are all aligned");
        }
        if (type.hasFloatingPoint() && Scalars.isBitwise(transfer.op())) {
            throw refusal(transfer.op() + " needs integers, but the target's type has floating-point elements");
        }
        sameElement(type, transfer.source());
        sameElement(type, transfer.result());
    }

    private void sameElement(Shape type, Buffer buffer) {
        Element ours = buffer.type() == null || buffer.size() == 0
                ? null
                : buffer.type().element();
        if (ours != null && ours != Element.BYTE && type.element() != null && ours != type.element()) {
            throw refusal("the buffer's type holds " + ours + "s, but the target's holds " + type.element() + "s");
        }
    }

    private void sourceAndResult(Buffer source, Buffer result) {
        if (source.size() != result.size()) {
            throw refusal("the source has " + source.size() + " bytes, but the result has " + result.size());
        }
        if (source.type() == null
                && result.type() == null
                && source.memory().address() != result.memory().address()
                && source.memory().asOverlappingSlice(result.memory()).isPresent()) {
            throw refusal("the source and the result overlap, but are not the same bytes");
        }
    }

    private void wholeElements(long size) {
        if ((size & ((1 << shift) - 1)) != 0) {
            throw refusal(size + " bytes are not a whole number of " + element + "s");
        }
    }

    private long range(Access access, Route route, long index, long low, long high) {
        long offset = index << shift;
        if (index >>> MAX_INDEX_BITS != 0 || low < -offset || high > route.bytes - offset) {
            throw outOfRange(access, route, index, low, high);
        }
        return offset;
    }

    private IndexOutOfBoundsException outOfRange(Access access, Route route, long index, long low, long high) {
        BigInteger start = BigInteger.valueOf(index);
        return new IndexOutOfBoundsException("rank " + rank + ": " + access.phrase() + " rank " + route.rank
                + " covers elements [" + start.add(BigInteger.valueOf(low >> shift)) + ", "
                + start.add(BigInteger.valueOf(Math.ceilDiv(high, 1 << shift))) + "), but its window has "
                + (route.bytes >> shift));
    }

    private IllegalArgumentException misaligned(Access access, Route route, long offset, int alignment) {
        return refusal(access.phrase() + " rank " + route.rank + " starts at byte " + offset
                + ", but its elements must be aligned to " + alignment);
    }

    private IllegalArgumentException refusal(String why) {
        return new IllegalArgumentException("rank " + rank + ": " + why);
    }
}
