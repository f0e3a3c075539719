package io.rma4j.internal.memory;

import io.rma4j.Op;
import io.rma4j.internal.loops.BlockLoops;
import io.rma4j.internal.loops.ElementLoops;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Accumulates into one rank's native memory, for runs so short that describing them as {@link Span}s would take most of
 * the time. Callers have checked only the range. If anything else is out of the ordinary, such as a busy stripe or a
 * buffer that the JDK refuses, a method returns false and has changed nothing, and the caller takes the general path.
 * Safe for any thread.
 */
public final class ShortAccumulates {
    private final Kernels kernels;
    private final MemorySegment memory;
    private final Stripes stripes;
    private final Element element;
    private final Element word;
    private final Buffer words;

    /** @param bytes a direct buffer over all of the memory */
    public ShortAccumulates(Kernels kernels, MemorySegment memory, ByteBuffer bytes, Stripes stripes, Element element) {
        this.kernels = kernels;
        this.memory = memory;
        this.stripes = stripes;
        this.element = element;
        this.word = ElementLoops.word(element);
        this.words = ElementLoops.view(bytes, word);
    }

    /** Combines a whole array of the memory's element into it. */
    public boolean tryArray(long offset, Op op, Object array, long bytes) {
        if (!suits(offset, op, bytes) || !word.isArray(array)) {
            return false;
        }
        Workspace work = kernels.borrow();
        try {
            return tryCombine(work.combiner, offset, op, array, null, (int) bytes);
        } finally {
            work.giveBack();
        }
    }

    /**
     * Combines a whole segment into the memory.
     *
     * @param result if not null, gets the previous contents
     */
    public boolean trySegment(long offset, Op op, MemorySegment source, @Nullable MemorySegment result, long bytes) {
        Object array = Copies.arrayOf(source);
        // An array of another element may deserve the warning of Kernels.checkArray.
        boolean ordinary = Copies.isNative(source) || element.isArray(array);
        if (!ordinary || !suits(offset, op, bytes) || (result != null && !isApart(result, source, array, bytes))) {
            return false;
        }
        Workspace work = kernels.borrow();
        try {
            Object values;
            try {
                // The source may lie in the memory itself, so it is read before anything is written.
                values = array != null && Copies.isEntry(array, source, 0, word)
                        ? work.combiner.fromStart(word, array, Copies.arrayIndex(source, 0, word), (int) bytes)
                        : work.combiner.copyOf(word, source, (int) bytes);
            } catch (RuntimeException refused) {
                return false;
            }
            return tryCombine(work.combiner, offset, op, values, result, (int) bytes);
        } finally {
            work.giveBack();
        }
    }

    /** Returns whether the operation is legal, and the run is whole words that one stripe guards. */
    private boolean suits(long offset, @Nullable Op op, long bytes) {
        return op != null
                && Scalars.supports(element, op)
                && bytes > 0
                && bytes <= Combiner.STAGE_BYTES
                && ((offset | bytes) & (word.bytes() - 1)) == 0
                && Stripes.countBetween(offset, offset + bytes - 1) == 1;
    }

    /** Returns whether a result has the source's size, and is known to overlap neither the source nor the memory. */
    @SuppressWarnings("ReferenceEquality")
    private boolean isApart(MemorySegment result, MemorySegment source, @Nullable Object sourceArray, long bytes) {
        if (result.byteSize() != bytes) {
            return false;
        }
        if (!Copies.isNative(result)) {
            return sourceArray == null || Copies.arrayOf(result) != sourceArray;
        }
        long first = result.address();
        return (first + bytes <= memory.address() || first >= memory.address() + memory.byteSize())
                && (sourceArray != null || Math.abs(first - source.address()) >= bytes);
    }

    private boolean tryCombine(
            Combiner combiner, long offset, Op op, Object values, @Nullable MemorySegment result, int bytes) {
        if (!stripes.tryLock(offset)) {
            return false;
        }
        try {
            if (result != null && !tryFetch(offset, result, bytes)) {
                return false;
            }
            int index = (int) (offset >> word.shift());
            if (op == Op.REPLACE) {
                BlockLoops.put(words, index, 0, values, 0, 0, bytes >> word.shift(), 1);
            } else if (op != Op.NO_OP) {
                combiner.combineWords(element, op, memory, words, index, values, bytes);
            }
            return true;
        } finally {
            stripes.unlock(offset);
        }
    }

    private boolean tryFetch(long offset, MemorySegment result, int bytes) {
        try {
            Copies.bulk(memory, offset, result, 0, bytes);
            return true;
        } catch (RuntimeException refused) {
            return false;
        }
    }
}
