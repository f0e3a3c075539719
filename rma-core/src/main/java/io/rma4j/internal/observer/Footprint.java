package io.rma4j.internal.observer;

import io.rma4j.internal.type.Cursor;
import io.rma4j.internal.type.Shape;
import org.jspecify.annotations.Nullable;

/** The bytes that an operation covers: {@code size} of them from {@code base}, or those that a type selects there. */
public record Footprint(long base, @Nullable Shape type, long size) {
    /** Takes the bytes from one offset up to another. */
    @FunctionalInterface
    public interface Pieces {
        void accept(long from, long to);
    }

    public long lowest() {
        return type == null ? base : base + type.lowest();
    }

    public long highest() {
        return type == null ? base + size : base + type.highest();
    }

    public boolean isDense() {
        return type == null || type.isDense();
    }

    public void forEach(Pieces pieces) {
        if (size == 0) {
            return;
        }
        if (type == null || type.isDense()) {
            pieces.accept(lowest(), lowest() + size);
            return;
        }
        for (Cursor cursor = new Cursor(type); cursor.position() < size; cursor.advance(cursor.run())) {
            long from = base + cursor.offset();
            pieces.accept(from, from + Math.min(cursor.run(), size - cursor.position()));
        }
    }
}
