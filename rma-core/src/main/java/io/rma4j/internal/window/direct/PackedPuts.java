package io.rma4j.internal.window.direct;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Copies;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.window.route.Transfer;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Small puts through datatypes, whose data has been packed but not yet written to its target. A halo's cells share cache
 * lines with the cells that a neighbour writes. A rank that reads all its own before it writes any of the neighbour's
 * has those lines change cores less often. For one thread at a time.
 */
final class PackedPuts {
    /** The most data that is held. */
    static final int BYTES = 16 << 10;

    private static final int MOST_PUTS = 32;

    private final MemorySegment memory;

    private final @Nullable Shape[] types = new Shape[MOST_PUTS];
    private final long[] offsets = new long[MOST_PUTS];
    private final Span place = new Span();

    private MemorySegment packed = Buffer.NONE.memory();
    private int count;
    private int used;

    /** Takes the target's memory. */
    PackedPuts(MemorySegment memory) {
        this.memory = memory;
    }

    /** Packs a put that has a type at its target, unless there is no room for it. */
    boolean tryAdd(Transfer put) {
        if (count == MOST_PUTS || put.size > BYTES - used) {
            return false;
        }
        int size = (int) put.size;
        if (used + size > packed.byteSize()) {
            MemorySegment larger =
                    MemorySegment.ofArray(new long[Math.min(BYTES, 2 * Message.padded(used + size)) / Long.BYTES]);
            Copies.bulk(packed, 0, larger, 0, used);
            packed = larger;
        }
        put.source.read(packed, used, size);
        types[count] = put.targetType;
        offsets[count++] = put.offset;
        used += Message.padded(size);
        return true;
    }

    /** Writes the puts in order, and forgets them. */
    void apply() {
        long at = 0;
        for (int i = 0; i < count; i++) {
            Shape type = Objects.requireNonNull(types[i]);
            types[i] = null;
            // Keeps a thread's writes in the order issued.
            VarHandle.releaseFence();
            place.reset(memory, offsets[i], type).write(packed, at, type.size());
            at += Message.padded((int) type.size());
        }
        count = 0;
        used = 0;
    }
}
