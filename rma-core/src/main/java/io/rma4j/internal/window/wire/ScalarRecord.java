package io.rma4j.internal.window.wire;

import io.rma4j.Op;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.route.OperationKind;

/**
 * The records of single elements. The first word of a request holds the offset (56 bits), element (4) and op (4), and
 * the second the value. Puts that follow one another share a PUT_SCALAR, and accumulates an ACCUMULATE_SCALAR. SIGNAL is
 * an accumulate that announces the put before it. FETCH_SCALAR adds the expected value, and the fetch's slot above its
 * kind (4 bits). SCALAR_REPLY has that slot and the old value.
 */
public final class ScalarRecord {
    private ScalarRecord() {}

    public static long word(long offset, Element element, Op op) {
        return offset << 8 | (long) element.code() << 4 | Scalars.code(op);
    }

    public static long offset(long word) {
        return word >>> 8;
    }

    public static Element element(long word) {
        return Message.element((int) word >>> 4 & 15);
    }

    public static Op op(long word) {
        Op op = Message.op((int) word & 15);
        Message.require(Scalars.supports(element(word), op), "a bitwise operation names a floating-point element");
        return op;
    }

    /** Returns the last word of a FETCH_SCALAR. */
    public static long fetchWord(int slot, OperationKind kind) {
        return (long) slot << 4 | kind.code();
    }

    public static int slot(long fetchWord) {
        return (int) fetchWord >>> 4;
    }

    public static OperationKind kind(long fetchWord) {
        return OperationKind.ofCode((int) fetchWord & 15);
    }
}
