package io.rma4j.internal.topology;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.RemoteMemory;
import io.rma4j.transport.SharedMemory;
import io.rma4j.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Which transport carries a rank's frames to each peer. The two may be one and the same. */
public final class Links {
    private final int rank;
    private final Hosts hosts;
    private final Transport near;
    private final Transport far;
    private final Loopback loopback;
    private @Nullable Set<MemorySegment.Scope> windowScopes;

    /** Uses {@code near} inside this rank's host, and {@code far} beyond it. */
    public Links(int rank, Hosts hosts, Transport near, Transport far) {
        this.rank = rank;
        this.hosts = hosts;
        this.near = near;
        this.far = far;
        this.loopback = new Loopback(rank);
    }

    /** Returns new mappings that the ranks of this host can share, if their transport has any. */
    public Optional<SharedMemory> sharedMemory() {
        return near.sharedMemory();
    }

    /** Returns new registrations with the far transport, if that has RDMA. All ranks give the same answer. */
    public Optional<RemoteMemory> remoteMemory() {
        return far.remoteMemory();
    }

    /** Returns the scopes of the memory that this rank has allocated for windows with RDMA. It needs the lock. */
    public Set<MemorySegment.Scope> windowScopes() {
        windowScopes = windowScopes != null ? windowScopes : Collections.newSetFromMap(new WeakHashMap<>());
        return windowScopes;
    }

    /** Returns whether the far transport carries the frames to a peer. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isFar(int peer) {
        return to(peer) == far;
    }

    public int rank() {
        return rank;
    }

    public Hosts hosts() {
        return hosts;
    }

    public Transport to(int peer) {
        return peer == rank ? loopback : hosts.of(peer) == hosts.of(rank) ? near : far;
    }

    /** Returns the transport to block on. The other is polled when the timeout ends. */
    public Transport blocking() {
        return far;
    }

    public boolean poll(Receiver receiver) {
        boolean moved = loopback.poll(receiver);
        moved |= near.poll(receiver);
        return (isMixed() && far.poll(receiver)) || moved;
    }

    public void tick() {
        near.tick();
        if (isMixed()) {
            far.tick();
        }
    }

    public void close(boolean orderly) {
        try {
            near.close(orderly);
        } finally {
            if (isMixed()) {
                far.close(orderly);
            }
        }
    }

    /** Returns whether other ranks can map memory of this one's. */
    public boolean sharesMemory() {
        Optional<SharedMemory> mappings = sharedMemory();
        if (mappings.isPresent()) {
            mappings.get().close();
        }
        return mappings.isPresent();
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean isMixed() {
        return near != far;
    }
}
