package io.rma4j.internal.file.request;

/** What can be tuned about a file, each as a number with a default. */
public enum Hint {
    BUFFER_SIZE(4 << 20),
    /** 0 means one for each host. */
    AGGREGATORS(0),
    READ_AGGREGATION(Hint.AUTOMATIC),
    WRITE_AGGREGATION(Hint.AUTOMATIC),
    READ_SIEVING(Hint.AUTOMATIC),
    WRITE_SIEVING(Hint.AUTOMATIC),
    SIEVE_BUFFER_SIZE(512 << 10),
    SIEVE_THRESHOLD(0),
    REALM_SIZE(Hint.REALMS_BY_ACCESS_RANGE),
    REALM_ALIGNMENT(1),
    PERSISTENT_REALMS(0);

    public static final long AUTOMATIC = 0;
    public static final long ALWAYS = 1;
    public static final long NEVER = 2;

    public static final long REALMS_BY_ACCESS_RANGE = 0;
    public static final long REALMS_BY_FILE_SIZE = -1;

    final long byDefault;

    Hint(long byDefault) {
        this.byDefault = byDefault;
    }
}
