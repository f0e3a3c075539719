package io.rma4j.transport.ucx;

import static io.rma4j.transport.ucx.NativeFunction.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.RemoteMemory;
import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Carries frames over one UCX endpoint for each peer that it talks to. Callers do all of its work. */
final class UcxTransport implements Transport {
    /** How long a failed rank tries to get its last frames out, and how long any rank waits for UCX as it closes. */
    private static final long LINGER_NANOS = 500_000_000;

    private static final long LINGER_PAUSE_NANOS = 1_000_000;

    private final TransportContext context;
    private final long peerTimeoutNanos;
    private final long rdmaThreshold;
    private final boolean emulatesRdma;
    private final UcxWorker worker;
    private final UcxCallbacks callbacks;
    private final Arena arena = Arena.ofShared();
    private final MessagePools pools;
    private final byte[] address;
    private final boolean connectsAll;

    /** UCX's endpoint for each rank, or zero. Its peer is told and reported nothing until it has a {@link UcxEndpoint}. */
    private final long[] handles;

    private final @Nullable UcxEndpoint[] byRank;
    private final List<UcxEndpoint> endpoints = new ArrayList<>();
    private final ArrayDeque<UcxEndpoint> busy = new ArrayDeque<>();
    private final Set<UcxRemoteMemory> remoteMemories = new HashSet<>();

    private final long[] header = new long[UcxEndpoint.HEADER / Long.BYTES];

    private List<byte[]> addresses = List.of();
    private boolean started;
    private boolean closed;

    /** Opens the devices. Only tests ask for {@code emulatesRdma}, for the reason that {@link #mayTransferTo} gives. */
    UcxTransport(UcxLibrary library, TransportContext context, boolean emulatesRdma) throws IOException {
        this.context = context;
        this.emulatesRdma = emulatesRdma;
        peerTimeoutNanos =
                context.settings().duration("rma.peer.timeout").orElseThrow().toNanos();
        rdmaThreshold = context.settings().number("rma.ucx.rdma.threshold").orElseThrow();
        connectsAll = library.needsEndpointsInAdvance();
        handles = new long[context.size()];
        byRank = new UcxEndpoint[context.size()];
        callbacks = new UcxCallbacks(context.size());
        worker = new UcxWorker(library);
        pools = new MessagePools(worker, arena);
        try {
            address = worker.open(context.size(), rdmaThreshold > 0, callbacks.link(arena));
            pools.open();
        } catch (IOException | RuntimeException | Error e) {
            release();
            throw e;
        }
    }

    @Override
    public byte[] address() {
        return address.clone();
    }

    /** Connects to at least one peer at once, so that devices which reach no other process fail the join. */
    @Override
    public void connect(List<byte[]> all) throws IOException {
        addresses = List.copyOf(all);
        for (int step = 1; step < byRank.length; step++) {
            int peer = (context.rank() + step) % byRank.length;
            if (context.carries(peer)) {
                try {
                    handles[peer] = worker.connect(peer, addresses.get(peer));
                } catch (IOException e) {
                    throw new IOException(
                            "no device reaches rank " + peer + ": " + e.getMessage() + UcxWorker.deviceAdvice(), e);
                }
                if (!connectsAll) {
                    return;
                }
            }
        }
    }

    @Override
    public void start() {
        started = true;
    }

    @Override
    public int maxFrame() {
        return MessagePools.MAX_FRAME;
    }

    @Override
    public boolean offer(
            int peer, MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        return closed || endpoint(peer).send(UcxEndpoint.FRAME, head, headLength, body, bodyOffset, bodyLength);
    }

    @Override
    public void monitor(int peer) {
        if (!closed) {
            var _ = endpoint(peer);
        }
    }

    /** Returns the endpoint to a peer, having started to connect it if need be. */
    UcxEndpoint endpoint(int peer) {
        UcxEndpoint endpoint = byRank[peer];
        return endpoint != null ? endpoint : meet(peer);
    }

    private UcxEndpoint meet(int peer) {
        if (!context.carries(peer)) {
            throw new IllegalArgumentException("rank " + context.rank() + " does not reach rank " + peer + " by UCX");
        }
        String refusal = null;
        if (handles[peer] == 0) {
            try {
                handles[peer] = worker.connect(peer, addresses.get(peer));
            } catch (IOException e) {
                refusal = String.valueOf(e.getMessage());
            }
        }
        UcxEndpoint endpoint = new UcxEndpoint(context.rank(), peer, handles[peer], worker, pools, busy);
        if (refusal != null) {
            endpoint.lose(refusal);
        }
        endpoint.check(callbacks.failureOf(peer));
        // It is stored last, so that an error above leaves no endpoint that is open and has no handle.
        endpoints.add(endpoint);
        byRank[peer] = endpoint;
        endpoint.list();
        return endpoint;
    }

    @Override
    public boolean poll(Receiver receiver) {
        if (closed) {
            return false;
        }
        boolean moved = worker.progress();
        while (callbacks.hasMessage()) {
            int length = callbacks.nextLength();
            accept(callbacks.takeMessage(), length);
        }
        if (callbacks.takeAnyFailure()) {
            for (UcxEndpoint endpoint : endpoints) {
                endpoint.check(callbacks.failureOf(endpoint.peer()));
            }
        }
        for (int waiting = busy.size(); waiting > 0; waiting--) {
            moved |= busy.remove().serve(receiver);
        }
        return moved;
    }

