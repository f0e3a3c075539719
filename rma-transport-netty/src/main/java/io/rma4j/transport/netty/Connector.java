package io.rma4j.transport.netty;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gets one link its connection, from our calls to the peer's addresses or from the peer's calls to us. The link is lost
 * only when every one of ours has failed and none of the peer's is under way.
 */
final class Connector {
    /** An address that does not connect in this time shares the rest of its time with the next. */
    private static final long HEAD_START_NANOS = 500_000_000;

    /** A listener drops a caller that is slow to speak, as a paused one is. So a dropped call is made again. */
    private static final int CALLS_PER_ADDRESS = 5;

    private final int peer;
    private final TcpPeer link;
    private final Identity self;
    private final IoLoop loop;
    private final Deadlines deadlines;
    private final List<InetSocketAddress> endpoints;
    private final List<Attempt> attempts = new ArrayList<>();
    private final List<PendingConnection> incoming = new ArrayList<>();

    Connector(
            int peer,
            TcpPeer link,
            List<InetSocketAddress> endpoints,
            Identity self,
            IoLoop loop,
            Deadlines deadlines) {
        this.peer = peer;
        this.link = link;
        this.endpoints = endpoints;
        this.self = self;
        this.loop = loop;
        this.deadlines = deadlines;
    }

    /** Returns whether the link has its connection or is lost, or nobody wants one any more. */
    boolean isOver() {
        return !link.needsConnection() || (attempts.isEmpty() && incoming.isEmpty());
    }

    /** Starts calling, unless that has begun. */
    void call() {
        if (attempts.isEmpty()) {
            callNext();
            review();
        }
    }

    /** Takes over a call whose hello carried the peer's signature. */
    void adopt(PendingConnection greeting) {
        if (incoming.size() == Endpoints.MAX) {
            incoming.removeFirst().close();
        }
        incoming.add(greeting);
        greeting.handOver(() -> advanceIncoming(greeting));
    }

    private void advanceIncoming(PendingConnection greeting) {
        try {
            advance(greeting);
        } catch (IOException e) {
            incoming.remove(greeting);
            greeting.close();
            review();
        }
    }

    private void advance(PendingConnection greeting) throws IOException {
        greeting.advance();
        if (greeting.stage() == Handshake.Stage.DONE) {
            link.attach(greeting.finish());
            incoming.stream().filter(other -> !other.equals(greeting)).forEach(PendingConnection::close);
            incoming.clear();
            attempts.stream().filter(other -> !greeting.equals(other.greeting)).forEach(Attempt::hangUp);
        }
    }

    /** Ends what has run out of time. */
    void expire(long now) {
        while (!incoming.isEmpty() && incoming.getFirst().age(now) > deadlines.peerNanos()) {
            incoming.removeFirst().close();
        }
        attempts.forEach(attempt -> attempt.expire(now));
        review();
    }

    private void review() {
        if (attempts.isEmpty()) {
            return;
        }
        while (attempts.size() < endpoints.size() && attempts.getLast().hasHadItsTurn()) {
            callNext();
        }
        if (incoming.isEmpty() && attempts.stream().allMatch(attempt -> attempt.greeting == null)) {
            link.lose("no address led to it: "
                    + attempts.stream().map(Attempt::describe).collect(Collectors.joining("; ")));
            loop.makeDue();
        }
    }

    private void callNext() {
        Attempt attempt = new Attempt(endpoints.get(attempts.size()));
        attempts.add(attempt);
        attempt.call();
    }

    /** The calls to one address. */
    private final class Attempt {
        private final InetSocketAddress endpoint;

        private @Nullable PendingConnection greeting;
        private String failure = "";
        private int calls;

        Attempt(InetSocketAddress endpoint) {
            this.endpoint = endpoint;
        }

        void call() {
            calls++;
            try {
                SocketChannel channel = SocketChannel.open(Endpoints.family(endpoint.getAddress()));
                greeting = new PendingConnection(channel, self, loop, deadlines.now(), this::onReady);
                greeting.call(peer, endpoint);
            } catch (IOException e) {
                onFailure(e);
            } catch (UnsupportedOperationException e) {
                fail(String.valueOf(e.getMessage()));
            }
        }

        private void onReady(PendingConnection ready) {
            try {
                advance(ready);
            } catch (IOException e) {
                onFailure(e);
                review();
            }
        }

        private void onFailure(IOException cause) {
            boolean dropped = greeting != null && greeting.wasConnected() && !(cause instanceof ProtocolException);
            fail(PendingConnection.describe(cause));
            if (dropped && calls < CALLS_PER_ADDRESS) {
                call();
            }
        }

        void expire(long now) {
            if (greeting == null) {
                return;
            }
            // A paused peer's kernel still connects, so silence after that gets the time that a peer may be silent.
            if (!greeting.wasConnected() && greeting.age(now) > deadlines.connectNanos()) {
                fail("no connection in " + Deadlines.describe(deadlines.connectNanos()) + ", rma.tcp.connect.timeout");
            } else if (greeting.wasConnected() && greeting.age(now) > deadlines.peerNanos()) {
                fail("no answer in " + Deadlines.describe(deadlines.peerNanos()) + ", rma.peer.timeout");
            }
        }

        boolean hasHadItsTurn() {
            return greeting == null
                    || calls > 1
                    || greeting.age(deadlines.now())
                            > (greeting.wasConnected() ? deadlines.connectNanos() : HEAD_START_NANOS);
        }

        private void fail(String reason) {
            failure = reason;
            hangUp();
        }

        void hangUp() {
            if (greeting != null) {
                greeting.close();
                greeting = null;
            }
        }

        String describe() {
            return Endpoints.describe(endpoint) + " (" + failure + ")";
        }
    }
}
