package io.rma4j.internal.window.origin;

import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Transfer;
import io.rma4j.internal.window.wire.BulkRecord;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Puts together the pieces of scattered operations, which {@link BulkRecord} describes. It needs the progress lock. */
final class ScatteredPiece {
    private static final int MOST_BYTES = 8 << 10;
    private static final int FEWEST_BYTES = 1 << 10;

    private final long[] words = new long[MOST_BYTES / Long.BYTES];
    private final MemorySegment view = MemorySegment.ofArray(words);
    private final Span data = new Span().reset(view, 0, null);

    /** Returns how many bytes of elements one piece may cover. Pieces within the eager limit share their frames. */
    int mostBytes(Peer peer, Transfer transfer) {
        int room = Math.min(Math.clamp(peer.eagerLimit(), FEWEST_BYTES, MOST_BYTES), peer.maxPiece(data));
        return (room / BulkRecord.bytesPerIndex(transfer.kind, transfer.element, transfer.op))
                << transfer.element.shift();
    }

    /** Writes the piece at a position, unless the transport is full. */
    boolean write(Peer peer, int handle, Transfer transfer, long position, long details) {
        int length = BulkRecord.length(details);
        int shift = transfer.element.shift();
        System.arraycopy(
                Objects.requireNonNull(transfer.indices), (int) (position >> shift), words, 0, length >> shift);
        int filled = (length >> shift) * Long.BYTES;
        if (transfer.hasSource()) {
            filled = append(transfer.source, position, filled, length);
        }
        if (transfer.kind == OperationKind.COMPARE_AND_EXCHANGE) {
            filled = append(transfer.expected, position, filled, length);
        }
        data.seek(0);
        return peer.writePiece(MessageType.BULK, handle, 0, transfer.size, position, details, data, filled);
    }

    private int append(Span buffer, long position, int filled, int length) {
        buffer.seek(position);
        buffer.read(view, filled, length);
        return filled + length;
    }
}
