package io.rma4j.internal.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rma4j.bootstrap.Bootstrap;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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

    /** Rank 0 may finish an exchange first, and must not take its server away from those who still read from it. */
    private static final Duration LINGER = Duration.ofSeconds(3);

    private final KeyValueStore store;
    private final Duration timeout;
    private final @Nullable PmiServer ownServer;
    private volatile boolean released;
    private int round;

    /** {@code ownServer} is the server that this rank runs for the job, if any. It is closed when the rank leaves. */
    KeyValueBootstrap(KeyValueStore store, Duration timeout, @Nullable PmiServer ownServer) {
        this.store = store;
        this.timeout = timeout;
        this.ownServer = ownServer;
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
        return new Round(Map.of(EVERYONE, mine), EVERYONE, 0, size()).exchange();
    }

    /** Gives {@code toEach.get(r)} to rank r, and returns what each rank gave to this one. */
    public List<byte[]> allToAll(List<byte[]> toEach) throws IOException {
        if (toEach.size() != size()) {
            throw new IllegalArgumentException(
                    "an all-to-all among " + size() + " ranks was given " + toEach.size() + " values");
        }
        Map<String, byte[]> values = new HashMap<>();
        for (int peer = 0; peer < size(); peer++) {
            requireFit(toEach.get(peer));
            values.put(Integer.toString(peer), toEach.get(peer));
        }
        return new Round(values, Integer.toString(rank()), 0, size()).exchange();
    }

    /** Returns the {@code value} of {@code root}; that of the others is ignored. */
    public byte[] broadcast(int root, byte[] value) throws IOException {
        Objects.checkIndex(root, size());
        requireFit(value);
        return new Round(rank() == root ? Map.of(EVERYONE, value) : Map.of(), EVERYONE, root, root + 1)
                .exchange()
                .getFirst();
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
            new TimedCall<Boolean>() {
                @Override
                Boolean call() throws IOException {
                    store.abort(status, reason);
                    return true;
                }
            }.within(ABORT_LIMIT);
        }
    }

    @Override
    public void abandon() {
        if (!released) {
            released = true;
            store.release();
            if (ownServer != null) {
                ownServer.closeWhenLeft(LINGER);
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (!released) {
            try {
                new TimedCall<Boolean>() {
                    @Override
                    Boolean call() throws IOException {
                        store.finish();
                        return true;
                    }

                    @Override
                    void cancel() {
                        abandon();
                    }
                }.within(timeout);
            } finally {
                abandon();
            }
        }
    }

    /** One exchange: this rank's puts, a fence, and a get from each of a range of ranks. */
    private final class Round extends TimedCall<List<byte[]>> {
        private final Map<String, byte[]> byAddressee;
        private final String addressee;
        private final int firstOwner;
        private final int endOwner;

        Round(Map<String, byte[]> byAddressee, String addressee, int firstOwner, int endOwner) {
            this.byAddressee = byAddressee;
            this.addressee = addressee;
            this.firstOwner = firstOwner;
            this.endOwner = endOwner;
        }

        List<byte[]> exchange() throws IOException {
            if (released) {
                throw new IllegalStateException("rank " + rank() + " has left its job");
            }
            round++;
            return within(timeout);
        }

        @Override
        List<byte[]> call() throws IOException {
            for (Map.Entry<String, byte[]> value : byAddressee.entrySet()) {
                put(value.getKey(), value.getValue());
            }
            store.fence();
            List<byte[]> values = new ArrayList<>();
            for (int owner = firstOwner; owner < endOwner; owner++) {
                values.add(get(owner, addressee));
            }
            return values;
        }

        @Override
        void cancel() {
            abandon();
        }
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
