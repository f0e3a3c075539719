package io.rma4j.transport.ucx;

import io.rma4j.transport.RemoteMemory;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One window's registration, and the keys of its peers. A key holds an address, a length, and then UCX's own key. */
final class UcxRemoteMemory implements RemoteMemory {
    private static final int KEY_HEADER = 2 * Long.BYTES;

    private final UcxTransport transport;
    private final UcxWorker worker;
    private final MessagePools pools;
    private final long threshold;
    private final Map<Integer, Long> unpackedKeys = new HashMap<>();
    private long registration;
    private @Nullable ArenaWatcher watcher;

    UcxRemoteMemory(UcxTransport transport, UcxWorker worker, MessagePools pools, long threshold) {
        this.transport = transport;
        this.worker = worker;
        this.pools = pools;
        this.threshold = threshold;
    }

    @Override
    public long threshold() {
        return threshold;
    }

    @Override
    public byte[] register(MemorySegment memory, Runnable beforeFree) throws IOException {
        transport.remember(this);
        watcher = new ArenaWatcher(memory, beforeFree);
        registration = worker.register(memory);
        byte[] packed = worker.packKey(registration);
        return ByteBuffer.allocate(KEY_HEADER + packed.length)
                .putLong(memory.address())
                .putLong(memory.byteSize())
                .put(packed)
                .array();
    }

    @Override
    public @Nullable Transfer put(int peer, byte[] key, long offset, MemorySegment source) {
        return prepare(true, peer, key, offset, source);
    }

    @Override
    public @Nullable Transfer get(int peer, byte[] key, long offset, MemorySegment destination) {
        return prepare(false, peer, key, offset, destination);
    }

    private @Nullable Transfer prepare(boolean isPut, int peer, byte[] key, long offset, MemorySegment buffer) {
        ByteBuffer fields = ByteBuffer.wrap(key);
        // Where UCX emulates RDMA, its target checks nothing.
        long address = fields.getLong() + Objects.checkFromIndexSize(offset, buffer.byteSize(), fields.getLong());
        UcxEndpoint endpoint = transport.endpoint(peer);
        if (!transport.mayTransferTo(endpoint)) {
            return null;
        }
        return new StagedTransfer(worker, pools, endpoint, isPut, buffer, address, unpack(endpoint, key));
    }

    /** Returns UCX's form of a peer's key, which means nothing unless the endpoint is still open afterwards. */
    private long unpack(UcxEndpoint endpoint, byte[] key) {
        if (endpoint.isOpen() && !unpackedKeys.containsKey(endpoint.peer())) {
            transport.remember(this);
            try {
                byte[] packed = Arrays.copyOfRange(key, KEY_HEADER, key.length);
                unpackedKeys.put(endpoint.peer(), worker.unpackKey(endpoint.handle(), packed));
            } catch (IOException e) {
                endpoint.lose(String.valueOf(e.getMessage()));
            }
        }
        return unpackedKeys.getOrDefault(endpoint.peer(), 0L);
    }

    /** Destroys the peers' keys, which UCX wants done before their endpoints close. */
    void destroyKeys() {
        // Forgotten first: after an error here, a second call may leak a key, but must not destroy one twice.
        Long[] keys = unpackedKeys.values().toArray(new Long[0]);
        unpackedKeys.clear();
        for (long key : keys) {
            worker.destroyKey(key);
        }
    }

    @Override
    public void close() {
        destroyKeys();
        long own = registration;
        registration = 0;
        if (own != 0) {
            worker.unregister(own);
        }
        if (watcher != null) {
            watcher.cancel();
        }
        transport.forget(this);
    }
}
