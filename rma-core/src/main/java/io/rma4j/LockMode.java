package io.rma4j;

/** Whom a window lock keeps out. */
public enum LockMode {
    /** Keeps out exclusive holders only. */
    SHARED,
    /** Keeps out every other holder. */
    EXCLUSIVE
}
