package io.rma4j.internal.memory;

import io.rma4j.internal.type.Cursor;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A place in a stream of data bytes that lie in memory, contiguously or as a type says. One thread at a time. */
public final class Span {
    private MemorySegment memory = Buffer.NONE.memory();
    /** If not null, it stands in for {@link #memory}, until somebody needs a segment. */
    private @Nullable Object array;

    private Element arrayElement = Element.BYTE;
    private @Nullable Shape type;
    private long base;
    private long position;
    /** Null while the data is contiguous, and otherwise {@link #reusedCursor}. */
    private @Nullable Cursor cursor;

    private @Nullable Cursor reusedCursor;

    public static Span of(Buffer buffer) {
        return of(buffer.memory(), 0, buffer.type());
    }

    public static Span of(MemorySegment memory, long base, @Nullable Shape type) {
        return new Span().reset(memory, base, type);
    }

    /** Returns whether a type is no more than a run of one element, so that it needs no cursor. */
    public static boolean isPlain(Shape type) {
        return type.size() == 0 || (type.isDense() && type.element() != null);
    }

    /** Points this span at the start of other data: a run from {@code base}, or a type laid out from there. */
    public Span reset(MemorySegment memory, long base, @Nullable Shape type) {
        this.memory = memory;
        this.type = type;
        this.base = base;
        array = null;
        position = 0;
        cursor = null;
        if (type != null && isPlain(type)) {
            this.base += type.lowest();
        } else if (type != null) {
            if (reusedCursor == null) {
                reusedCursor = new Cursor(type);
            }
            reusedCursor.reset(type);
            cursor = reusedCursor;
        }
        return this;
    }

    /** Points this span at an array of elements, from an index on, without making a segment of it. */
    public Span resetArray(Object array, Element element, int from) {
        reset(Buffer.NONE.memory(), (long) from << element.shift(), null);
        this.array = array;
        arrayElement = element;
        return this;
    }

    /** Points this span at the start of another's data. */
    public Span reset(Span other) {
        reset(other.memory, 0, other.type);
        base = other.base;
        array = other.array;
        arrayElement = other.arrayElement;
        return this;
    }

    /** Lets go of the memory, so that a span that is kept for reuse does not keep it from being collected. */
    public void clear() {
        reset(Buffer.NONE.memory(), 0, null);
    }

    /** Returns the memory. For an array, the first call allocates a segment. */
    public MemorySegment memory() {
        if (array != null) {
            memory = arrayElement.segmentOf(array);
            array = null;
        }
        return memory;
    }

    /** Returns whether {@link #memory} is at hand, which it is not just after {@link #resetArray}. */
    public boolean isSegment() {
        return array == null;
    }

    public @Nullable Shape type() {
        return type;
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

    /** Copies the next bytes out, and passes them. */
    public void read(MemorySegment into, long offset, long bytes) {
        if (array != null && isWholeElements(bytes)) {
            MemorySegment.copy(array, inElements(offset()), into, arrayElement.unaligned(), offset, inElements(bytes));
        } else if (cursor == null) {
            Copies.bulk(memory(), base + position, into, offset, bytes);
        } else {
            cursor.pack(memory, base, into, offset, bytes);
        }
        position += bytes;
    }

    /** Overwrites the next bytes, and passes them. */
    public void write(MemorySegment from, long offset, long bytes) {
        if (array != null && isWholeElements(bytes)) {
            MemorySegment.copy(from, arrayElement.unaligned(), offset, array, inElements(offset()), inElements(bytes));
        } else if (cursor == null) {
            Copies.bulk(from, offset, memory(), base + position, bytes);
        } else {
            cursor.unpack(from, offset, memory, base, bytes);
        }
        position += bytes;
    }

    private boolean isWholeElements(long bytes) {
        return ((position | bytes) & (arrayElement.bytes() - 1)) == 0;
    }

    private int inElements(long bytes) {
        return (int) (bytes >> arrayElement.shift());
    }
}
