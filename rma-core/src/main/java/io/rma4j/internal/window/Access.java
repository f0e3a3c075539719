package io.rma4j.internal.window;

/** The four things that a bulk operation can do at its target. */
public enum Access {
    PUT("put to"),
    GET("get from"),
    ACCUMULATE("accumulate to"),
    GET_AND_ACCUMULATE("get-and-accumulate at");

    private final String phrase;

    Access(String phrase) {
        this.phrase = phrase;
    }

    public boolean isAtomic() {
        return this == ACCUMULATE || this == GET_AND_ACCUMULATE;
    }

    /** Returns whether data comes back to the origin. */
    public boolean fetches() {
        return this == GET || this == GET_AND_ACCUMULATE;
    }

    /** Returns the words that stand before the target in a message, such as "put to". */
    public String phrase() {
        return phrase;
    }
}
