package io.rma4j.internal.config;

import io.rma4j.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every setting of ours, with its default and the values that it may have. */
public enum Setting {
    TRANSPORT("rma.transport", "auto"),
    HOST("rma.host", null),
    EAGER_LIMIT("rma.eager.limit", "8k"),
    MAILBOX_OVERFLOW("rma.mailbox.overflow", "256m"),
    PEER_TIMEOUT("rma.peer.timeout", "60s"),
    WAIT_WARNING("rma.wait.warning", "30s"),
    INTERRUPT("rma.interrupt", "ignore"),
    IDLE("rma.idle", "spin"),
    NAME("rma.name", null),
    SHM_DIR("rma.shm.dir", null),
    SHM_RING("rma.shm.ring", null),
    TCP_NETWORK("rma.tcp.network", null),
    TCP_CONNECT_TIMEOUT("rma.tcp.connect.timeout", "5s"),
    UCX_LIBRARY("rma.ucx.library", null),
    UCX_RDMA_THRESHOLD("rma.ucx.rdma.threshold", "64k"),
    JOIN_TIMEOUT("rma.join.timeout", "5m"),
    BOOTSTRAP("rma.bootstrap", "auto"),
    PMIX_LIBRARY("rma.pmix.library", null),
    ROOT("rma.root", null),
    RANK("rma.rank", null),
    SIZE("rma.size", null),
    SECRET("rma.secret", null);

    /** The most ranks that a job may have. */
    public static final int MAX_RANKS = 1 << 20;

    private static final int MAX_NAME = 100;

    private final String key;
    private final @Nullable String fallback;

    Setting(String key, @Nullable String fallback) {
        this.key = key;
        this.fallback = fallback;
    }

    public String key() {
        return key;
    }

    /** Returns whether a job's settings give this one the value. */
    public boolean is(String value, Settings settings) {
        return value.equals(settings.text(key).orElse(null));
    }

    @Nullable
    String fallback() {
        return fallback;
    }

    /** Throws an exception whose message is the form expected, unless the setting may have this value. */
    void check(String text) {
        Values.require(!text.isEmpty(), "a value");
        switch (this) {
            case EAGER_LIMIT -> between(text, 0, 64 << 10);
            case MAILBOX_OVERFLOW -> between(text, 0, 1L << 40);
            case RANK -> between(text, 0, MAX_RANKS - 1);
            case SIZE -> between(text, 1, MAX_RANKS);
            case UCX_RDMA_THRESHOLD -> between(text, 0, 1L << 55);
            case WAIT_WARNING -> Values.duration(text);
            case PEER_TIMEOUT, TCP_CONNECT_TIMEOUT, JOIN_TIMEOUT ->
                Values.require(Values.duration(text).isPositive(), "a time above zero");
            case INTERRUPT -> oneOf(text, "ignore", "fail");
            case IDLE -> oneOf(text, "spin", "sleep");
            case NAME -> {
                Values.require(text.length() <= MAX_NAME, "at most " + MAX_NAME + " characters");
                for (int i = 0; i < text.length(); i++) {
                    Values.require(!Character.isISOControl(text.charAt(i)), "one line of printable text");
                }
            }
            case BOOTSTRAP -> oneOf(text, "auto", "pmi1", "pmi2", "pmix", "root", "none");
            case SHM_RING -> {
                long bytes = Values.number(text);
                boolean fits = bytes >= 4 << 10 && bytes <= 64 << 20;
                Values.require(fits && Long.bitCount(bytes) == 1, "a power of two from 4k to 64m");
            }
            default -> {}
        }
    }

    private static void between(String text, long least, long most) {
        long value = Values.number(text);
        Values.require(value >= least && value <= most, "a number from " + least + " to " + most);
    }

    private static void oneOf(String text, String... words) {
        List<String> all = List.of(words);
        Values.require(
                all.contains(text), String.join(", ", all.subList(0, words.length - 1)) + " or " + all.getLast());
    }
}
