package io.rma4j.internal.window.wire;

import io.rma4j.Op;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.route.OperationKind;
import io.rma4j.internal.window.route.Transfer;

/**
 * The records of bulk operations. Each piece stands alone, so a target keeps nothing between them.
 *
 * <ul>
 *   <li>BULK has the offset, the operation's size, the piece's position, and the details: kind (4 bits), op (4), element
 *       (8), the type's slot (8), the fetch's slot (8), and the piece's length (32). A get is one record with no piece.
 *   <li>A BULK whose type's slot is {@link #SCATTERED} has no offset. Its data is the piece's indices, then its values if
 *       the kind has any, then the expected values if it compares. Its length counts the bytes of one element for each index.
 *   <li>BULK_REPLY has the fetch's slot and the piece's position.
 *   <li>REFUSED has the fetch's slot or {@link #WRITE}, the offset, and the number of bytes that the reply will lack.
 *   <li>FLUSH, and FLUSHED which answers it, have the origin's count of writes.
 * </ul>
 */
public final class BulkRecord {
    /** The most bytes that a rank's part of a window may have: an offset shares a word with two codes. */
    public static final long MAX_BYTES = 1L << 55;

    /** How many unanswered operations one origin may have at one target. */
    public static final int SLOTS = 256;

    /** The bytes of old values that one origin may make a target hold for it. */
    public static final int FETCH_CREDIT = 1 << 20;

    /** Stands for a write, which has no slot. */
    public static final int WRITE = -1;

    /** Stands for a list of indices, in place of a type. */
    public static final int SCATTERED = 255;

    /** The number of words before a BULK's data. */
    public static final int WORDS = 4;

    private BulkRecord() {}

    /** Returns the bytes that one element of a scattered operation takes in its request. */
    public static int bytesPerIndex(OperationKind kind, Element element, Op op) {
        int values = kind == OperationKind.COMPARE_AND_EXCHANGE ? 2 : kind.hasSource(op) ? 1 : 0;
        return Long.BYTES + values * element.bytes();
    }

    public static long details(Transfer transfer, int typeSlot, int fetchSlot, int length) {
        return (long) length << 32
                | (long) fetchSlot << 24
                | (long) typeSlot << 16
                | (long) transfer.element.code() << 8
                | (long) Scalars.code(transfer.op) << 4
                | transfer.kind.code();
    }

    public static OperationKind kind(long details) {
        return OperationKind.ofCode((int) details & 15);
    }

    public static Op op(long details) {
        return Message.op((int) details >>> 4 & 15);
    }

    public static Element element(long details) {
        return Message.element((int) details >>> 8 & 0xff);
    }

    public static int typeSlot(long details) {
        return (int) details >>> 16 & 0xff;
    }

    public static int fetchSlot(long details) {
        return (int) details >>> 24;
    }

    public static int length(long details) {
        return (int) (details >>> 32);
    }
}
