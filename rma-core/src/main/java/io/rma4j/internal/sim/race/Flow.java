package io.rma4j.internal.sim.race;

/** Whose entry into a collective is sure to precede whose return from it. */
public enum Flow {
    ALL_TO_ALL,
    FROM_ROOT,
    TO_ROOT,
    /** Each rank follows the ranks below it, as in a scan. */
    UPWARD
}
