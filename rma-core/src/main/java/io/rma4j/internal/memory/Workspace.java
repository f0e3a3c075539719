package io.rma4j.internal.memory;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The spans and the room that one call of {@link Kernels} works with. Workspaces form lists. */
final class Workspace {
    static final int STAGE_BYTES = 16 << 10;

    /** When more threads than this call at once, each of the others makes a workspace for one call. */
    private static final int MOST_KEPT = 64;

    final Combiner combiner;
    final Span values = new Span();
    final Span old = new Span();

    private final boolean assumeCompiled;

    /** Null if only one thread uses this workspace, which then needs no atomic instruction. */
    private final @Nullable AtomicInteger borrowed;

    private boolean isInUse;
    private volatile @Nullable Workspace next;
    private @Nullable MemorySegment stage;

    Workspace(boolean assumeCompiled, boolean shared) {
        this.assumeCompiled = assumeCompiled;
        borrowed = shared ? new AtomicInteger() : null;
        combiner = new Combiner(assumeCompiled);
    }

    /** Returns the first free workspace from this one on. Threads that race to add one lose only a spare. */
    Workspace borrow() {
        Workspace work = this;
        for (int length = 1; !work.tryTake(); length++) {
            Workspace following = work.next;
            if (following == null) {
                following = new Workspace(assumeCompiled, borrowed != null);
                work.next = length < MOST_KEPT ? following : null;
            }
            work = following;
        }
        return work;
    }

    void giveBack() {
        if (borrowed != null) {
            borrowed.setRelease(0);
        } else {
            isInUse = false;
        }
    }

    /** Even a workspace of one thread can be in use, when a call that waits for a stripe runs a handler. */
    private boolean tryTake() {
        if (borrowed != null) {
            return borrowed.compareAndSet(0, 1);
        }
        boolean wasFree = !isInUse;
        isInUse = true;
        return wasFree;
    }

    /** Returns room for {@link #STAGE_BYTES} on their way from one span to another. */
    MemorySegment stage() {
        if (stage == null) {
            stage = MemorySegment.ofArray(new long[STAGE_BYTES / Long.BYTES]);
        }
        return stage;
    }
}
