package io.rma4j.internal.window.wire;

import io.rma4j.Op;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.route.ElementBatch;
import io.rma4j.internal.window.route.OperationKind;

/**
 * The records of single elements. A request starts with the word and the value of an {@link ElementBatch}. Puts that
 * follow one another share a PUT_SCALAR, and accumulates an ACCUMULATE_SCALAR. SIGNAL is an accumulate that announces
 * the put before it. FETCH_SCALAR adds the expected value, and the fetch's slot above its kind (4 bits). SCALAR_REPLY has
 * that slot and the old value.
 */
public final class ScalarRecord {
    /** For each low byte of a word, the size of its element, or 0 if it names no element with an op defined for it. */
    private static final byte[] SIZES = new byte[256];

    static {
        for (Element element : Element.values()) {
            for (Op op : Op.values()) {
                SIZES[(int) ElementBatch.word(0, element, op)] =
                        (byte) (Scalars.supports(element, op) ? element.bytes() : 0);
            }
        }
    }

    private ScalarRecord() {}

    /** Checks a word from a peer, and returns the size of its element. */
    public static int checkedSize(long word) {
        int size = SIZES[(int) word & 0xff];
        Message.require(size > 0, "it names no element with an operation that is defined for it");
        Message.require((ElementBatch.offset(word) & (size - 1)) == 0, "a scalar is not aligned");
        return size;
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
