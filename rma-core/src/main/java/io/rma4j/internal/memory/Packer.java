package io.rma4j.internal.memory;

import io.rma4j.internal.loops.BlockLoops;
import io.rma4j.internal.loops.WordLoops;
import io.rma4j.internal.type.BlockVisitor;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Copies between the data of a type and consecutive bytes. Long blocks are copied whole. Short ones are cut into
 * words, which {@link WordLoops} move by way of an array of integers. For one thread.
 */
final class Packer implements BlockVisitor {
    private static final Element[] WORD_BY_SHIFT = {Element.BYTE, Element.SHORT, Element.INT, Element.LONG};

    /** Fewer blocks than this do not repay looking for a buffer over their memory. */
    private static final int FEWEST_IN_LOOP = 4;

    /** An array of more entries may be a user's large one, which must not be kept from being collected. */
    private static final int LONGEST_STAGE = 16 << 10;

    private final BufferView.Cache views = new BufferView.Cache();
    private final ArrayStages stages = new ArrayStages();

    private @Nullable MemorySegment lastStage;
    private @Nullable Object lastStageArray;

    // The arguments of the present call.
    private boolean pack;
    private MemorySegment memory = Buffer.NONE.memory();
    private MemorySegment packed = Buffer.NONE.memory();
    private long packedAt;

    /**
     * Copies bytes of a type, from a position on, to {@code packed} if {@code pack} is true, and else from it.
     */
    void move(
            boolean pack,
            MemorySegment memory,
            long base,
            Shape type,
            long position,
            MemorySegment packed,
            long packedAt,
            long bytes) {
        if (base + type.lowest() < 0 || base + type.highest() > memory.byteSize()) {
            // The loops index whole arrays and views, which may reach beyond the segment.
            throw new IndexOutOfBoundsException(type + " covers bytes [" + (base + type.lowest()) + ", "
                    + (base + type.highest()) + "), but its memory has " + memory.byteSize());
        }
        if (packedAt < 0 || bytes > packed.byteSize() - packedAt) {
            throw new IndexOutOfBoundsException(
                    bytes + " packed bytes at " + packedAt + " lie outside " + packed.byteSize() + " bytes");
        }
        if (position < 0 || bytes > type.size() - position) {
            throw new IndexOutOfBoundsException(
                    bytes + " bytes from position " + position + " lie outside the " + type.size() + " of " + type);
        }
        this.pack = pack;
        this.memory = memory;
        this.packed = packed;
        this.packedAt = packedAt;
        try {
            type.visit(base, position, bytes, this);
        } finally {
            this.memory = Buffer.NONE.memory();
            this.packed = Buffer.NONE.memory();
        }
    }

    @Override
    public int wordShift(long lengthBits, long start, long offsetBits) {
        Element element = BufferView.suits(memory) ? Element.BYTE : Element.ofArray(Copies.arrayOf(memory));
        if (element == Element.BYTE) {
            return Long.numberOfTrailingZeros(lengthBits | Long.BYTES);
        }
        // The words of any other array are its entries, or for records in a long[] their halves.
        boolean wholeEntries = element != null
                && ((lengthBits | offsetBits | (memory.address() + start)) & (element.bytes() - 1)) == 0;
        if (element == Element.LONG && !wholeEntries && (lengthBits & (Integer.BYTES - 1)) == 0) {
            return Element.INT.shift();
        }
        return element != null && wholeEntries ? element.shift() : -1;
    }

    @Override
    public void blocks(long offset, long bytes, long stride, long count) {
        boolean copied = count >= FEWEST_IN_LOOP
                && Math.max(bytes, Math.abs(stride)) <= REACH / count
                && (BufferView.suits(memory)
                        ? inLoop(pack, memory, offset, stride, packed, packedAt, bytes, (int) bytes, (int) count)
                        : BufferView.suits(packed)
                                && inLoop(!pack, packed, packedAt, bytes, memory, offset, stride, (int) bytes, (int)
                                        count));
        for (long i = 0; !copied && i != count; i++) {
            long at = offset + i * stride;
            long next = packedAt + i * bytes;
            Copies.bulk(pack ? memory : packed, pack ? at : next, pack ? packed : memory, pack ? next : at, bytes);
        }
        packedAt += count * bytes;
    }

