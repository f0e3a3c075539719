package io.rma4j.internal.window.route;

import io.rma4j.Op;
import io.rma4j.internal.engine.Message;

/** What an operation does at its target. */
public enum OperationKind {
    PUT("put to"),
    GET("get from"),
    ACCUMULATE("accumulate to"),
    GET_AND_ACCUMULATE("get-and-accumulate at"),
    COMPARE_AND_EXCHANGE("compare-and-exchange at");

    private static final OperationKind[] BY_CODE = values();

    private final String phrase;

    OperationKind(String phrase) {
        this.phrase = phrase;
    }

    /** Returns the kind with this {@link #code}, which may come from a peer. */
    public static OperationKind ofCode(int code) {
        Message.require(code < BY_CODE.length, "it names no kind of operation");
        return BY_CODE[code];
    }

    /** Returns the number, below 16, that stands for this kind in a record. */
    @SuppressWarnings("EnumOrdinal") // All ranks of a job run the same version.
    public int code() {
        return ordinal();
    }

    public boolean isAtomic() {
        return this != PUT && this != GET;
    }

    /** Returns whether data comes back to the origin. */
    public boolean fetches() {
        return this != PUT && this != ACCUMULATE;
    }

    /** Returns whether an operation of this kind takes data from the origin. A get has the op NO_OP. */
    public boolean hasSource(Op op) {
        return op != Op.NO_OP || this == ACCUMULATE;
    }

    /** Returns the words that stand before the target in a message, such as "put to". */
    public String phrase() {
        return phrase;
    }
}
