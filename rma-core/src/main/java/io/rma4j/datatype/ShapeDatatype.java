package io.rma4j.datatype;

import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.Shapes;

/** The only {@link Datatype}: a shape under the public interface, which shapes themselves do not know. */
final class ShapeDatatype extends Shape implements Datatype {
    ShapeDatatype(Shape shape) {
        super(shape);
    }

    @Override
    public Datatype resized(long lowerBound, long extent) {
        return new ShapeDatatype(Shapes.resized(lowerBound, extent, this));
    }
}
