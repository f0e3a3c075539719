package io.rma4j.internal.window;

import io.rma4j.Request;
import io.rma4j.internal.engine.Completion;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.memory.Kernels;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Handles a transfer whose buffer lies among the bytes that it accesses at its target, as when a rank shifts its own
 * window. Such a transfer goes through copies: it reads its source before it changes anything, and writes its result last.
 */
final class SelfOverlap {
    private SelfOverlap() {}

    /**
     * Returns whether a buffer of a checked transfer reaches into the range that it accesses.
     *
     * @param memory the target's memory, whose first byte has the offset {@code start}
     */
    static boolean isIn(Transfer transfer, MemorySegment memory, long start) {
        Shape type = transfer.targetType;
        long base = memory.address() + transfer.offset - start;
        long low = transfer.indices != null ? memory.address() : base + lowest(type);
        long high = transfer.indices != null ? low + memory.byteSize() : base + highest(type, transfer.size);
        return (transfer.hasSource() && reaches(transfer.source, transfer.size, memory, low, high))
                || (transfer.kind.fetches() && reaches(transfer.result, transfer.size, memory, low, high))
                || (transfer.kind == OperationKind.COMPARE_AND_EXCHANGE
                        && reaches(transfer.expected, transfer.size, memory, low, high));
    }

    /** Performs the transfer through copies. It returns a request only to tell an async caller of a refused read. */
    static @Nullable Request perform(Transfer transfer, Route route, Engine engine) {
        boolean async = transfer.async;
        boolean fetches = transfer.kind.fetches();
        Span result = new Span().reset(transfer.result);
        try (Arena arena = Arena.ofConfined()) {
            copyInputs(transfer, engine.kernels(), arena);
            // What a dynamic window refuses to read is left as it was.
            MemorySegment old = fetches ? copy(transfer.result, transfer.size, engine.kernels(), arena) : null;
            transfer.async = false;
            try {
                return route.transfer(transfer);
            } finally {
                transfer.async = async;
                if (old != null) {
                    engine.kernels().copy(Span.of(old, 0, null), result, transfer.size);
                }
            }
        } catch (IndexOutOfBoundsException refusal) {
            if (!async) {
                throw refusal;
            }
            Completion failed = new Completion(engine) {
                @Override
                protected String description() {
                    return "nothing";
                }
            };
            failed.finish(refusal);
            return failed;
        }
    }

    /** Points the transfer at copies of the buffers that it reads. */
    static void copyInputs(Transfer transfer, Kernels kernels, Arena arena) {
        if (transfer.hasSource()) {
            var _ = copy(transfer.source, transfer.size, kernels, arena);
        }
        if (transfer.kind == OperationKind.COMPARE_AND_EXCHANGE) {
            var _ = copy(transfer.expected, transfer.size, kernels, arena);
        }
    }

    private static MemorySegment copy(Span buffer, long size, Kernels kernels, Arena arena) {
        MemorySegment copy = arena.allocate(size, Long.BYTES);
        kernels.copy(buffer, Span.of(copy, 0, null), size);
        buffer.reset(copy, 0, null);
        return copy;
    }

    private static boolean reaches(Span buffer, long size, MemorySegment memory, long low, long high) {
        if (memory.isNative() && !buffer.isSegment()) {
            return false;
        }
        MemorySegment own = buffer.memory();
        // The address of an array's segment is an offset in the array, so two arrays must be told apart as well.
        return own.address() + lowest(buffer.type()) < high
                && own.address() + highest(buffer.type(), size) > low
                && own.asOverlappingSlice(memory).isPresent();
    }

    private static long lowest(@Nullable Shape type) {
        return type == null ? 0 : type.lowest();
    }

    private static long highest(@Nullable Shape type, long size) {
        return type == null ? size : type.highest();
    }
}
