package io.rma4j.internal.memory;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Copies and combines bulk data in memory of any kind, for one rank. Safe for any thread: each call borrows a {@link
 * Workspace}, so nothing is allocated once there are as many of those as threads that call at the same time.
 *
 * <p>Callers have checked all ranges.
 */
public final class Kernels {
    /** An accumulate packs a target whose blocks are shorter than this, as a loop for each would cost more. */
    private static final int LONG_BLOCK = 512;

    // The first calls combine a few elements one by one, so that the start of a job loads no loops.
    private static final int FEW = 16;
    private static final int FIRST_CALLS = 64;

    private final String logPrefix;
    private final boolean assumeCompiled;

    /** The thread that made the rank makes most of its calls in most programs, so it has workspaces of its own. */
    private final long maker = Thread.currentThread().threadId();

    private @Nullable Workspace ownWorkspaces;
    private volatile @Nullable Workspace workspaces;
    private volatile boolean hasWarned;

    /** It only guides a choice, so races are harmless. */
    private int calls;

    public Kernels() {
        this("");
    }

    /** Makes the kernels of a job whose log lines begin with a text. */
    public Kernels(String logPrefix) {
        this(logPrefix, false);
    }

    /** @param assumeCompiled whether to use every loop from the first call on, as a test of them needs */
    Kernels(String logPrefix, boolean assumeCompiled) {
        this.logPrefix = logPrefix;
        this.assumeCompiled = assumeCompiled;
    }

    /** Warns, the first time, of an array of floating-point numbers that is summed or multiplied as another type. */
    public void checkArray(int rank, String call, MemorySegment values, Element element, Op op) {
        if (values.isNative() || (op != Op.SUM && op != Op.PRODUCT) || hasWarned) {
            return;
        }
        Object array = values.heapBase().orElse(null);
        Element actual =
                array instanceof double[] ? Element.DOUBLE : array instanceof float[] ? Element.FLOAT : element;
        if (actual != element) {
            hasWarned = true;
            LoggerFactory.getLogger("io.rma4j")
                    .warn(
                            "{}rank {}: {} takes the {} of {}s, but is given a {}[], whose bits it reads unconverted",
                            logPrefix,
                            rank,
                            call,
                            op,
                            element,
                            actual);
        }
    }

    /** Combines values into the bytes of {@code into}, which are the left operand. */
    public void combine(
            Element element, Op op, MemorySegment into, long at, MemorySegment values, long valuesAt, long bytes) {
        combine(element, op, into, at, values, valuesAt, into, at, bytes);
    }

    /** Stores {@code left op right} in the result, which may be the very bytes of either operand. */
    public void combine(
            Element element,
            Op op,
            MemorySegment left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            MemorySegment result,
            long resultAt,
            long bytes) {
        if (calls < FIRST_CALLS && bytes >> element.shift() <= FEW) {
            calls++;
            for (long at = 0; at < bytes; at += element.bytes()) {
                long a = Scalars.load(element, left, leftAt + at);
                long b = Scalars.load(element, right, rightAt + at);
                Scalars.store(element, result, resultAt + at, Scalars.combine(element, op, a, b));
            }
            return;
        }
        Workspace work = borrow();
        try {
            work.combiner.combine(element, op, left, leftAt, right, rightAt, result, resultAt, bytes);
        } finally {
            work.giveBack();
        }
    }

    /** Copies the next bytes of one span to those of another. Both must be reset before they are used again. */
    public void copy(Span from, Span to, long bytes) {
        if (to.isContiguous()) {
            from.read(to.memory(), to.offset(), bytes);
        } else if (from.isContiguous()) {
            to.write(from.memory(), from.offset(), bytes);
        } else if (!from.tryCopyBlocks(to, bytes)) {
            Workspace work = borrow();
            try {
                for (long left = bytes; left > 0; left -= Workspace.STAGE_BYTES) {
                    from.read(work.stage(), 0, Math.min(left, Workspace.STAGE_BYTES));
                    to.write(work.stage(), 0, Math.min(left, Workspace.STAGE_BYTES));
                }
            } finally {
                work.giveBack();
            }
        }
    }

    /**
     * Combines a source into a window's memory, atomically for each element. The spans must be reset afterwards.
     *
     * @param waitUntilFree is given an offset whose stripe is busy, and returns when it is worth trying again
     * @param element the target's element, if it has no type
     * @param result if not null, gets the previous contents
     */
    public void accumulate(
            Stripes stripes,
            LongConsumer waitUntilFree,
            Span target,
            Element element,
            Op op,
            Span source,
            @Nullable Span result,
            long bytes) {
        Workspace work = borrow();
        try {
            if (result == null
                    || op == Op.NO_OP
                    || source.memory().asOverlappingSlice(result.memory()).isEmpty()) {
                accumulateAll(work, stripes, waitUntilFree, target, element, op, source, result, bytes);
                return;
            }
            // The previous contents must not replace values that have yet to be read.
            for (long left = bytes, piece; left > 0; left -= piece) {
                piece = left <= Workspace.STAGE_BYTES ? left : target.wholeElements(Workspace.STAGE_BYTES);
                Span old = work.old.reset(work.stage(), 0, null);
                accumulateAll(work, stripes, waitUntilFree, target, element, op, source, old, piece);
                result.write(work.stage(), 0, piece);
            }
        } finally {
            work.giveBack();
        }
    }

