package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A window's memory, for operations on single elements, which are held as {@link Scalars} says. Native memory under 2
 * GiB is reached through a direct buffer, which runs several times faster than a segment until it is fully compiled, and
 * is of one class whatever the memory. Callers have checked their offsets.
 */
public final class ElementMemory {
    private static final long MOST_BUFFERED = Integer.MAX_VALUE - 8;

    private final MemorySegment memory;
    private final @Nullable ByteBuffer buffer;
    private final @Nullable LongBuffer longs;
    private final @Nullable ArrayEntries entries;

    public ElementMemory(MemorySegment memory) {
        this.memory = memory;
        this.buffer = memory.isNative() && memory.byteSize() <= MOST_BUFFERED ? SharedWords.view(memory) : null;
        this.longs = buffer == null ? null : buffer.asLongBuffer();
        this.entries = memory.isNative() ? null : ArrayEntries.of(memory);
    }

    /** Returns the {@code view} that other methods take. A caller that keeps it spares a load after each fence. */
    public @Nullable LongBuffer view() {
        return longs;
    }

    /** Returns the buffer for a loop of the caller's own, unless the memory has none. */
    public @Nullable ByteBuffer buffer() {
        return buffer;
    }

    public long load(@Nullable LongBuffer view, Element element, long offset) {
        return view != null && isWholeLong(element, offset)
                ? view.get((int) (offset >> 3))
                : loadOther(element, offset);
    }

    /** Brings the element at an offset into the cache by a load, for memory that has no {@link #buffer}. */
    public long touch(long offset) {
        return entries != null ? entries.load(offset) : memory.get(JAVA_BYTE, offset);
    }

    public void store(@Nullable LongBuffer view, Element element, long offset, long bits) {
        if (view != null && isWholeLong(element, offset)) {
            view.put((int) (offset >> 3), bits);
        } else {
            storeOther(element, offset, bits);
        }
    }

    /** Combines a value into an element, and returns the old one. The caller holds its stripe. */
    public long combine(@Nullable LongBuffer view, Element element, long offset, long bits, Op op) {
        long old = load(view, element, offset);
        if (op != Op.NO_OP) {
            store(view, element, offset, Scalars.combine(element, op, old, bits));
        }
        return old;
    }

    /** Replaces an element if it is the expected one, and returns the old one. The caller holds its stripe. */
    public long exchange(@Nullable LongBuffer view, Element element, long offset, long expected, long bits) {
        long old = load(view, element, offset);
        if (old == expected) {
            store(view, element, offset, bits);
        }
        return old;
    }

    /** A buffer of longs is faster than one of bytes, but reaches only multiples of eight bytes. */
    private static boolean isWholeLong(Element element, long offset) {
        return Scalars.isWide(element) && (offset & (Long.BYTES - 1)) == 0;
    }

    private long loadOther(Element element, long offset) {
        if (buffer == null) {
            return entries != null && entries.isEntry(element, offset)
                    ? entries.load(offset)
                    : Scalars.load(element, memory, offset);
        }
        return element.bytes() == Integer.BYTES
                ? buffer.getInt((int) offset)
                : Scalars.load(element, buffer, (int) offset);
    }

    private void storeOther(Element element, long offset, long bits) {
        if (entries != null && entries.isEntry(element, offset)) {
            entries.store(offset, bits);
        } else if (buffer == null) {
            Scalars.store(element, memory, offset, bits);
        } else if (element.bytes() == Integer.BYTES) {
            buffer.putInt((int) offset, (int) bits);
        } else {
            Scalars.store(element, buffer, (int) offset, bits);
        }
    }
}
