package io.rma4j.internal.sim;

import io.rma4j.internal.sim.net.LinkCost;
import io.rma4j.transport.Receiver;
import io.rma4j.transport.SharedMemory;
import io.rma4j.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;

/** One rank's end of the simulated network. A frame is a copy, which an event delivers. */
final class SimTransport implements Transport {
    /** What one rank has sent to another. Links are made on first use. */
    private static final class Link {
        final SimTransport from;
        final SimTransport to;
        final LinkCost cost;
        final Queue<byte[]> arrived = new ArrayDeque<>(1);
        long unreadBytes;
        long lastArrival;
        boolean senderWaits;

        Link(SimTransport from, SimTransport to, LinkCost cost) {
            this.from = from;
            this.to = to;
            this.cost = cost;
        }
    }

    /** The last thing on the links of a rank that died. The engine sends no empty frame. */
    private static final byte[] LOSS = {};

    /** Stands for the failure detector's wait for news of the real culprit, which it skips when it keeps no watch. */
    private static final long GRACE_NANOS = 200_000_000;

    private final Cluster cluster;
    private final SimRank owner;
    private final Map<Integer, Link> outbound = new LinkedHashMap<>();

    /** The links that hold frames for this rank, in the order of their first arrival. */
    private final Queue<Link> inbound = new ArrayDeque<>();

    private boolean closed;
    private String lossReason = "";
    private long frames;
    private long bytes;
    private long arrivals;

    SimTransport(Cluster cluster, SimRank owner) {
        this.cluster = cluster;
        this.owner = owner;
    }

    @Override
    public byte[] address() {
        return new byte[0];
    }

    @Override
    public void connect(List<byte[]> addresses) {
        // Every rank is reached through the cluster.
    }

    @Override
    public int maxFrame() {
        return cluster.jitter.maxFrame();
    }

    @Override
    public boolean offer(int peer, MemorySegment head, int headLength, MemorySegment body, long offset, int length) {
        Link link = link(peer);
        if (closed || link.to.closed) {
            return true;
        }
        int size = headLength + length;
        if (size == 0 || size > maxFrame()) {
            throw new AssertionError("rank " + owner.number + " offered a frame of " + size + " bytes");
        }
        if (link.unreadBytes + size > link.cost.capacity()) {
            link.senderWaits = true;
            return false;
        }
        byte[] frame = new byte[size];
        MemorySegment.copy(head, 0, MemorySegment.ofArray(frame), 0, headLength);
        MemorySegment.copy(body, offset, MemorySegment.ofArray(frame), headLength, length);
        frames++;
        bytes += size;
        send(link, frame, owner.work(link.cost.overhead()));
        return true;
    }

    private void send(Link link, byte[] frame, long time) {
        link.unreadBytes += frame.length;
        long arrival = cluster.fabric.travel(owner.number, link.to.owner.number, frame.length, time);
        link.lastArrival = Math.max(link.lastArrival, arrival);
        cluster.scheduler.at(link.lastArrival, () -> link.to.land(link, frame));
    }

    private void land(Link link, byte[] frame) {
        long time = cluster.fabric.land(link.from.owner.number, owner.number, frame.length, cluster.scheduler.now());
        cluster.scheduler.at(time, () -> arrive(link, frame));
    }

    private void arrive(Link link, byte[] frame) {
        if (closed) {
            makeRoom(link, frame);
            return;
        }
        if (link.arrived.isEmpty()) {
            inbound.add(link);
        }
        link.arrived.add(frame);
        arrivals++;
        owner.signal();
    }

    @Override
    public boolean poll(Receiver receiver) {
        boolean moved = false;
        for (int turns = inbound.size(); turns > 0 && !inbound.isEmpty(); turns--) {
            Link link = inbound.remove();
            byte[] frame = link.arrived.element();
            if (deliver(link, frame, receiver)) {
                moved = true;
                makeRoom(link, link.arrived.remove());
            }
            if (!link.arrived.isEmpty()) {
                inbound.add(link);
            }
        }
        return moved;
    }

    private boolean deliver(Link link, byte[] frame, Receiver receiver) {
        int peer = link.from.owner.number;
        if (frame.length == 0) {
            receiver.onLost(peer, link.from.lossReason);
            return true;
        }
        // Charged first, since a reply leaves only when its request has been taken in.
        owner.work(link.cost.overhead());
        return receiver.onFrame(peer, MemorySegment.ofArray(frame), 0, frame.length);
    }

    private static void makeRoom(Link link, byte[] frame) {
        link.unreadBytes -= frame.length;
        if (link.senderWaits) {
            link.senderWaits = false;
            link.from.arrivals++;
            link.from.owner.signal();
        }
    }

    @Override
    public Optional<SharedMemory> sharedMemory() {
        return owner.host.sharedMemory();
    }

    @Override
    public void monitor(int peer) {
        link(peer);
    }

    @Override
    public void close(boolean orderly) {
        if (orderly) {
            shut();
        } else {
            cut("it left after a failure", GRACE_NANOS);
        }
    }

    /** Ends this rank's traffic, and lets the peers that it knows find that out after a delay. */
    void cut(String reason, long delay) {
        if (!closed) {
            shut();
            lossReason = reason;
            cluster.scheduler.at(
                    owner.nanoTime() + delay,
                    () -> outbound.values().forEach(link -> send(link, LOSS, owner.nanoTime())));
        }
    }

    private void shut() {
        closed = true;
        for (Link link = inbound.poll(); link != null; link = inbound.poll()) {
            while (!link.arrived.isEmpty()) {
                makeRoom(link, link.arrived.remove());
            }
        }
    }

    boolean hasInput() {
        return !inbound.isEmpty();
    }

    /** Returns a number that changes whenever a frame, or room for one, arrives. */
    long activity() {
        return arrivals;
    }

    long frames() {
        return frames;
    }

    long bytes() {
        return bytes;
    }

    private Link link(int peer) {
        return outbound.computeIfAbsent(
                peer, _ -> new Link(this, cluster.rank(peer).transport, cluster.fabric.cost(owner.number, peer)));
    }
}
