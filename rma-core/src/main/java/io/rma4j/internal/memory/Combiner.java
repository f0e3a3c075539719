package io.rma4j.internal.memory;

import io.rma4j.Op;
import io.rma4j.internal.loops.BlockLoops;
import io.rma4j.internal.loops.ElementLoops;
import io.rma4j.internal.loops.LoopTrials;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Combines runs of elements in memory of any kind, by choosing one of the forms of {@link ElementLoops} and copying
 * whatever that cannot reach in place. For one thread.
 */
final class Combiner {

    /** The most bytes for one loop. */
    private static final int STEP_BYTES = 32 << 10;

    /** The most bytes that are copied for one loop, which stay in the nearest cache until it has run. */
    static final int STAGE_BYTES = 8 << 10;

    /** The bytes of the widest turn of a loop: four longs. */
    private static final int TURN_BYTES = 32;

    /** Fewer bytes than this are always copied, as that costs no more than finding views, let alone making them. */
    private static final int VIEW_BYTES = 512;

    private final ArrayStages targets = new ArrayStages();
    private final ArrayStages operands = new ArrayStages();
    private final Span operand = new Span();
    private final boolean assumeCompiled;

    // Made when first needed.
    private @Nullable LoopTrials trials;
    private @Nullable MixedCombiner mixed;
    private BufferView.@Nullable Cache views;

