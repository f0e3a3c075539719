package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.type.Shape;
import org.jspecify.annotations.Nullable;

/**
 * A bulk operation as the caller gave it, not yet checked.
 *
 * @param targetType null for contiguous elements of the window's own type
 * @param source {@link Buffer#NONE} for a get
 * @param result {@link Buffer#NONE} for a put or an accumulate
 * @param op {@link Op#REPLACE} for a put, and {@link Op#NO_OP} for a get
 */
public record Transfer(
        Access access, int target, long index, @Nullable Shape targetType, Buffer source, Buffer result, Op op) {

    /** Returns the number of data bytes. */
    public long size() {
        return access.fetches() ? result.size() : source.size();
    }

    /** Returns whether it may change the target's memory. */
    public boolean writes() {
        return op != Op.NO_OP;
    }
}
