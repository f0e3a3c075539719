package io.rma4j.transport.netty;

import io.netty.channel.nio.NioIoOps;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.util.Objects;

/** A socket, called or accepted, whose handshake has not finished. */
final class PendingConnection implements Runnable {
    /** What decides the fate of a pending connection. */
    interface Owner {
        /** Learns that {@code pending} should {@link #advance}. */
        void onReady(PendingConnection pending);
    }

    private final SocketChannel channel;
    private final IoLoop.Watch watch;
    private final TcpHandshake handshake;
    private final long since;

    /** The rank being called, until the hello is sent. */
    private int toCall = -1;

    private boolean connected;
    private Owner owner;

    /** Takes over {@code channel}. */
    PendingConnection(SocketChannel channel, Identity self, IoLoop loop, long now, Owner owner) throws IOException {
        this.channel = channel;
        this.handshake = new TcpHandshake(self, channel);
        this.since = now;
        this.owner = owner;
        this.watch = loop.watch(channel, NioIoOps.READ, this);
    }

    /** Learns that the socket is ready. */
    @Override
    public void run() {
        owner.onReady(this);
    }

    void call(int peer, InetSocketAddress endpoint) throws IOException {
        toCall = peer;
        watch.want(NioIoOps.CONNECT);
        channel.connect(endpoint);
        advance();
    }

    void advance() throws IOException {
        if (toCall < 0) {
            handshake.advance();
        } else if (channel.finishConnect()) {
            connected = true;
            watch.want(NioIoOps.READ);
            handshake.call(toCall);
            toCall = -1;
        }
    }

    /** Returns whether a call got through to a listener. */
    boolean wasConnected() {
        return connected;
    }

    void handOver(Owner newOwner) {
        owner = newOwner;
    }

    TcpHandshake.Stage stage() {
        return handshake.stage();
    }

    int peer() {
        return handshake.peer();
    }

    long age(long now) {
        return now - since;
    }

    void attachTo(TcpPeer remote) throws IOException {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        remote.attach(channel, watch);
    }

    void close() {
        watch.close();
    }

    static String describe(IOException failure) {
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }
}