    Combiner(boolean assumeCompiled) {
        this.assumeCompiled = assumeCompiled;
    }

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
        // The other operations commute, so the result may be either operand.
        boolean isLeft = isSamePlace(left, leftAt, result, resultAt);
        boolean isRight = !isLeft && isSamePlace(right, rightAt, result, resultAt);
        operand.reset(isRight ? left : right, isRight ? leftAt : rightAt, null);
        try {
            if (isLeft || isRight) {
                combineInto(element, op, result, resultAt, operand, bytes);
                return;
            }
            for (long done = 0; done < bytes; done += STAGE_BYTES) {
                int part = (int) Math.min(STAGE_BYTES, bytes - done);
                throughStage(element, op, left, leftAt + done, operand, result, resultAt + done, part);
            }
        } finally {
            operand.clear();
        }
    }

    /** Combines the next bytes of {@code values} into memory, by any operation but REPLACE and NO_OP. */
    void combineInto(Element element, Op op, MemorySegment into, long at, Span values, long bytes) {
        if (at < 0 || bytes > into.byteSize() - at) {
            // The loops index whole arrays and views, which may reach beyond the segment.
            throw new IndexOutOfBoundsException(
                    op + " of " + bytes + " bytes at " + at + " lies outside " + into.byteSize() + " bytes");
        }
        for (long done = 0; done < bytes; ) {
            int wanted = (int) Math.min(STEP_BYTES, bytes - done);
            int step = wanted >= VIEW_BYTES ? inPlace(element, op, into, at + done, values, wanted & -TURN_BYTES) : 0;
            if (step == 0) {
                step = Math.min(STAGE_BYTES, wanted);
                throughStage(element, op, into, at + done, values, into, at + done, step);
            }
            done += step;
        }
    }

    /** Returns an array for up to {@link #STAGE_BYTES} of the left operand, which {@link #combineStaged} works on. */
    MemorySegment stage(Element element, int bytes) {
        return targets.reserve(ElementLoops.word(element), bytes);
    }

    /** Combines the next bytes of {@code values} into the {@link #stage}, by any operation but REPLACE and NO_OP. */
    void combineStaged(Element element, Op op, Span values, int bytes) {
        assert op != Op.REPLACE && op != Op.NO_OP && Scalars.supports(element, op)
                : op + " of " + element + "s has no loop";
        Element word = ElementLoops.word(element);
        // A last word may be only partly filled, as only the data is copied back.
        int words = (bytes + word.bytes() - 1) >> word.shift();
        Object array = word == element ? values.arrayOf(word) : null;
        if (array != null && bytes <= values.memory().byteSize() - values.offset()) {
            array = fromStart(word, array, values.arrayIndex(word), bytes);
            values.advance(bytes);
        } else {
            values.read(operands.reserve(word, bytes), 0, bytes);
            array = operands.array(word);
        }
        inStage(element, op, array, words);
    }

    /** Combines the first words of an array into the {@link #stage}. What follows them there may change too. */
    private void inStage(Element element, Op op, Object values, int words) {
        Element word = ElementLoops.word(element);
        boolean isShort = words < ArrayStages.FEWEST_ENTRIES && Array.getLength(values) < ArrayStages.FEWEST_ENTRIES;
        Object right = isShort ? copyOfEntries(word, values, 0, words) : values;
        // A loop that is compiled after runs of only one or two words gets no vectors, and stays slow for long runs.
        ElementLoops.inArrays(element, op, targets.array(word), right, Math.max(words, ArrayStages.FEWEST_ENTRIES));
    }

    /** Returns an array that begins with some entries of another, as {@link ElementLoops#inArrays} needs. */
    Object fromStart(Element word, Object array, int index, int bytes) {
        return index == 0 ? array : copyOfEntries(word, array, index, bytes >> word.shift());
    }

    private Object copyOfEntries(Element word, Object array, int index, int words) {
        var _ = operands.reserve(word, words << word.shift());
        System.arraycopy(array, index, operands.array(word), 0, words);
        return operands.array(word);
    }

    /** Returns an array of words that begins with a copy of some memory. */
    Object copyOf(Element word, MemorySegment values, int bytes) {
        Copies.bulk(values, 0, operands.reserve(word, bytes), 0, bytes);
        return operands.array(word);
    }

    /**
     * Combines the first bytes of an array into a view of all of some native memory, by any operation but REPLACE and
     * NO_OP. Both hold the element's {@link ElementLoops#word}s, and there are at most {@link #STAGE_BYTES}.
     */
    void combineWords(Element element, Op op, MemorySegment memory, Buffer into, int index, Object values, int bytes) {
        Element word = ElementLoops.word(element);
        int words = bytes >> word.shift();
        if (ElementLoops.hasBufferLoop(element, op) && trials().allows(false, element, op, bytes)) {
            ElementLoops.withArray(element, op, memory, into, index, values, 0, words);
            return;
        }
        var _ = targets.reserve(word, bytes);
        Object stage = targets.array(word);
        BlockLoops.get(into, index, 0, stage, 0, 0, words, 1);
        inStage(element, op, values, words);
        BlockLoops.put(into, index, 0, stage, 0, 0, words, 1);
    }

    /** Returns the counterpart of {@link #stage} for {@link #combineMixed}. */
    MemorySegment mixedStage(int bytes) {
        return targets.reserve(Element.BYTE, bytes);
    }

    /** Does what {@link #combineStaged} does for a type of several elements, from a position in its data on. */
    void combineMixed(Shape type, long position, Op op, Span values, int bytes) {
        values.read(operands.reserve(Element.BYTE, bytes), 0, bytes);
        mixed = mixed != null ? mixed : new MixedCombiner();
        mixed.combine(type, position, op, targets.bytes(), operands.bytes(), bytes);
    }

    private void throughStage(
            Element element, Op op, MemorySegment left, long at, Span right, MemorySegment to, long toAt, int bytes) {
        MemorySegment stage = stage(element, bytes);
        Copies.bulk(left, at, stage, 0, bytes);
        combineStaged(element, op, right, bytes);
        Copies.bulk(stage, 0, to, toAt, bytes);
    }

    /** Returns how many of the bytes it has combined without copying the target: none, if no loop for that is ready. */
    private int inPlace(Element element, Op op, MemorySegment into, long at, Span values, int bytes) {
        if (!BufferView.suits(into) || !ElementLoops.hasBufferLoop(element, op)) {
            return 0;
        }
        boolean valuesHaveView = values.isContiguous() && BufferView.suits(values.memory());
        boolean twoBuffers = ElementLoops.takesTwoBuffers(element, op, valuesHaveView);
        if (!trials().allows(twoBuffers, element, op, Math.min(bytes, STAGE_BYTES))) {
            return 0;
        }
        Element word = ElementLoops.bufferWord(element, twoBuffers);
        int shift = word.shift();
        BufferView x = view(into, at);
        int o = x.indexOf(into, at) >> shift;
        Object operandArray = values.arrayOf(word);
        if (twoBuffers) {
            BufferView y = view(values.memory(), values.offset());
            int p = y.indexOf(values.memory(), values.offset()) >> shift;
            ElementLoops.withBuffer(element, op, x.as(word), o, y.as(word), p, bytes >> shift);
        } else if (operandArray != null) {
            ElementLoops.withArray(
                    element, op, x.memory, x.as(word), o, operandArray, values.arrayIndex(word), bytes >> shift);
        } else {
            int part = Math.min(bytes, STAGE_BYTES);
            values.read(operands.reserve(word, part), 0, part);
            ElementLoops.withArray(element, op, x.memory, x.as(word), o, operands.array(word), 0, part >> shift);
            return part;
        }
        values.advance(bytes);
        return bytes;
    }

    private LoopTrials trials() {
        if (trials == null) {
            trials = new LoopTrials(assumeCompiled);
        }
        return trials;
    }

    private BufferView view(MemorySegment memory, long offset) {
        if (views == null) {
            views = new BufferView.Cache();
        }
        return views.around(memory, offset);
    }

    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"}) // Identity only spares the slower test.
    private static boolean isSamePlace(MemorySegment a, long at, MemorySegment b, long bAt) {
        return a == b
                ? at == bAt
                : a.address() + at == b.address() + bAt
                        && a.asOverlappingSlice(b).isPresent();
    }
}
