package io.rma4j;

/** How a value is combined with the one that is there. Integer arithmetic wraps, and MIN and MAX follow {@link Math}. */
public enum Op {
    /** Adds. */
    SUM,
    /** Multiplies. */
    PRODUCT,
    /** Keeps the smaller. */
    MIN,
    /** Keeps the larger. */
    MAX,
    /** Bitwise and, for integers only. */
    AND,
    /** Bitwise or, for integers only. */
    OR,
    /** Bitwise exclusive or, for integers only. */
    XOR,
    /** Stores the new value: an atomic write. Not for reductions. */
    REPLACE,
    /** Keeps the old value: with a get-and-accumulate, an atomic read. Not for reductions. */
    NO_OP
}
