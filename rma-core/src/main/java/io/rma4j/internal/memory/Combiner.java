package io.rma4j.internal.memory;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Combines runs of elements in memory of any kind, by bringing them into a form on which the compiler vectorises a loop.
 * For one thread.
 *
 * <p>The compiler of JDK 25 vectorises a loop only if it can tell that no store changes what a later turn loads. It
 * can for a direct buffer and an array, so that is the general form, {@code withArray}: either of the two takes the
 * result, and other memory is first copied to the one that is missing. For long runs in two buffers, where that copy
 * would nearly double the time, {@code withBuffer} loads four elements before it stores any. In both, {@code x} from
 * index {@code o} and {@code y} from index {@code p} hold {@code n} elements. Each loop has a method of its own, so
 * that it is compiled once and soon.
 */
final class Combiner {
    // Neither mask changes a value. They show the compiler that no index overflows, without which it does not
    // vectorise.
    static final int START_MASK = (1 << 30) - 1;
    static final int COUNT_MASK = (1 << 16) - 1;

    static final int ALIGNMENT = 64;

    /** The most bytes for one loop. */
    private static final int STEP_BYTES = 32 << 10;

    /** The most bytes that are copied for one loop, which stay in the nearest cache until it has run. */
    private static final int STAGE_BYTES = 8 << 10;

    /** Native memory is copied when there is less of it than this, as finding or making a view may cost more. */
    private static final int VIEW_BYTES = 1 << 10;

    private final BufferView.Cache views = new BufferView.Cache();
    private final ArrayStages arrays = new ArrayStages();
    private final Span operand = new Span();
    private @Nullable MemorySegment nativeStage;

    /** Stores {@code left op right} in the result, which may be the very bytes of either operand. */
    void combine(
            Element element,
            Op op,
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment result,
            long resultAt,
            long bytes) {
        if (op == Op.REPLACE || op == Op.NO_OP) {
            Copies.bulk(op == Op.NO_OP ? left : right, op == Op.NO_OP ? leftAt : rightAt, result, resultAt, bytes);
            return;
        }
        // The other operations commute, so the result may begin as either operand.
        boolean isLeft = isSamePlace(left, leftAt, result, resultAt);
        boolean isRight = !isLeft && isSamePlace(right, rightAt, result, resultAt);
        operand.reset(isRight ? left : right, isRight ? leftAt : rightAt, null);
        try {
            for (long done = 0, part; done < bytes; done += part) {
                part = isLeft || isRight ? bytes : Math.min(STAGE_BYTES, bytes - done);
                if (!isLeft && !isRight) {
                    Copies.bulk(left, leftAt + done, result, resultAt + done, part);
                }
                combineInto(element, op, result, resultAt + done, operand, part);
            }
        } finally {
            operand.clear();
        }
    }

    /** Combines the next bytes of {@code values} into memory, by any operation but REPLACE and NO_OP. */
    void combineInto(Element element, Op op, MemorySegment into, long at, Span values, long bytes) {
        Element word = element.bytes() < Integer.BYTES ? Element.INT : element;
        for (long done = 0; done < bytes; ) {
            int step = (int) Math.min(STEP_BYTES, bytes - done) & -word.bytes();
            Object array = Copies.arrayOf(into, at + done, word);
            if (step > 0 && array != null) {
                done += intoArray(element, op, word, array, Copies.arrayIndex(into, at + done, word), values, step);
            } else if (step > 0 && BufferView.suits(into)) {
                done += intoNative(element, op, word, into, at + done, values, step);
            } else {
                done += staged(element, op, word, into, at + done, values, (int) Math.min(STAGE_BYTES, bytes - done));
            }
        }
    }

    // Each of these three does some of the bytes, and returns how many.

