package io.rma4j.internal.type;

/** How the offsets of elements follow one another in a walk, from the most regular to the least. */
public enum Order {
    /** Each element starts where the one before it ends. */
    DENSE,
    /** Each element starts at or after the end of the one before it. */
    ASCENDING,
    /** Each element starts at or after the start of the one before it, so they may overlap. */
    NON_DECREASING,
    ANY;

    /** Returns whether this order is at least as regular as another. */
    public boolean implies(Order other) {
        return compareTo(other) <= 0;
    }

    Order and(Order other) {
        return implies(other) ? other : this;
    }
}
