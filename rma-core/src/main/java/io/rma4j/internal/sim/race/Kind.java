package io.rma4j.internal.sim.race;

/** What an operation does to its target's memory. */
public enum Kind {
    PUT("put", "put to", false, false, true),
    GET("get", "get from", false, true, false),
    ACCUMULATE("accumulate", "accumulate to", true, false, true),
    GET_AND_ACCUMULATE("getAndAccumulate", "getAndAccumulate at", true, true, true),
    ATOMIC_GET("getAndAccumulate", "getAndAccumulate (NO_OP) at", true, true, false),
    COMPARE_AND_EXCHANGE("compareAndExchange", "compareAndExchange at", true, true, true),
    SIGNALLED_PUT("putSignal", "putSignal to", false, false, true),
    SIGNAL("putSignal", "the signal of a putSignal to", true, false, true),
    /** An accumulate with {@code NO_OP}, which neither reads nor writes. */
    NOTHING("accumulate", "accumulate (NO_OP) to", true, false, false);

    final String phrase;
    final boolean atomic;
    final boolean fetches;
    final boolean writes;

    private final String method;

    Kind(String method, String phrase, boolean atomic, boolean fetches, boolean writes) {
        this.method = method;
        this.phrase = phrase;
        this.atomic = atomic;
        this.fetches = fetches;
        this.writes = writes;
    }

    public String method() {
        return method;
    }

    public boolean writes() {
        return writes;
    }

    boolean conflictsWith(Kind other) {
        return (writes || other.writes) && !(atomic && other.atomic);
    }

    boolean isPlainWrite() {
        return writes && !atomic;
    }
}
