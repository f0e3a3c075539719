package io.rma4j.internal.memory;

import static io.rma4j.internal.type.BlockVisitor.REACH;

import io.rma4j.internal.loops.BlockLoops;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Copies evenly spaced blocks between memory of any two kinds, by one of the {@link BlockLoops} where one can reach both
 * sides. Callers have checked the ranges. For one thread.
 */
final class BlockCopier {
    /** Fewer blocks than this do not repay looking for the buffer or array behind their memory. */
    private static final int FEWEST_IN_LOOP = 4;

    /** An array of more entries may be a user's large one, which must not be kept from being collected. */
    private static final int LONGEST_KEPT = 16 << 10;

    private static final int STAGE_BYTES = 8 << 10;

    final BufferView.Cache views = new BufferView.Cache();
    final ArrayStages stages = new ArrayStages();

    private @Nullable MemorySegment lastAsked;
    private @Nullable Object lastArray;

    /** Copies {@code count} blocks of {@code bytes} each out of {@code x} if {@code out} is true, and else into it. */
    void copy(
            boolean out,
            MemorySegment x,
            long at,
            long stride,
            MemorySegment y,
            long yAt,
            long yStride,
            long bytes,
            long count) {
        boolean inReach = count >= FEWEST_IN_LOOP
                && Math.max(bytes, Math.max(Math.abs(stride), Math.abs(yStride))) <= REACH / count;
        if (inReach && inLoop(out, x, at, (int) stride, y, yAt, (int) yStride, (int) bytes, (int) count)) {
            return;
        }
        for (long i = 0; i != count; i++) {
            long here = at + i * stride;
            long there = yAt + i * yStride;
            Copies.bulk(out ? x : y, out ? here : there, out ? y : x, out ? there : here, bytes);
        }
    }

    /** Asking a segment for its array allocates until that call is compiled, so the last answer is kept. */
    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
    @Nullable
    Object arrayOf(MemorySegment memory) {
        if (memory == lastAsked) {
            return lastArray;
        }
        Object array = Copies.arrayOf(memory);
        if (array != null && Array.getLength(array) <= LONGEST_KEPT) {
            lastArray = array;
            lastAsked = memory;
        }
        return array;
    }

    private boolean inLoop(
            boolean out,
            MemorySegment x,
            long at,
            int stride,
            MemorySegment y,
            long yAt,
            int yStride,
            int bytes,
            int count) {
        boolean copied = BufferView.suits(x)
                ? withBuffer(out, x, at, stride, y, yAt, yStride, bytes, count)
                : BufferView.suits(y) && withBuffer(!out, y, yAt, yStride, x, at, stride, bytes, count);
        return copied || withArray(out, x, at, stride, y, yAt, yStride, bytes, count);
    }

    /** Takes writable native memory as {@code x}, and returns false unless a buffer's copies can reach {@code y}. */
    private boolean withBuffer(
            boolean out,
            MemorySegment x,
            long at,
            int stride,
            MemorySegment y,
            long yAt,
            int yStride,
            int bytes,
            int count) {
        Object other = arrayOf(y);
        Element entry = Element.ofArray(other);
        int index;
        if (BufferView.suits(y)) {
            BufferView view = views.around(y, Math.min(yAt, yAt + (count - 1L) * yStride));
            other = view.bytes;
            entry = Element.BYTE;
            index = view.indexOf(y, yAt);
        } else if (other != null
                && entry != null
                && entry.bytes() >= Integer.BYTES
                && areEntries(entry, y, yAt, bytes | stride | yStride)) {
            index = Copies.arrayIndex(y, yAt, entry);
        } else {
            return false;
        }
        // A view may leave out bytes just below the offset that it is asked for, so that is the lowest block's.
        BufferView view = views.around(x, Math.min(at, at + (count - 1L) * stride));
        int shift = entry.shift();
        Buffer buffer = entry == Element.BYTE ? view.bytes : view.as(entry);
        int first = view.indexOf(x, at) >> shift;
        if (out) {
            BlockLoops.get(buffer, first, stride >> shift, other, index, yStride >> shift, bytes >> shift, count);
        } else {
            BlockLoops.put(buffer, first, stride >> shift, other, index, yStride >> shift, bytes >> shift, count);
        }
        return true;
    }

    /**
     * Returns false unless the blocks of {@code x} are whole entries of an array. They go straight to or from an array of
     * the same element, and otherwise through a stage, if those of {@code y} are adjacent.
     */
    private boolean withArray(
            boolean out,
            MemorySegment x,
            long at,
            int stride,
            MemorySegment y,
            long yAt,
            int yStride,
            int bytes,
            int count) {
        Object array = Copies.arrayOf(x);
        Element entry = Element.ofArray(array);
        if (array == null || entry == null || !areEntries(entry, x, at, bytes | stride)) {
            return false;
        }
        int shift = entry.shift();
        int index = Copies.arrayIndex(x, at, entry);
        int length = bytes >> shift;
        Object other = arrayOf(y);
        if (other != null && entry.isArray(other) && areEntries(entry, y, yAt, yStride)) {
            int otherIndex = Copies.arrayIndex(y, yAt, entry);
            BlockLoops.inArrays(out, array, index, stride >> shift, other, otherIndex, yStride >> shift, length, count);
            return true;
        }
        int most = STAGE_BYTES / bytes;
        if (yStride != bytes || most < FEWEST_IN_LOOP) {
            return false;
        }
        for (int done = 0; done < count; done += most) {
            int blocks = Math.min(most, count - done);
            MemorySegment stage = stages.reserve(entry, blocks * bytes);
            if (!out) {
                Copies.bulk(y, yAt + (long) done * bytes, stage, 0, (long) blocks * bytes);
            }
            int first = index + done * (stride >> shift);
            BlockLoops.inArrays(out, array, first, stride >> shift, stages.array(entry), 0, length, length, blocks);
            if (out) {
                Copies.bulk(stage, 0, y, yAt + (long) done * bytes, (long) blocks * bytes);
            }
        }
        return true;
    }

    /** Returns whether an offset, and the lengths whose bitwise or is given, are whole entries of an array. */
    private static boolean areEntries(Element entry, MemorySegment memory, long offset, int lengthBits) {
        return (((memory.address() + offset) | lengthBits) & (entry.bytes() - 1)) == 0;
    }
}
