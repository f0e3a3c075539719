package io.rma4j.internal.local;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.SharedMemory;
import io.rma4j.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One rank's end of the rings between the threads of a job. A ring is made when its first frame is sent. */
final class LocalTransport implements Transport {

    private final LocalProvider job;
    private final int rank;
    private final int firstRingBytes;
    private final int ringBytes;
    private final @Nullable Ring[] outgoing;
    private final BitSet monitored = new BitSet();
    private final BitSet lost = new BitSet();
    private volatile Ring[] incoming = {};
    private volatile @Nullable Thread sleeper;
    private volatile boolean woken;
    private volatile boolean closed;
    private volatile boolean failed;

    LocalTransport(LocalProvider job, int rank, int size, int firstRingBytes, int ringBytes) {
        this.firstRingBytes = firstRingBytes;
        this.job = job;
        this.rank = rank;
        this.ringBytes = ringBytes;
        this.outgoing = new Ring[size];
    }

    @Override
    public byte[] address() {
        return new byte[0];
    }

    @Override
    public void connect(List<byte[]> addresses) {}

    @Override
    public int maxFrame() {
        return Ring.maxFrame(ringBytes);
    }

    @Override
    public boolean offer(
            int peer, MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        LocalTransport target = job.transportOf(peer);
        Ring ring = outgoing[peer];
        if (ring == null) {
            ring = target.accept(rank);
            outgoing[peer] = ring;
        }
        if (!ring.offer(head, headLength, body, bodyOffset, bodyLength)) {
            return target.closed;
        }
        if (target.sleeper != null) {
            target.wakeUp();
        }
        return true;
    }

    @Override
    public boolean poll(Receiver receiver) {
        boolean moved = false;
        for (Ring ring : incoming) {
            moved |= ring.poll(receiver);
        }
        return lost.isEmpty() ? moved : reportLost(receiver) || moved;
    }

    @Override
    public void monitor(int peer) {
        monitored.set(peer);
    }

    @Override
    public void tick() {
        for (int peer = monitored.nextSetBit(0); peer >= 0; peer = monitored.nextSetBit(peer + 1)) {
            if (job.transportOf(peer).failed) {
                monitored.clear(peer);
                lost.set(peer);
            }
        }
    }

    @Override
    public boolean await(long nanos) {
        sleeper = Thread.currentThread();
        boolean idle = !woken;
        for (Ring ring : incoming) {
            idle &= !ring.hasUnseen();
        }
        if (idle) {
            LockSupport.parkNanos(nanos);
        }
        sleeper = null;
        woken = false;
        return true;
    }

    @Override
    public void wakeUp() {
        woken = true;
        LockSupport.unpark(sleeper);
    }

    @Override
    public Optional<SharedMemory> sharedMemory() {
        return Optional.of(job.blocks.newView());
    }

    @Override
    public void close(boolean orderly) {
        failed = closed ? failed : !orderly;
        closed = true;
    }

    private synchronized Ring accept(int sender) {
        Ring[] rings = Arrays.copyOf(incoming, incoming.length + 1);
        Ring ring = new Ring(sender, firstRingBytes, ringBytes);
        rings[rings.length - 1] = ring;
        incoming = rings;
        return ring;
    }

    private boolean reportLost(Receiver receiver) {
        int peer = lost.nextSetBit(0);
        for (Ring ring : incoming) {
            if (ring.sender == peer && !ring.isEmpty()) {
                return false;
            }
        }
        lost.clear(peer);
        receiver.onLost(peer, "it left the job after a failure");
        return true;
    }
}
