package io.rma4j.transport.netty;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Carries frames over one socket for each pair of ranks that talk. It has no thread: callers do all of its work. */
final class TcpTransport implements Transport, PendingConnection.Owner {
    private static final long MILLISECOND = 1_000_000;

    /** How long a failed rank tries to get its last frames out. */
    private static final long FAILED_LINGER_NANOS = 500 * MILLISECOND;

    private static final long FIRST_LINGER_PAUSE_NANOS = 50_000;
    private static final long LONGEST_LINGER_PAUSE_NANOS = 10 * MILLISECOND;

    private final Identity self;
    private final Deadlines deadlines;
    private final IoLoop loop;
    private final Listener listener;
    private final byte[] address;

    private final @Nullable TcpPeer[] peers;
    private final Arena arena = Arena.ofShared();
    private final BufferPool pool = new BufferPool(arena);
    private final PollPolicy policy;
    private final ArrayDeque<TcpPeer> work = new ArrayDeque<>();
    private final Map<Integer, Connector> connectors = new HashMap<>();
    private final List<List<InetSocketAddress>> endpoints = new ArrayList<>();

    private boolean connected;
    private boolean closed;

    TcpTransport(TransportContext context) throws IOException {
        self = new Identity(context, System.nanoTime());
        deadlines = new Deadlines(context.settings());
        peers = new TcpPeer[context.size()];

        int carried = 0;
        for (int peer = 0; peer < peers.length; peer++) {
            carried += self.isPeer(peer) ? 1 : 0;
        }
        policy = new PollPolicy(carried == 1);
        loop = new IoLoop();
        listener = new Listener(self, loop, deadlines, this);
        try {
            address = Endpoints.encode(listen(context, listener));
        } catch (IOException | RuntimeException e) {
            loop.close();
            throw e;
        }
    }

    private static List<InetSocketAddress> listen(TransportContext context, Listener listener) throws IOException {
        Optional<String> network = context.settings().text("rma.tcp.network");
        List<InetSocketAddress> bound = new ArrayList<>();
        if (network.isEmpty() && !context.isLoopbackEnough()) {
            int port = listener.listen(null);
            for (InetAddress host : Networks.ofThisHost().outward()) {
                bound.add(new InetSocketAddress(host, port));
            }
            return bound;
        }
        for (InetAddress host : network.isEmpty()
                ? List.of(InetAddress.getLoopbackAddress())
                : Networks.ofThisHost().named(network.get())) {
            bound.add(new InetSocketAddress(host, listener.listen(host)));
        }
        return bound;
    }

    @Override
    public byte[] address() {
        return address.clone();
    }

    @Override
    public void connect(List<byte[]> addresses) throws IOException {
        for (int peer = 0; peer < peers.length; peer++) {
            try {
                endpoints.add(self.isPeer(peer) ? Endpoints.decode(addresses.get(peer)) : List.of());
            } catch (IOException e) {
                throw new IOException("cannot reach rank " + peer + ": " + e.getMessage(), e);
            }
        }
        connected = true;
    }

    @Override
    public int maxFrame() {
        return Frames.MAX_LENGTH;
    }

