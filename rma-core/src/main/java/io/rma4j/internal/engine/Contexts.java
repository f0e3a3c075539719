package io.rma4j.internal.engine;

import io.rma4j.RmaException;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A rank's contexts by handle. A handle is a slot and a generation, so that a late record for a released context is not
 * taken for its successor's. It needs the progress lock.
 */
final class Contexts {
    /** The most communicators and windows that a rank may have at once. */
    static final int LIMIT = 1 << 16;

    private final ArrayDeque<Integer> released = new ArrayDeque<>(0);
    private @Nullable Context[] slots = new Context[4];
    private int used;

    int reserve(int rank) {
        if (!released.isEmpty()) {
            return (released.removeFirst() + LIMIT) & Integer.MAX_VALUE;
        }
        if (used == LIMIT) {
            throw new RmaException("rank " + rank + ": " + LIMIT
                    + " communicators and windows are open, which is the limit; close some on every rank");
        }
        if (used == slots.length) {
            slots = Arrays.copyOf(slots, 2 * used);
        }
        return used++;
    }

    void bind(Context context) {
        slots[context.handle() % LIMIT] = context;
    }

    void release(int handle) {
        slots[handle % LIMIT] = null;
        released.add(handle);
    }

    @Nullable
    Context find(int handle) {
        int slot = handle & (LIMIT - 1);
        Context context = slot < slots.length ? slots[slot] : null;
        return context != null && context.handle() == handle ? context : null;
    }

    /** It allocates nothing, as the failure may be a lack of memory. */
    void markEnded() {
        for (Context context : slots) {
            if (context != null && context.whenEnded != null) {
                context.whenEnded.run();
            }
        }
    }

    void releaseAll() {
        for (Context context : slots) {
            if (context != null) {
                context.closing().release();
            }
        }
    }
}