    /**
     * Combines packed values into the next bytes of {@code target}, until done or a stripe is busy.
     *
     * @param old if not null, gets the previous contents, packed from {@code oldAt}
     * @return the number of bytes done, which {@code target} has passed
     */
    public long tryAccumulate(
            Stripes stripes,
            Span target,
            Element element,
            Op op,
            MemorySegment values,
            long valuesAt,
            @Nullable MemorySegment old,
            long oldAt,
            long bytes) {
        Workspace work = borrow();
        try {
            Span source = work.values.reset(values, valuesAt, null);
            Span result = old == null ? null : work.old.reset(old, oldAt, null);
            return accumulateSome(work, stripes, target, element, op, source, result, bytes);
        } finally {
            work.values.clear();
            work.old.clear();
            work.giveBack();
        }
    }

    Workspace borrow() {
        if (Thread.currentThread().threadId() == maker) {
            Workspace own = ownWorkspaces;
            if (own == null) {
                own = new Workspace(assumeCompiled, false);
                ownWorkspaces = own;
            }
            return own.borrow();
        }
        Workspace first = workspaces;
        if (first == null) {
            first = new Workspace(assumeCompiled, true);
            workspaces = first;
        }
        return first.borrow();
    }

    private static void accumulateAll(
            Workspace work,
            Stripes stripes,
            LongConsumer waitUntilFree,
            Span target,
            Element element,
            Op op,
            Span source,
            @Nullable Span old,
            long bytes) {
        long left = bytes;
        while ((left -= accumulateSome(work, stripes, target, element, op, source, old, left)) > 0) {
            waitUntilFree.accept(target.offset());
        }
    }

    /**
     * Returns the number of bytes done. If they are not all, the stripe of the target's next byte was busy.
     */
    private static long accumulateSome(
            Workspace work,
            Stripes stripes,
            Span target,
            Element element,
            Op op,
            Span source,
            @Nullable Span old,
            long bytes) {
        Shape type = target.isContiguous() ? null : target.type();
        assert type == null || bytes <= type.size() - target.position()
                : op + " of " + bytes + " bytes from position " + target.position() + " overruns " + type;
        boolean packs = type != null && type.hasBlocksBelow(LONG_BLOCK);
        MemorySegment memory = target.memory();
        long done = 0;
        while (done < bytes) {
            if (type != null && packs) {
                long piece = accumulatePacked(work, stripes, target, type, op, source, old, bytes - done);
                done += piece;
                if (piece > 0) {
                    continue;
                }
            }
            // Run by run, as far as one stripe guards the target.
            long at = target.offset();
            long block = at & -Stripes.BLOCK;
            if (!stripes.tryLock(block)) {
                break;
            }
            try {
                for (; done < bytes && (at & -Stripes.BLOCK) == block; at = target.offset()) {
                    long run = Math.min(Math.min(bytes - done, target.run()), block + Stripes.BLOCK - at);
                    apply(work, target.element(element), op, memory, at, source, old, run);
                    target.advance(run);
                    done += run;
                }
            } finally {
                stripes.unlock(block);
            }
        }
        return done;
    }

    /**
     * Packs a piece of the target, combines it and unpacks it, under all the stripes that it may touch.
     * Returns 0 if one of them stays busy.
     */
    private static long accumulatePacked(
            Workspace work,
            Stripes stripes,
            Span target,
            Shape type,
            Op op,
            Span source,
            @Nullable Span old,
            long bytes) {
        Element element = type.element();
        int piece = (int) (bytes <= Combiner.STAGE_BYTES ? bytes : target.wholeElements(Combiner.STAGE_BYTES));
        long position = target.position();
        long lowest = target.lowest(type);
        int count = Stripes.countBetween(lowest, target.highest(type, piece));
        MemorySegment packed = element != null ? work.combiner.stage(element, piece) : work.combiner.mixedStage(piece);
        if (!stripes.tryLockRange(lowest, count)) {
            return 0;
        }
        try {
            if (old != null || op != Op.REPLACE) {
                target.read(packed, 0, piece);
            }
            if (old != null) {
                old.write(packed, 0, piece);
            }
            if (op == Op.REPLACE) {
                source.read(packed, 0, piece);
            } else if (op != Op.NO_OP && element != null) {
                work.combiner.combineStaged(element, op, source, piece);
            } else if (op != Op.NO_OP) {
                work.combiner.combineMixed(type, position, op, source, piece);
            }
            if (op != Op.NO_OP) {
                target.seek(position);
                target.write(packed, 0, piece);
            }
            target.seek(position + piece);
            return piece;
        } finally {
            stripes.unlockRange(lowest, count);
        }
    }

    private static void apply(
            Workspace work,
            Element element,
            Op op,
            MemorySegment memory,
            long at,
            Span source,
            @Nullable Span old,
            long bytes) {
        if (old != null) {
            old.write(memory, at, bytes);
        }
        if (op == Op.REPLACE) {
            source.read(memory, at, bytes);
        } else if (op != Op.NO_OP) {
            work.combiner.combineInto(element, op, memory, at, source, bytes);
        }
    }
}
