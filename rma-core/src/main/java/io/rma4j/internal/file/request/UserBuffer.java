package io.rma4j.internal.file.request;

import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.Shapes;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The caller's data: one copy of a type, laid over a segment. */
public record UserBuffer(MemorySegment segment, Shape type) {

    /** Checks what would otherwise fail half way through a call. Without a type, the data is the whole segment. */
    public static UserBuffer checked(MemorySegment segment, @Nullable Shape given, Direction direction) {
        Objects.requireNonNull(segment, "data");
        Shape type = given != null ? given : Shapes.contiguous(segment.byteSize(), FileView.PLAIN.type());
        if (!segment.scope().isAlive()) {
            throw new IllegalStateException("the data's arena is closed");
        }
        if (!segment.isAccessibleBy(Thread.currentThread())) {
            throw new IllegalArgumentException("the data is confined to another thread");
        }
        if (type.lowest() < 0 || type.highest() > segment.byteSize()) {
            throw new IndexOutOfBoundsException("the memory type covers bytes [" + type.lowest() + ", " + type.highest()
                    + "), but the segment has " + segment.byteSize());
        }
        if (direction == Direction.READ && segment.isReadOnly()) {
            throw new IllegalArgumentException("cannot read into a read-only segment");
        }
        if (direction == Direction.READ && type.overlapsItself()) {
            throw new IllegalArgumentException("cannot read into a memory type that overlaps itself");
        }
        return new UserBuffer(segment, type);
    }

    public long bytes() {
        return type.size();
    }
}
