package io.rma4j.internal.loops;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;

/**
 * Combines runs of elements, by any operation but REPLACE and NO_OP, in loops that the compiler vectorises. That of JDK
 * 25 does so only if it can tell that no store changes what a later turn loads, which leaves three forms:
 *
 * <ul>
 *   <li>{@link #inArrays} uses one index for two arrays. It is fast almost at once, but data must be copied in and out.
 *   <li>{@link #withArray} has native memory and an array, which cannot overlap.
 *   <li>{@link #withBuffer} has two direct buffers, and loads four elements before it stores any.
 * </ul>
 *
 * <p>The last two work in place, but are hundreds of times slower until they are compiled: see {@link LoopTrials}. In
 * them {@code x} from index {@code o} and {@code y} from index {@code p} hold {@code n} of the element's {@link #bufferWord}s.
 * Each of their loops has a method of its own, as several would exceed what the compiler inlines into one.
 */
public final class ElementLoops {
    // Neither mask changes a value. They show the compiler that no index overflows, without which it does not
    // vectorise.
    static final int START_MASK = (1 << 30) - 1;
    static final int COUNT_MASK = (1 << 16) - 1;

    private ElementLoops() {}

    /** Returns what the loops with an array work on for an element: itself, or for a narrow one an int that holds several. */
    public static Element word(Element element) {
        return element.bytes() < Integer.BYTES ? Element.INT : element;
    }

    /** Returns what a loop on buffers works on for an element. With two buffers, that is a long for any integer. */
    public static Element bufferWord(Element element, boolean twoBuffers) {
        return twoBuffers && element.isInteger() ? Element.LONG : word(element);
    }

    /** Returns a buffer of words over some bytes. */
    public static Buffer view(ByteBuffer bytes, Element word) {
        if (word.isInteger()) {
            return word == Element.LONG ? bytes.asLongBuffer() : bytes.asIntBuffer();
        }
        return word == Element.DOUBLE ? bytes.asDoubleBuffer() : bytes.asFloatBuffer();
    }

    /** Returns whether the loops on buffers cover this. The others are bound by arithmetic, and would gain little. */
    public static boolean hasBufferLoop(Element element, Op op) {
        return element.bytes() >= Integer.BYTES || (op != Op.PRODUCT && op != Op.MIN && op != Op.MAX);
    }

    /**
     * Returns whether to use {@link #withBuffer} rather than {@link #withArray}. That follows where the operand lies, except
     * where an operation takes so many instructions that the wider vectors of the other form repay a copy.
     */
    public static boolean takesTwoBuffers(Element element, Op op, boolean operandHasBuffer) {
        boolean isCostly = op == Op.MIN || op == Op.MAX || (op == Op.PRODUCT && element.isInteger());
        return operandHasBuffer && (element == Element.LONG || !isCostly);
    }

    /** Combines the first {@code n} words of {@code y} into those of {@code x}. */
    public static void inArrays(Element element, Op op, Object x, Object y, int n) {
        if (element == Element.DOUBLE) {
            DoubleLoops.inArrays(op, (double[]) x, (double[]) y, n);
        } else if (element == Element.LONG) {
            LongLoops.inArrays(op, (long[]) x, (long[]) y, n);
        } else if (element == Element.FLOAT) {
            FloatLoops.inArrays(op, (float[]) x, (float[]) y, n);
        } else {
            IntLoops.inArrays(op, element, (int[]) x, (int[]) y, n);
        }
    }

    /** Stores in {@code x}, which is a view of all of {@code memory}. */
    public static void withArray(
            Element element, Op op, MemorySegment memory, Buffer x, int o, Object y, int p, int n) {
        if (element == Element.DOUBLE) {
            DoubleLoops.withArray(op, (DoubleBuffer) x, o, (double[]) y, p, n);
        } else if (element == Element.LONG) {
            LongLoops.withArray(op, (LongBuffer) x, o, (long[]) y, p, n);
        } else if (element == Element.FLOAT) {
            FloatLoops.withArray(op, (FloatBuffer) x, o, (float[]) y, p, n);
        } else {
            IntLoops.withArray(op, element, memory, (long) o * Integer.BYTES, (int[]) y, p, n);
        }
    }

    /** Stores in {@code x}. The count must be a multiple of four. */
    public static void withBuffer(Element element, Op op, Buffer x, int o, Buffer y, int p, int n) {
        if (element == Element.DOUBLE) {
            DoubleLoops.withBuffer(op, (DoubleBuffer) x, o, (DoubleBuffer) y, p, n);
        } else if (element == Element.FLOAT) {
            FloatLoops.withBuffer(op, (FloatBuffer) x, o, (FloatBuffer) y, p, n);
        } else {
            LongLoops.withBuffer(op, element, (LongBuffer) x, o, (LongBuffer) y, p, n);
        }
    }
}