    @Override
    public boolean offer(
            int peer, MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {

        TcpPeer remote = wanted(peer);
        policy.used(remote);
        return remote.offer(head, headLength, body, bodyOffset, bodyLength);
    }

    @Override
    public void monitor(int peer) {
        wanted(peer);
    }

    /** Returns a peer, having started to connect it if need be. */
    private TcpPeer wanted(int peer) {
        TcpPeer remote = peerOf(peer);
        if (remote.needsConnection()) {
            connector(peer).call();
        }
        return remote;
    }

    private TcpPeer peerOf(int peer) {
        TcpPeer remote = peers[peer];
        return remote != null ? remote : newPeer(peer);
    }

    private TcpPeer newPeer(int peer) {
        if (!self.isPeer(peer)) {
            throw new IllegalArgumentException("rank " + self.rank() + " does not reach rank " + peer + " by TCP");
        }
        TcpPeer remote = new TcpPeer(peer, pool, work);
        peers[peer] = remote;
        return remote;
    }

    private Connector connector(int peer) {
        Connector connector = connectors.get(peer);
        if (connector == null) {
            connector = new Connector(peer, peerOf(peer), endpoints.get(peer), self, loop, deadlines);
            connectors.put(peer, connector);
        }
        return connector;
    }

    /** Takes a call whose hello the listener has found to be a peer's. */
    @Override
    public void onReady(PendingConnection pending) {
        if (peerOf(pending.peer()).needsConnection()) {
            connector(pending.peer()).adopt(pending);
        } else {
            pending.close();
        }
    }

    @Override
    public boolean poll(Receiver receiver) {
        boolean moved = false;
        if (policy.shouldSelect(System.nanoTime()) || loop.isDue()) {
            loop.select();
        } else {
            TcpPeer lastUsed = policy.lastUsed();
            moved = lastUsed != null && noted(lastUsed, lastUsed.serve(receiver));
        }
        for (int waiting = work.size(); waiting > 0; waiting--) {
            TcpPeer remote = work.remove();
            moved |= noted(remote, remote.serveQueued(receiver));
        }
        return moved;
    }

    private boolean noted(TcpPeer remote, boolean moved) {
        if (moved) {
            policy.used(remote);
        }
        return moved;
    }

    @Override
    public void tick() {
        if (closed) {
            return;
        }
        // An answer that has already arrived must not be counted as late.
        loop.select();
        long now = deadlines.now();
        listener.expire(now);
        if (!connectors.isEmpty()) {
            expireConnectors(now);
        }
        if (!work.isEmpty()) {
            loop.makeDue();
        }
    }

    private void expireConnectors(long now) {
        for (Iterator<Connector> all = connectors.values().iterator(); all.hasNext(); ) {
            Connector connector = all.next();
            if (connector.isOver()) {
                all.remove();
            } else {
                connector.expire(now);
            }
        }
    }

    @Override
    public boolean await(long nanos) {
        // A selector counts in milliseconds. For a shorter time, it only looks.
        return loop.await(nanos / MILLISECOND);
    }

    @Override
    public void wakeUp() {
        loop.wakeUp();
    }

    @Override
    public void close(boolean orderly) {
        // Parking returns at once while the flag is set.
        boolean interrupted = Thread.interrupted();
        try {
            if (connected && !closed) {
                interrupted |= linger(orderly);
            }
        } finally {
            closed = true;
            loop.close();
            // A close that an error has cut short may be repeated.
            if (arena.scope().isAlive()) {
                arena.close();
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Polls until every peer has had our last frame, or time is up. Returns whether the thread was interrupted. */
    private boolean linger(boolean orderly) {
        // A peer that is merely paused still needs our last frames, so an orderly close outwaits any lawful pause.
        long deadline = deadlines.now() + (orderly ? deadlines.peerNanos() : FAILED_LINGER_NANOS);
        long pause = FIRST_LINGER_PAUSE_NANOS;
        boolean interrupted = false;
        while (deadlines.now() < deadline) {
            tick();
            for (TcpPeer remote : peers) {
                if (remote != null) {
                    remote.leave(orderly);
                }
            }
            boolean moved = poll(Discard.INPUT);
            boolean owed = false;
            for (int peer = 0; peer < peers.length && !owed; peer++) {
                owed = isOwed(peer, orderly);
            }
            if (!owed) {
                break;
            }
            if (!moved) {
                LockSupport.parkNanos(pause);
                pause = Math.min(pause + pause / 4, LONGEST_LINGER_PAUSE_NANOS);
                interrupted |= Thread.interrupted();
            }
        }
        return interrupted;
    }

    private boolean isOwed(int peer, boolean orderly) {
        TcpPeer remote = peers[peer];
        if (remote == null || remote.hasEnded()) {
            return false;
        }
        // A peer that is connecting would take a refusal for our death, so it is owed the goodbye.
        return !remote.needsConnection() || remote.holdsOutput() || (orderly && connectors.containsKey(peer));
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
