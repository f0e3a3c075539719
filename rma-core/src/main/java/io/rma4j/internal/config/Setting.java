package io.rma4j.internal.config;

import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Every setting of ours, with its default and the check that its value must pass. */
public enum Setting {
    TRANSPORT("rma.transport", "auto"),
    HOST("rma.host", null),
    EAGER_LIMIT("rma.eager.limit", "8k", between(0, 64 << 10)),
    PEER_TIMEOUT("rma.peer.timeout", "60s", Setting::positiveTime),
    WAIT_WARNING("rma.wait.warning", "30s", Values::duration),
    SHM_DIR("rma.shm.dir", null),
    SHM_RING("rma.shm.ring", null, Setting::ringSize),
    TCP_NETWORK("rma.tcp.network", null),
    TCP_CONNECT_TIMEOUT("rma.tcp.connect.timeout", "5s", Setting::positiveTime),
    JOIN_TIMEOUT("rma.join.timeout", "5m", Setting::positiveTime),
    BOOTSTRAP("rma.bootstrap", "auto", Setting::bootstrap),
    PMIX_LIBRARY("rma.pmix.library", null),
    ROOT("rma.root", null),
    RANK("rma.rank", null, between(0, Setting.MAX_RANKS - 1)),
    SIZE("rma.size", null, between(1, Setting.MAX_RANKS)),
    SECRET("rma.secret", null);

    /** The most ranks that a job may have. */
    public static final int MAX_RANKS = 1 << 20;

    private final String key;
    private final @Nullable String fallback;

    @SuppressWarnings("ImmutableEnumChecker") // The checks are stateless.
    private final Consumer<String> check;

    Setting(String key, @Nullable String fallback) {
        this(key, fallback, _ -> {});
    }

    Setting(String key, @Nullable String fallback, Consumer<String> check) {
        this.key = key;
        this.fallback = fallback;
        this.check = check;
    }

    public String key() {
        return key;
    }

    @Nullable
    String fallback() {
        return fallback;
    }

    void check(String value) {
        check.accept(value);
    }

    private static Consumer<String> between(long least, long most) {
        return text -> {
            long value = Values.number(text);
            Values.require(value >= least && value <= most, "a number from " + least + " to " + most);
        };
    }

    private static void positiveTime(String text) {
        Values.require(Values.duration(text).compareTo(Duration.ZERO) > 0, "a time above zero");
    }

    private static void bootstrap(String text) {
        Values.require(text.matches("auto|pmi1|pmi2|pmix|root|none"), "auto, pmi1, pmi2, pmix, root or none");
    }

    private static void ringSize(String text) {
        long bytes = Values.number(text);
        Values.require(
                bytes >= 4 << 10 && bytes <= 64 << 20 && Long.bitCount(bytes) == 1, "a power of two from 4k to 64m");
    }
}
