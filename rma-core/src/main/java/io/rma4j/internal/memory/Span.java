package io.rma4j.internal.memory;

import io.rma4j.internal.type.Cursor;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A place in a stream of data bytes that lie in memory, contiguously or as a type says. One thread at a time. */
public final class Span {
    private static final int STAGE_BYTES = 16 << 10;

    private MemorySegment memory = Buffer.NONE.memory();
    private long base;
    private long position;
    private @Nullable Cursor cursor;

    public static Span of(Buffer buffer) {
        return of(buffer.memory(), 0, buffer.type());
    }

    public static Span of(MemorySegment memory, long base, @Nullable Shape type) {
        if (type == null) {
            return new Span().reset(memory, base, null);
        }
        return isPlain(type)
                ? new Span().reset(memory, base + type.lowest(), null)
                : new Span().reset(memory, base, new Cursor(type));
    }

    /** Returns whether a type is no more than a run of one element, so that it needs no cursor. */
    public static boolean isPlain(Shape type) {
        return type.size() == 0 || (type.isDense() && type.element() != null);
    }

    /** Returns a buffer through which to pass {@code bytes} of data, piece by piece. */
    public static MemorySegment stage(long bytes) {
        return MemorySegment.ofArray(new long[Math.ceilDiv((int) Math.min(bytes, STAGE_BYTES), Long.BYTES)]);
    }

    /** Points this span at the start of other data. */
    public Span reset(MemorySegment memory, long base, @Nullable Cursor cursor) {
        this.memory = memory;
        this.base = base;
        this.cursor = cursor;
        seek(0);
        return this;
    }

    public MemorySegment memory() {
        return memory;
    }

    public boolean isContiguous() {
        return cursor == null;
    }

    /** Returns whether the calling thread may touch the memory. Only its owner may touch a confined buffer. */
    public boolean isAccessible() {
        return memory.isAccessibleBy(Thread.currentThread());
    }

    /** Returns the number of data bytes before this place. */
    public long position() {
        return position;
    }

    public void seek(long position) {
        this.position = position;
        if (cursor != null) {
            cursor.seek(position);
        }
    }

    /** Returns where in the memory the next byte lies. */
    public long offset() {
        return base + (cursor == null ? position : cursor.offset());
    }

    /** Returns how many bytes follow contiguously, were the data endless. */
    public long run() {
        return cursor == null ? Long.MAX_VALUE : cursor.run();
    }

    /** Returns the element of the next byte; contiguous data has {@code plain} throughout. */
    public Element element(Element plain) {
        return cursor == null ? plain : cursor.element();
    }

    /** Passes bytes of the current {@link #run}. */
    public void advance(long bytes) {
        position += bytes;
        if (cursor != null) {
            cursor.advance(bytes);
        }
    }

    /** Returns the most bytes, up to {@code limit}, that end between two elements of an aligned type. */
    public long wholeElements(long limit) {
        if (cursor == null) {
            return limit & -Long.BYTES;
        }
        cursor.seek(position + limit);
        // What is left of a piece is whole elements, but for the rest of the one that is split.
        long split = -cursor.run() & (cursor.element().bytes() - 1);
        cursor.seek(position);
        return limit - split;
    }

    /** Returns whether the next bytes of an aligned type begin and end between two elements. */
    public boolean endsBetweenElements(long bytes) {
        return cursor == null || (wholeElements(0) == 0 && wholeElements(bytes) == bytes);
    }

    /** Copies the next bytes to another span's. Neither may be used afterwards. */
    public void copyTo(Span to, long bytes) {
        if (isContiguous()) {
            to.write(memory, offset(), bytes);
        } else if (to.isContiguous()) {
            read(to.memory, to.offset(), bytes);
        } else {
            MemorySegment stage = stage(bytes);
            for (long left = bytes; left > 0; left -= STAGE_BYTES) {
                read(stage, 0, Math.min(left, STAGE_BYTES));
                to.write(stage, 0, Math.min(left, STAGE_BYTES));
            }
        }
    }

    /** Copies the next bytes out, and passes them. */
    public void read(MemorySegment into, long offset, long bytes) {
        if (cursor == null) {
            Copies.bulk(memory, base + position, into, offset, bytes);
        } else {
            cursor.pack(memory, base, into, offset, bytes);
        }
        position += bytes;
    }

    /** Overwrites the next bytes, and passes them. */
    public void write(MemorySegment from, long offset, long bytes) {
        if (cursor == null) {
            Copies.bulk(from, offset, memory, base + position, bytes);
        } else {
            cursor.unpack(from, offset, memory, base, bytes);
        }
        position += bytes;
    }
}
