package io.rma4j.internal.topology;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.SharedMemory;
import io.rma4j.transport.Transport;
import java.util.Optional;

/** Which transport carries a rank's frames to each peer. The two may be one and the same. */
public final class Links {
    private final int rank;
    private final Hosts hosts;
    private final Transport near;
    private final Transport far;
    private final Loopback loopback;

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
