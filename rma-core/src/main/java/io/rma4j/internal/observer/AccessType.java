package io.rma4j.internal.observer;

/** What an operation, a load or a store does to window memory. */
public enum AccessType {
    PUT("put to", false, false, true),
    GET("get from", false, true, false),
    ACCUMULATE("accumulate to", true, false, true),
    GET_AND_ACCUMULATE("getAndAccumulate at", true, true, true),
    ATOMIC_GET("getAndAccumulate (NO_OP) at", true, true, false),
    COMPARE_AND_EXCHANGE("compareAndExchange at", true, true, true),
    SIGNALLED_PUT("putSignal to", false, false, true),
    SIGNAL("the signal of a putSignal to", true, false, true),
    LOAD("a load from the memory of", false, false, false),
    STORE("a store to the memory of", false, false, true),
    BUFFER_READ("a call's source in the memory of", false, false, false),
    BUFFER_WRITE("a call's result in the memory of", false, false, true);

    /** The words that stand before the target in a report. */
    public final String phrase;

    public final boolean atomic;
    public final boolean fetches;
    public final boolean writes;

    AccessType(String phrase, boolean atomic, boolean fetches, boolean writes) {
        this.phrase = phrase;
        this.atomic = atomic;
        this.fetches = fetches;
        this.writes = writes;
    }

    public boolean conflictsWith(AccessType other) {
        return (writes || other.writes) && !(atomic && other.atomic);
    }

    public boolean isPlainWrite() {
        return writes && !atomic;
    }
}
