package io.rma4j.internal.memory;

import io.rma4j.internal.type.Cursor;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** A place in a stream of data bytes that lie in memory, contiguously or as a type says. One thread at a time. */
public final class Span {
    private static final int MOST_ARRAYS = 8;

    /** Shorter blocks move faster word by word, even through a stage. */
    private static final int SHORTEST_COPIED = 32;

    private record Wrapped(Object array, MemorySegment segment) {}

    private MemorySegment memory = Buffer.NONE.memory();
    private @Nullable Shape type;
    private long base;
    private long position;

    /** The array, if the memory was given as one. Asking a segment for it allocates, until that call is compiled. */
    private @Nullable Object array;
    /** The same as {@link #type}, but null while the data is contiguous. */
    private @Nullable Shape scattered;

    // Made when first needed, and kept for other data.
    private @Nullable Cursor cursor;
    private @Nullable Packer packer;
    private boolean cursorIsOnType;
    /** Held weakly, so that no array is kept from being collected. */
    private @Nullable WeakReference<?> @Nullable [] wrapped;

    private int oldestWrapped;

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
        position = 0;
        array = null;
        cursorIsOnType = false;
        scattered = type == null || isPlain(type) ? null : type;
        if (type != null && scattered == null) {
            this.base += type.lowest();
        }
        return this;
    }

    /**
     * Points this span at an array of elements, from an index on. It allocates nothing for one of the last few arrays.
     * The JDK's copies that take an array are no alternative: their type switch has callers compiled again and again.
     */
    public Span resetArray(Object array, Element element, int from) {
        reset(segmentOf(array, element), (long) from << element.shift(), null);
        this.array = array;
        return this;
    }

    /** Points this span at the start of another's data. */
    public Span reset(Span other) {
        reset(other.memory, 0, other.type);
        base = other.base;
        array = other.array;
        return this;
    }

    /** Lets go of the memory, so that a span that is kept for reuse does not keep it from being collected. */
    public void clear() {
        reset(Buffer.NONE.memory(), 0, null);
    }

    public MemorySegment memory() {
        return memory;
    }

    /** Returns whether the memory was given as a segment, and not as an array, which needs no checks. */
    public boolean isSegment() {
        return array == null;
    }

    public @Nullable Shape type() {
        return type;
    }

    public boolean isContiguous() {
        return scattered == null;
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
    }

    public void advance(long bytes) {
        position += bytes;
    }

    /** Returns where in the memory the next byte lies. */
    public long offset() {
        return base
                + (scattered == null ? position : cursorAt(scattered, position).offset());
    }

    /** Returns how many bytes follow contiguously, were the data endless. */
    public long run() {
        return scattered == null
                ? Long.MAX_VALUE
                : cursorAt(scattered, position).run();
    }

    /** Returns the element of the next byte; contiguous data has {@code plain} throughout. */
    public Element element(Element plain) {
        return scattered == null ? plain : cursorAt(scattered, position).element();
    }

    /** Returns the most bytes, up to {@code limit}, that end between two elements of an aligned type. */
    public long wholeElements(long limit) {
        return scattered == null ? limit & -Long.BYTES : limit - bytesIntoElement(scattered, position + limit);
    }

    /** Returns whether the next bytes of an aligned type begin and end between two elements. */
    public boolean endsBetweenElements(long bytes) {
        return scattered == null || (wholeElements(0) == 0 && wholeElements(bytes) == bytes);
    }

    /** Copies the next bytes out, and passes them. */
    public void read(MemorySegment into, long offset, long bytes) {
        if (scattered != null) {
            packer().move(true, memory, base, scattered, position, into, offset, bytes);
        } else {
            Copies.bulk(memory, base + position, into, offset, bytes);
        }
        position += bytes;
    }

    /** Overwrites the next bytes, and passes them. */
    public void write(MemorySegment from, long offset, long bytes) {
        if (scattered != null) {
            packer().move(false, memory, base, scattered, position, from, offset, bytes);
        } else {
            Copies.bulk(from, offset, memory, base + position, bytes);
        }
        position += bytes;
    }

    /**
     * Copies all the data to another span in one pass, if both are evenly spaced blocks of one length that is worth a copy
     * each, and returns whether they are.
     */
    boolean tryCopyBlocks(Span to, long bytes) {
        Shape own = scattered;
        Shape other = to.scattered;
        if (own == null || other == null || own.evenBlock() < SHORTEST_COPIED || own.evenBlock() != other.evenBlock()) {
            return false;
        }
        if ((position | to.position) != 0 || bytes != own.size() || bytes != other.size()) {
            return false;
        }
        packer().moveBetween(memory, base, own, to.memory, to.base, other);
        return true;
    }

    /** Returns the array of this element of which the next bytes are whole, adjacent entries, if there is one. */
    @Nullable
    Object arrayOf(Element element) {
        if (scattered != null) {
            return null;
        }
        Object whole = array != null ? array : Copies.arrayOf(memory);
        return Copies.isEntry(whole, memory, offset(), element) ? whole : null;
    }

    /** Returns the index of the next byte in {@link #arrayOf}. */
    int arrayIndex(Element element) {
        return Copies.arrayIndex(memory, offset(), element);
    }

    /** Returns an offset at or below each of the next bytes of a type. */
    long lowest(Shape type) {
        return position > 0 && type.isAscending() ? offset() : base + type.lowest();
    }

    /** Returns an offset at or above each of the next bytes of a type. */
    long highest(Shape type, long bytes) {
        boolean endsEarlier = position + bytes < type.size() && type.isAscending();
        return base + (endsEarlier ? cursorAt(type, position + bytes).offset() : type.highest()) - 1;
    }

    private long bytesIntoElement(Shape type, long at) {
        Element only = type.element();
        if (only != null) {
            return at & (only.bytes() - 1);
        }
        // What is left of a piece is whole elements, but for the rest of the one that is split.
        Cursor there = cursorAt(type, at);
        return -there.run() & (there.element().bytes() - 1);
    }

    /** Returns a cursor on the type at a position, which is valid until this span is next used. */
    private Cursor cursorAt(Shape type, long at) {
        if (cursor == null) {
            cursor = new Cursor(type);
        } else if (!cursorIsOnType) {
            cursor.reset(type);
        }
        cursorIsOnType = true;
        cursor.seek(at);
        return cursor;
    }

    @SuppressWarnings("ReferenceEquality")
    private MemorySegment segmentOf(Object array, Element element) {
        if (wrapped == null) {
            wrapped = new WeakReference<?>[MOST_ARRAYS];
        }
        for (WeakReference<?> kept : wrapped) {
            if (kept != null && kept.get() instanceof Wrapped known && known.array() == array) {
                return known.segment();
            }
        }
        MemorySegment segment = element.segmentOf(array);
        wrapped[oldestWrapped++ & (MOST_ARRAYS - 1)] = new WeakReference<>(new Wrapped(array, segment));
        return segment;
    }

    private Packer packer() {
        if (packer == null) {
            packer = new Packer();
        }
        return packer;
    }
}
