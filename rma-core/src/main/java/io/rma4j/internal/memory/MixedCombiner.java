package io.rma4j.internal.memory;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.ElementVisitor;
import io.rma4j.internal.type.Shape;
import java.nio.ByteBuffer;

/** Combines the packed data of a type that mixes elements, one field of many records at a time. For one thread. */
final class MixedCombiner implements ElementVisitor {
    // The arguments of the present call.
    private Op op = Op.SUM;
    private ByteBuffer left = ByteBuffer.allocate(0);
    private ByteBuffer right = left;

    /** Combines {@code right} into {@code left}, which both begin with the type's data from a position on. */
    void combine(Shape type, long position, Op op, ByteBuffer left, ByteBuffer right, int bytes) {
        this.op = op;
        this.left = left;
        this.right = right;
        type.visitElements(position, bytes, this);
    }

    @Override
    public void runs(Element element, int at, int bytes, int stride, int count) {
        if (count == 1) {
            combineEach(element, at, element.bytes(), bytes >> element.shift());
            return;
        }
        for (int field = at; field < at + bytes; field += element.bytes()) {
            combineEach(element, field, stride, count);
        }
    }

    private void combineEach(Element element, int first, int stride, int count) {
        ByteBuffer x = left;
        ByteBuffer y = right;
        Op operation = op;
        for (int i = 0, at = first; i != count; i++, at += stride) {
            long bits = Scalars.combine(element, operation, Scalars.load(element, x, at), Scalars.load(element, y, at));
            Scalars.store(element, x, at, bits);
        }
    }
}
