package io.rma4j.internal.memory;

import io.rma4j.Op;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies and combines bulk data in memory of any kind, for one rank. Safe for any thread: each call borrows a {@link
 * Workspace}, so nothing is allocated once there are as many of those as threads that call at the same time.
 *
 * <p>Callers have checked all ranges.
 */
public final class Kernels {
    private final Workspace workspaces = new Workspace();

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
        Workspace work = workspaces.borrow();
        try {
            work.loops.combine(element, op, left, leftAt, right, rightAt, result, resultAt, bytes);
        } finally {
            work.giveBack();
        }
    }

    /** Copies the next bytes of one span to those of another. Both must be reset before they are used again. */
    public void copy(Span from, Span to, long bytes) {
        if (to.isContiguous() && (to.isSegment() || !from.isContiguous())) {
            from.read(to.memory(), to.offset(), bytes);
        } else if (from.isContiguous()) {
            to.write(from.memory(), from.offset(), bytes);
        } else {
            Workspace work = workspaces.borrow();
            try {
                for (long left = bytes; left > 0; left -= Workspace.STAGE_BYTES) {
                    from.read(work.values(), 0, Math.min(left, Workspace.STAGE_BYTES));
                    to.write(work.values(), 0, Math.min(left, Workspace.STAGE_BYTES));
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
        Workspace work = workspaces.borrow();
        try {
            boolean staged = result != null || !source.isContiguous() || !source.isSegment();
            MemorySegment values = staged ? work.values() : source.memory();
            MemorySegment old = result != null ? work.old() : null;
            long at = staged ? 0 : source.offset();
            for (long left = bytes, piece; left > 0; left -= piece) {
                piece = !staged || left <= Workspace.STAGE_BYTES ? left : target.wholeElements(Workspace.STAGE_BYTES);
                if (staged && op != Op.NO_OP) {
                    source.read(values, 0, piece);
                }
                long done = tryAccumulate(stripes, target, element, op, values, at, old, 0, piece);
                while (done < piece) {
                    waitUntilFree.accept(target.offset());
                    done += tryAccumulate(stripes, target, element, op, values, at + done, old, done, piece - done);
                }
                if (result != null) {
                    result.write(work.old(), 0, piece);
                }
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
        MemorySegment memory = target.memory();
        long done = 0;
        while (done < bytes && stripes.tryLock(target.offset())) {
            long block = target.offset() & -Stripes.BLOCK;
            try {
                for (long at = target.offset(); done < bytes && (at & -Stripes.BLOCK) == block; at = target.offset()) {
                    long run = Math.min(Math.min(bytes - done, target.run()), block + Stripes.BLOCK - at);
                    if (old != null) {
                        Copies.bulk(memory, at, old, oldAt + done, run);
                    }
                    if (op == Op.REPLACE) {
                        Copies.bulk(values, valuesAt + done, memory, at, run);
                    } else if (op != Op.NO_OP) {
                        combine(target.element(element), op, memory, at, values, valuesAt + done, run);
                    }
                    target.advance(run);
                    done += run;
                }
            } finally {
                stripes.unlock(block);
            }
        }
        return done;
    }
}
