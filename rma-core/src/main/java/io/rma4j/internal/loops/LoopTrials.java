package io.rma4j.internal.loops;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Keeps data away from a loop on buffers until that has been compiled. Such a loop halves the time of a long run, but
 * takes the compiler a tenth of a second, and until then is hundreds of times slower than {@link ElementLoops#inArrays}.
 * So once a loop has been wanted for much data, it is run now and then on a few zeros, which leads the compiler to it,
 * and is timed beside the loop on arrays. That shows when the compiler is done, and whether it has vectorised the loop.
 * The clock never changes a result. For one thread.
 */
public final class LoopTrials {
    /** A program that combines less than this, some 20 ms of work, is spared the compiling. */
    private static final long BYTES_BEFORE_TRIALS = 256L << 20;

    /** The work of a call, apart from its data, counts as this many bytes. */
    private static final int CALL_BYTES = 1 << 10;

    /** The bytes between two trials for each nanosecond of the first, which gives trials about a fifth of the time. */
    private static final int BYTES_PER_NANO = 64;

    /** After each so many trials they become rarer, as this JVM may have no optimising compiler. */
    private static final int PATIENCE = 4096;

    private static final int TRIAL_BYTES = 8 << 10;

    /** A loop on buffers spares three copies. Each counts twice, since real data is not all in the nearest cache. */
    private static final int COPIES = 6;

    private static final int OPS = Op.values().length;
    private static final int LOOPS = 2 * Element.COUNT * OPS;

    private final boolean[] fast = new boolean[LOOPS];

    /** The shortest time so far of the loop on arrays with its copies, or 0. */
    private final long[] arrayNanos = new long[LOOPS];

    private final long[] wanted = new long[LOOPS];
    private final int[] trials = new int[LOOPS];
    private final boolean assumeCompiled;
    private final @Nullable Object[] arrays = new Object[2 * Element.COUNT];
    private @Nullable MemorySegment zeros;

    /** @param assumeCompiled whether to allow every loop at once, as a test of them needs */
    public LoopTrials(boolean assumeCompiled) {
        this.assumeCompiled = assumeCompiled;
    }

    /**
     * Returns whether to use a loop for some bytes. If not, it notes that the loop was wanted, and may try it.
     *
     * @param twoBuffers whether it is {@link ElementLoops#withBuffer}, and not {@link ElementLoops#withArray}
     */
    @SuppressWarnings("EnumOrdinal") // It only indexes arrays.
    public boolean allows(boolean twoBuffers, Element element, Op op, int bytes) {
        int loop = (2 * element.code() + (twoBuffers ? 1 : 0)) * OPS + op.ordinal();
        if (fast[loop] || assumeCompiled) {
            return true;
        }
        wanted[loop] += bytes + CALL_BYTES;
        if (wanted[loop] >= BYTES_BEFORE_TRIALS) {
            long nanos = time(twoBuffers, element, op);
            long inArrays = timeInArrays(element, op);
            // The first time of the loop on arrays has nothing to correct it, should the thread have lost its core.
            fast[loop] = nanos < Math.min(inArrays, arrayNanos[loop]);
            arrayNanos[loop] = arrayNanos[loop] == 0 ? inArrays : Math.min(inArrays, arrayNanos[loop]);
            // A thread that lost its core during the trial must not put the next one off for long.
            long pause = Math.min(nanos * BYTES_PER_NANO, BYTES_BEFORE_TRIALS / 16);
            wanted[loop] -= pause * (1 + trials[loop]++ / PATIENCE);
        }
        return false;
    }

    private long time(boolean twoBuffers, Element element, Op op) {
        if (zeros == null) {
            // From an arena like the real data, as the compiled loop would be discarded on meeting another kind.
            zeros = Arena.ofAuto().allocate(TRIAL_BYTES, Long.BYTES);
        }
        Element word = ElementLoops.bufferWord(element, twoBuffers);
        Buffer x = ElementLoops.view(zeros.asByteBuffer().order(ByteOrder.nativeOrder()), word);
        Object y = array(word, 0);
        long start = System.nanoTime();
        if (twoBuffers) {
            ElementLoops.withBuffer(element, op, x, 0, x, 0, TRIAL_BYTES >> word.shift());
        } else {
            ElementLoops.withArray(element, op, zeros, x, 0, y, 0, TRIAL_BYTES >> word.shift());
        }
        return System.nanoTime() - start;
    }

    private long timeInArrays(Element element, Op op) {
        Element word = ElementLoops.word(element);
        Object x = array(word, 0);
        Object y = array(word, 1);
        long start = System.nanoTime();
        ElementLoops.inArrays(element, op, x, y, TRIAL_BYTES >> word.shift());
        for (int i = 0; i < COPIES; i++) {
            System.arraycopy(x, 0, y, 0, TRIAL_BYTES >> word.shift());
        }
        return System.nanoTime() - start;
    }

    /** Returns the first or the second array of zeros for a word. */
    private Object array(Element word, int which) {
        int index = 2 * word.code() + which;
        Object array = arrays[index];
        if (array == null) {
            array = Array.newInstance(word.layout().carrier(), TRIAL_BYTES >> word.shift());
            arrays[index] = array;
        }
        return array;
    }
}
