package io.rma4j.internal.memory;

import io.rma4j.internal.loops.WordLoops;
import io.rma4j.internal.type.BlockVisitor;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Copies between the data of a type and consecutive bytes. Long blocks are copied whole. Short ones are cut into
 * words, which {@link WordLoops} move by way of an array of integers. For one thread.
 */
final class Packer implements BlockVisitor {
    private static final Element[] WORD_BY_SHIFT = {Element.BYTE, Element.SHORT, Element.INT, Element.LONG};

    private final BlockCopier copier = new BlockCopier();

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
        checkCovers(memory, base, type);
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

    /** Copies all the data of one type to that of another, whose {@link Shape#evenBlock} is the same and not zero. */
    void moveBetween(MemorySegment from, long base, Shape type, MemorySegment to, long toBase, Shape toType) {
        checkCovers(from, base, type);
        checkCovers(to, toBase, toType);
        long bytes = type.evenBlock();
        copier.copy(
                true,
                from,
                base + type.first(),
                type.evenStride(),
                to,
                toBase + toType.first(),
                toType.evenStride(),
                bytes,
                type.size() / bytes);
    }

    /** The loops index whole arrays and views, which may reach beyond the segment. */
    private static void checkCovers(MemorySegment memory, long base, Shape type) {
        if (base + type.lowest() < 0 || base + type.highest() > memory.byteSize()) {
            throw new IndexOutOfBoundsException(type + " covers bytes [" + (base + type.lowest()) + ", "
                    + (base + type.highest()) + "), but its memory has " + memory.byteSize());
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
        copier.copy(pack, memory, offset, stride, packed, packedAt, bytes, bytes, count);
        packedAt += count * bytes;
    }

    @Override
    public void words(long start, int[] offsets, int first, int count, int shift) {
        Element word = WORD_BY_SHIFT[shift];
        int bytes = count << shift;
        Object words = copier.arrayOf(packed);
        if (words != null && Copies.isEntry(words, packed, packedAt, word)) {
            moveWords(start, offsets, first, words, Copies.arrayIndex(packed, packedAt, word), count, word);
        } else {
            MemorySegment stage = copier.stages.reserve(word, bytes);
            if (!pack) {
                Copies.bulk(packed, packedAt, stage, 0, bytes);
            }
            moveWords(start, offsets, first, copier.stages.array(word), 0, count, word);
            if (pack) {
                Copies.bulk(stage, 0, packed, packedAt, bytes);
            }
        }
        packedAt += bytes;
    }

    private void moveWords(long start, int[] offsets, int first, Object words, int at, int count, Element word) {
        Object scattered = Copies.arrayOf(memory);
        if (scattered instanceof long[] && words instanceof int[] halves) {
            WordLoops.moveHalves(pack, memory, start, offsets, first, halves, at, count);
            return;
        }
        int base;
        if (scattered == null) {
            BufferView view = copier.views.around(memory, start & -Long.BYTES);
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