    /** Passes a message to the endpoint of its sender. One that names no peer has nobody to blame, and is dropped. */
    private void accept(long message, int length) {
        if (length < UcxEndpoint.HEADER) {
            worker.release(message);
            return;
        }
        MemorySegment.copy(MEMORY, JAVA_LONG_UNALIGNED, message, header, 0, header.length);
        int sender = (int) (header[0] >> 32);
        boolean known = sender >= 0 && sender < byRank.length && (byRank[sender] != null || context.carries(sender));
        if (!known || !endpoint(sender).receive(message, length, (int) header[0], header[1])) {
            worker.release(message);
        }
    }

    @Override
    public boolean await(long nanos) {
        // A virtual thread would keep its carrier from all others while it waited in C.
        return !Thread.currentThread().isVirtual() && worker.await(nanos);
    }

    @Override
    public void wakeUp() {
        worker.wakeUp();
    }

    @Override
    public Optional<RemoteMemory> remoteMemory() {
        return Optional.of(
                new UcxRemoteMemory(this, worker, pools, rdmaThreshold > 0 ? rdmaThreshold : Long.MAX_VALUE));
    }

    /**
     * Returns whether puts and gets to a peer may be UCX's own. On TCP their target emulates them, and aborts its process
     * if it cannot write its answer because the origin has died. Frames cost the target no more.
     */
    boolean mayTransferTo(UcxEndpoint endpoint) {
        return emulatesRdma || endpoint.avoidsTcp();
    }

    /** Notes memory that holds something of UCX's, which must be given back before the worker closes. */
    void remember(UcxRemoteMemory memory) {
        remoteMemories.add(memory);
    }

    void forget(UcxRemoteMemory memory) {
        remoteMemories.remove(memory);
    }

    @Override
    public void close(boolean orderly) {
        if (closed) {
            // An error may have cut the first call short.
            release();
            return;
        }
        try {
            if (started) {
                linger(orderly);
            }
        } finally {
            closed = true;
            try {
                disconnect();
            } finally {
                release();
            }
        }
    }

    /** Polls until every peer has had our last frame, or time is up. */
    private void linger(boolean orderly) {
        // A peer that is merely paused still needs our last frames, so an orderly close outwaits any lawful pause.
        long deadline = System.nanoTime() + (orderly ? peerTimeoutNanos : LINGER_NANOS);
        int told = 0;
        int ended = 0;
        while (ended < endpoints.size() && System.nanoTime() - deadline < 0) {
            while (told < endpoints.size()) {
                endpoints.get(told++).leave(orderly);
            }
            boolean moved = poll(Discard.INPUT);
            while (ended < endpoints.size() && endpoints.get(ended).hasEnded()) {
                ended++;
            }
            if (!moved && ended < endpoints.size()) {
                worker.await(LINGER_PAUSE_NANOS);
            }
        }
        // A peer that is closing too waits for our goodbye, which the device may not have sent yet.
        long[] flushes = new long[handles.length];
        for (int peer = 0; peer < flushes.length; peer++) {
            UcxEndpoint endpoint = byRank[peer];
            flushes[peer] = endpoint != null ? endpoint.flush() : finishHandshake(peer);
        }
        finish(flushes);
    }

    /**
     * Starts an operation that ends when an endpoint that was never used is connected. UCX aborts the process of a peer
     * whose part of the handshake meets a socket that has just closed.
     */
    private long finishHandshake(int peer) {
        return handles[peer] != 0 && callbacks.failureOf(peer) == UcxWorker.OK
                ? worker.flush(handles[peer])
                : UcxWorker.OK;
    }

    private void disconnect() {
        for (UcxRemoteMemory memory : remoteMemories) {
            memory.destroyKeys();
        }
        for (UcxEndpoint endpoint : endpoints) {
            endpoint.close();
        }
        long[] closings = new long[handles.length];
        for (int peer = 0; peer < closings.length; peer++) {
            closings[peer] = handles[peer] == 0 ? UcxWorker.OK : worker.disconnect(handles[peer]);
        }
        finish(closings);
    }

    /** Waits a bounded time for some operations: a device may never report that their peer is dead. */
    private void finish(long[] results) {
        long deadline = System.nanoTime() + LINGER_NANOS;
        for (long result : results) {
            while (worker.test(result) > 0 && System.nanoTime() - deadline < 0) {
                if (!worker.progress()) {
                    worker.await(LINGER_PAUSE_NANOS);
                }
            }
        }
        while (callbacks.hasMessage()) {
            worker.release(callbacks.takeMessage());
        }
    }

    /** Frees everything, in an order in which nothing can reach what is freed. It may be repeated. */
    private void release() {
        worker.stop();
        for (UcxRemoteMemory memory : List.copyOf(remoteMemories)) {
            memory.close();
        }
        pools.close();
        worker.close();
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }

    /** Takes what arrives during a close. */
    private enum Discard implements Receiver {
        INPUT;

        @Override
        public boolean onFrame(int peer, MemorySegment buffer, long offset, int length) {
            return true;
        }

        @Override
        public void onLost(int peer, String reason) {}
    }
}
