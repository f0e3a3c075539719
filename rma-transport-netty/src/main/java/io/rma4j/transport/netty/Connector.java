package io.rma4j.transport.netty;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the connection to one peer, from our calls to its addresses or from its calls to us. The peer is lost only when
 * every one of our calls has failed and none of its own is under way.
 */
final class Connector implements PendingConnection.Owner {
    /** When a call to one address has not connected in this time, the next address is called as well. */
    private static final long HEAD_START_NANOS = 500_000_000;

    /** A listener drops a caller that is slow to speak, as a paused one is. So a dropped call is made again. */
    private static final int CALLS_PER_ADDRESS = 5;

    private final int peer;
    private final TcpPeer remote;
    private final Identity self;
    private final IoLoop loop;
    private final Deadlines deadlines;
    private final List<InetSocketAddress> endpoints;
    private final List<Attempt> attempts = new ArrayList<>();
    private final List<PendingConnection> incoming = new ArrayList<>();

    Connector(
            int peer,
            TcpPeer remote,
            List<InetSocketAddress> endpoints,
            Identity self,
            IoLoop loop,
            Deadlines deadlines) {
        this.peer = peer;
        this.remote = remote;
        this.endpoints = endpoints;
        this.self = self;
        this.loop = loop;
        this.deadlines = deadlines;
    }

    /** Returns whether the peer has its connection or is lost, or nobody wants one any more. */
    boolean isOver() {
        return !remote.needsConnection() || (attempts.isEmpty() && incoming.isEmpty());
    }

    /** Starts calling, unless that has begun. */
    void call() {
        if (attempts.isEmpty()) {
            callNext();
            review();
        }
    }

    /** Takes over a call whose hello carried the peer's signature. */
    void adopt(PendingConnection pending) {
        if (incoming.size() == Endpoints.MAX) {
            incoming.removeFirst().close();
        }
        incoming.add(pending);
        pending.handOver(this);
    }

    @Override
    public void onReady(PendingConnection pending) {
        try {
            advance(pending);
        } catch (IOException e) {
            incoming.remove(pending);
            pending.close();
            review();
        }
    }

    private void advance(PendingConnection pending) throws IOException {
        pending.advance();
        if (pending.stage() == TcpHandshake.Stage.DONE) {
            pending.attachTo(remote);
            incoming.remove(pending);
            while (!incoming.isEmpty()) {
                incoming.removeLast().close();
            }
            for (Attempt other : attempts) {
                if (!pending.equals(other.pending)) {
                    other.close();
                }
            }
        }
    }

    /** Ends what has run out of time. */
    void expire(long now) {
        while (!incoming.isEmpty() && incoming.getFirst().age(now) > deadlines.peerNanos()) {
            incoming.removeFirst().close();
        }
        for (Attempt attempt : attempts) {
            attempt.expire(now);
        }
        review();
    }

    private void review() {
        if (attempts.isEmpty()) {
            return;
        }
        while (attempts.size() < endpoints.size() && attempts.getLast().isOverdue()) {
            callNext();
        }
        boolean underWay = !incoming.isEmpty();
        for (Attempt attempt : attempts) {
            underWay |= attempt.pending != null;
        }
        if (!underWay) {
            remote.lose("no address led to it: "
                    + String.join("; ", attempts.stream().map(Attempt::describe).toList()));
            loop.makeDue();
        }
    }

    private void callNext() {
        Attempt attempt = new Attempt(endpoints.get(attempts.size()));
        attempts.add(attempt);
        attempt.call();
    }

    /** The calls to one address. */
    private final class Attempt implements PendingConnection.Owner {
        private final InetSocketAddress endpoint;

        private @Nullable PendingConnection pending;
        private String failure = "";
        private int calls;

        Attempt(InetSocketAddress endpoint) {
            this.endpoint = endpoint;
        }

        void call() {
            calls++;
            try {
                SocketChannel channel = SocketChannel.open(Endpoints.family(endpoint.getAddress()));
                pending = new PendingConnection(channel, self, loop, deadlines.now(), this);
                pending.call(peer, endpoint);
            } catch (IOException e) {
                onFailure(e);
            } catch (UnsupportedOperationException e) {
                fail(String.valueOf(e.getMessage()));
            }
        }

        @Override
        public void onReady(PendingConnection ready) {
            try {
                advance(ready);
            } catch (IOException e) {
                onFailure(e);
                review();
            }
        }

        private void onFailure(IOException cause) {
            boolean dropped = pending != null && pending.wasConnected() && !(cause instanceof ProtocolException);
            fail(PendingConnection.describe(cause));
            if (dropped && calls < CALLS_PER_ADDRESS) {
                call();
            }
        }

        void expire(long now) {
            if (pending == null) {
                return;
            }
            // A paused peer's kernel still connects, so silence after that gets the time that a peer may be silent.
            if (!pending.wasConnected() && pending.age(now) > deadlines.connectNanos()) {
                fail("no connection in " + Deadlines.describe(deadlines.connectNanos()) + ", rma.tcp.connect.timeout");
            } else if (pending.wasConnected() && pending.age(now) > deadlines.peerNanos()) {
                fail("no answer in " + Deadlines.describe(deadlines.peerNanos()) + ", rma.peer.timeout");
            }
        }

        boolean isOverdue() {
            return pending == null
                    || calls > 1
                    || pending.age(deadlines.now())
                            > (pending.wasConnected() ? deadlines.connectNanos() : HEAD_START_NANOS);
        }

        private void fail(String reason) {
            failure = reason;
            close();
        }

        void close() {
            if (pending != null) {
                pending.close();
                pending = null;
            }
        }

        String describe() {
            return Endpoints.describe(endpoint) + " (" + failure + ")";
        }
    }
}
