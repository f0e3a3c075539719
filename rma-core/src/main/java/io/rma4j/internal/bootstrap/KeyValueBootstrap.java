package io.rma4j.internal.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rma4j.bootstrap.Bootstrap;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;

/**
 * Collective exchanges over a launcher's key-value store. All ranks call the same ones in the same order.
 *
 * <p>A value travels as URL-safe Base64 and a final '.', cut into as many pieces as the store's limit demands. So no
 * piece is empty, which would crash Hydra. A key names the round, the owner, the addressee and the piece, so none is
 * used twice.
 */
public final class KeyValueBootstrap implements Bootstrap {
    /** The most bytes in one value. */
    public static final int MAX_VALUE = 1 << 20;

    private static final String EVERYONE = "a";
    private static final Duration ABORT_LIMIT = Duration.ofSeconds(2);

    private final KeyValueStore store;
    private final Duration timeout;
    private final Runnable afterwards;
    private volatile boolean released;
    private int round;

    /** {@code afterwards} runs once this rank has let go of the store. */
    KeyValueBootstrap(KeyValueStore store, Duration timeout, Runnable afterwards) {
        this.store = store;
        this.timeout = timeout;
        this.afterwards = afterwards;
    }

    static KeyValueBootstrap open(Deadline.Call<KeyValueStore> opener, Duration timeout) throws IOException {
        return new KeyValueBootstrap(Deadline.call(timeout, opener, () -> {}), timeout, () -> {});
    }

    @Override
    public int rank() {
        return store.rank();
    }

    @Override
    public int size() {
        return store.size();
    }

    /** Returns once every rank has called it. A fence alone would not do: under Hydra's PMI-2 only a get waits. */
    public void barrier() throws IOException {
        allGather(new byte[0]);
    }

    @Override
    public List<byte[]> allGather(byte[] mine) throws IOException {
        requireFit(mine);
        return nextRound(() -> {
            put(EVERYONE, mine);
            store.fence();
            return getFromAll(EVERYONE);
        });
    }

    /** Gives {@code toEach.get(r)} to rank r, and returns what each rank gave to this one. */
    public List<byte[]> allToAll(List<byte[]> toEach) throws IOException {
        if (toEach.size() != size()) {
            throw new IllegalArgumentException(
                    "an all-to-all among " + size() + " ranks was given " + toEach.size() + " values");
        }
        toEach.forEach(KeyValueBootstrap::requireFit);
        return nextRound(() -> {
            for (int peer = 0; peer < size(); peer++) {
                put(Integer.toString(peer), toEach.get(peer));
            }
            store.fence();
            return getFromAll(Integer.toString(rank()));
        });
    }

    /** Returns the {@code value} of {@code root}; that of the others is ignored. */
    public byte[] broadcast(int root, byte[] value) throws IOException {
        Objects.checkIndex(root, size());
        requireFit(value);
        return nextRound(() -> {
            if (rank() == root) {
                put(EVERYONE, value);
            }
            store.fence();
            return get(root, EVERYONE);
        });
    }

    /** Returns the {@code value} of the lowest rank that names the same {@code host}. */
    public byte[] broadcastOnHost(String host, byte[] value) throws IOException {
        requireFit(value);
        byte[] mine = host.getBytes(UTF_8);
        List<byte[]> hosts = allGather(mine);
        int first = 0;
        while (first < rank() && !Arrays.equals(hosts.get(first), mine)) {
            first++;
        }
        // Keys name their owner, so the broadcasts of all hosts can share a round.
        return broadcast(first, value);
    }

    @Override
    public void abort(int status, String reason) throws IOException {
        if (!released) {
            Deadline.call(
                    ABORT_LIMIT,
                    () -> {
                        store.abort(status, reason);
                        return true;
                    },
                    () -> {});
        }
    }

    @Override
    public void abandon() {
        if (!released) {
            released = true;
            store.release();
            afterwards.run();
        }
    }

    @Override
    public void close() throws IOException {
        if (!released) {
            try {
                nextRound(() -> {
                    store.finish();
                    return true;
                });
            } finally {
                abandon();
            }
        }
    }

    private <T> T nextRound(Deadline.Call<T> exchange) throws IOException {
        if (released) {
            throw new IllegalStateException("rank " + rank() + " has left its job");
        }
        round++;
        return Deadline.call(timeout, exchange, this::abandon);
    }

    private static void requireFit(byte[] value) {
        if (value.length > MAX_VALUE) {
            throw new IllegalArgumentException(
                    "a start-up value has " + value.length + " bytes; the limit is " + MAX_VALUE);
        }
    }

    private void put(String addressee, byte[] value) throws IOException {
        String text = Base64.getUrlEncoder().withoutPadding().encodeToString(value) + ".";
        int limit = store.valueLimit();
        for (int start = 0; start < text.length(); start += limit) {
            store.put(
                    key(rank(), addressee, start / limit),
                    text.substring(start, Math.min(text.length(), start + limit)));
        }
    }

    private List<byte[]> getFromAll(String addressee) throws IOException {
        List<byte[]> values = new ArrayList<>();
        for (int owner = 0; owner < size(); owner++) {
            values.add(get(owner, addressee));
        }
        return values;
    }

    private byte[] get(int owner, String addressee) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int piece = 0; text.isEmpty() || text.charAt(text.length() - 1) != '.'; piece++) {
            String next = store.get(owner, key(owner, addressee, piece));
            if (next.isEmpty() || text.length() + next.length() > 2 * MAX_VALUE) {
                throw new ProtocolException("the start-up value of rank " + owner + " has no end");
            }
            text.append(next);
        }
        try {
            return Base64.getUrlDecoder().decode(text.substring(0, text.length() - 1));
        } catch (IllegalArgumentException e) {
            throw new IOException("the start-up value of rank " + owner + " was damaged in the launcher's store", e);
        }
    }

    private String key(int owner, String addressee, int piece) {
        return "rma1-" + round + "-" + owner + "-" + addressee + "-" + piece;
    }
}