    private int intoNative(Element element, Op op, Element word, MemorySegment into, long at, Span values, int bytes) {
        BufferView view = views.around(into, at);
        Buffer x = view.as(word);
        int o = view.indexOf(into, at) >> word.shift();
        Object array = values.arrayOf(word);
        if (array != null) {
            withArray(element, op, x, o, array, values.arrayIndex(word), bytes >> word.shift(), false);
            values.advance(bytes);
            return bytes;
        }
        if (isWorthView(values, bytes) && IntLoops.hasBufferLoop(op, element)) {
            BufferView other = views.around(values.memory(), values.offset());
            int p = other.indexOf(values.memory(), values.offset()) >> word.shift();
            int n = (bytes >> word.shift()) & -4;
            withBuffer(element, op, x, o, other.as(word), p, n);
            values.advance((long) n << word.shift());
            return n << word.shift();
        }
        int part = Math.min(bytes, STAGE_BYTES);
        values.read(arrays.reserve(word, part), 0, part);
        withArray(element, op, x, o, arrays.array(word), 0, part >> word.shift(), false);
        return part;
    }

    private int intoArray(Element element, Op op, Element word, Object array, int index, Span values, int bytes) {
        boolean inPlace = isWorthView(values, bytes);
        int part = inPlace ? bytes : Math.min(bytes, STAGE_BYTES);
        MemorySegment memory = inPlace ? values.memory() : nativeStage();
        long at = inPlace ? values.offset() : 0;
        if (inPlace) {
            values.advance(part);
        } else {
            values.read(memory, 0, part);
        }
        BufferView view = views.around(memory, at);
        int o = view.indexOf(memory, at) >> word.shift();
        withArray(element, op, view.as(word), o, array, index, part >> word.shift(), true);
        return part;
    }

    /** Copies both operands. A last word may be only partly filled, as no more than the data is copied back. */
    private int staged(Element element, Op op, Element word, MemorySegment into, long at, Span values, int bytes) {
        int n = Math.ceilDiv(bytes, word.bytes());
        MemorySegment stage = nativeStage();
        Copies.bulk(into, at, stage, 0, bytes);
        values.read(arrays.reserve(word, n << word.shift()), 0, bytes);
        withArray(element, op, views.around(stage, 0).as(word), 0, arrays.array(word), 0, n, false);
        Copies.bulk(stage, 0, into, at, bytes);
        return bytes;
    }

    private static void withArray(Element element, Op op, Buffer x, int o, Object y, int p, int n, boolean intoArray) {
        if (element == Element.DOUBLE) {
            DoubleLoops.withArray(op, (DoubleBuffer) x, o, (double[]) y, p, n, intoArray);
        } else if (element == Element.LONG) {
            LongLoops.withArray(op, (LongBuffer) x, o, (long[]) y, p, n, intoArray);
        } else if (element == Element.FLOAT) {
            FloatLoops.withArray(op, (FloatBuffer) x, o, (float[]) y, p, n, intoArray);
        } else {
            IntLoops.withArray(op, element, (IntBuffer) x, o, (int[]) y, p, n, intoArray);
        }
    }

    private static void withBuffer(Element element, Op op, Buffer x, int o, Buffer y, int p, int n) {
        if (element == Element.DOUBLE) {
            DoubleLoops.withBuffer(op, (DoubleBuffer) x, o, (DoubleBuffer) y, p, n);
        } else if (element == Element.LONG) {
            LongLoops.withBuffer(op, (LongBuffer) x, o, (LongBuffer) y, p, n);
        } else if (element == Element.FLOAT) {
            FloatLoops.withBuffer(op, (FloatBuffer) x, o, (FloatBuffer) y, p, n);
        } else {
            IntLoops.withBuffer(op, element, (IntBuffer) x, o, (IntBuffer) y, p, n);
        }
    }

    private static boolean isWorthView(Span values, int bytes) {
        return bytes >= VIEW_BYTES && values.isContiguous() && values.isSegment() && BufferView.suits(values.memory());
    }

    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"}) // Identity only spares the slower test.
    private static boolean isSamePlace(MemorySegment a, long at, MemorySegment b, long bAt) {
        return a == b
                ? at == bAt
                : a.address() + at == b.address() + bAt
                        && a.asOverlappingSlice(b).isPresent();
    }

    private MemorySegment nativeStage() {
        if (nativeStage == null) {
            nativeStage = Arena.ofAuto().allocate(STAGE_BYTES, ALIGNMENT);
        }
        return nativeStage;
    }
}
