package io.rma4j.internal.window;

import io.rma4j.Op;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A bulk operation that has passed its checks.
 *
 * @param type the target's type, laid out from {@code offset}; null for a run of {@code element}
 * @param source {@link Buffer#NONE} if nothing is written
 */
record Plan(
        Access access,
        long offset,
        long size,
        @Nullable Shape type,
        Element element,
        Buffer source,
        Buffer result,
        Op op) {

    static Plan put(long offset, MemorySegment source) {
        return new Plan(
                Access.PUT, offset, source.byteSize(), null, Element.BYTE, Buffer.of(source), Buffer.NONE, Op.REPLACE);
    }

    static Plan get(long offset, MemorySegment result) {
        return new Plan(
                Access.GET, offset, result.byteSize(), null, Element.BYTE, Buffer.NONE, Buffer.of(result), Op.NO_OP);
    }
}