    /** Copies blocks out of writable native memory or into it, unless {@link BlockLoops} cannot reach the other side. */
    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
    private boolean inLoop(
            boolean out,
            MemorySegment x,
            long at,
            long stride,
            MemorySegment y,
            long yAt,
            long yStride,
            int bytes,
            int count) {
        Object other = y == packed ? packedArray() : Copies.arrayOf(y);
        Element entry = Element.ofArray(other);
        int index;
        if (BufferView.suits(y)) {
            BufferView view = views.around(y, Math.min(yAt, yAt + (count - 1) * yStride));
            other = view.bytes;
            entry = Element.BYTE;
            index = view.indexOf(y, yAt);
        } else if (other != null
                && entry != null
                && entry.bytes() >= Integer.BYTES
                && ((bytes | stride | yStride | (y.address() + yAt)) & (entry.bytes() - 1)) == 0) {
            index = Copies.arrayIndex(y, yAt, entry);
        } else {
            return false;
        }
        // A view may leave out bytes just below the offset that it is asked for, so that is the lowest block's.
        BufferView view = views.around(x, Math.min(at, at + (count - 1) * stride));
        int shift = entry.shift();
        BlockLoops.copy(
                out,
                entry == Element.BYTE ? view.bytes : view.as(entry),
                view.indexOf(x, at) >> shift,
                (int) stride >> shift,
                other,
                index,
                (int) yStride >> shift,
                bytes >> shift,
                count);
        return true;
    }

    @Override
    public void words(long start, int[] offsets, int first, int count, int shift) {
        Element word = WORD_BY_SHIFT[shift];
        int bytes = count << shift;
        Object words = packedArray();
        if (words != null && Copies.isEntry(words, packed, packedAt, word)) {
            moveWords(start, offsets, first, words, Copies.arrayIndex(packed, packedAt, word), count, word);
        } else {
            MemorySegment stage = stages.reserve(word, bytes);
            if (!pack) {
                Copies.bulk(packed, packedAt, stage, 0, bytes);
            }
            moveWords(start, offsets, first, stages.array(word), 0, count, word);
            if (pack) {
                Copies.bulk(stage, 0, packed, packedAt, bytes);
            }
        }
        packedAt += bytes;
    }

    /** Asking a segment for its array allocates until that call is compiled, so the answer for a stage is kept. */
    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
    private @Nullable Object packedArray() {
        if (packed == lastStage) {
            return lastStageArray;
        }
        Object array = Copies.arrayOf(packed);
        if (array != null && Array.getLength(array) <= LONGEST_STAGE) {
            lastStageArray = array;
            lastStage = packed;
        }
        return array;
    }

    private void moveWords(long start, int[] offsets, int first, Object words, int at, int count, Element word) {
        Object scattered = Copies.arrayOf(memory);
        if (scattered instanceof long[] && words instanceof int[] halves) {
            WordLoops.moveHalves(pack, memory, start, offsets, first, halves, at, count);
            return;
        }
        int base;
        if (scattered == null) {
            BufferView view = views.around(memory, start & -Long.BYTES);
            scattered = view.bytes;
            base = view.indexOf(memory, start);
        } else if (scattered instanceof byte[] array) {
            scattered = ByteBuffer.wrap(array).order(ByteOrder.nativeOrder());
            base = Copies.arrayIndex(memory, start, Element.BYTE);
        } else {
            base = Copies.arrayIndex(memory, start, word);
        }
        WordLoops.move(pack, scattered, base, offsets, first, words, at, count);
    }
}
