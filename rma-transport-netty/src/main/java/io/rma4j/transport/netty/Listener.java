package io.rma4j.transport.netty;

import io.netty.channel.nio.NioIoOps;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Accepts calls. A caller is a stranger until it sends a signed hello, which a peer does at once. Strangers are few and
 * short-lived, and the oldest makes room for the newest, so they can neither use up this process nor keep a peer out.
 */
final class Listener implements Runnable, PendingConnection.Owner {
    static final int MAX_STRANGERS = 128;

    private static final int BACKLOG = 4096;
    private static final int ACCEPTS_PER_POLL = 16;

    private final Identity self;
    private final IoLoop loop;
    private final Deadlines deadlines;
    private final PendingConnection.Owner onPeer;
    private final List<ServerSocketChannel> servers = new ArrayList<>();
    private final List<IoLoop.Watch> ports = new ArrayList<>();
    private final SequencedSet<PendingConnection> strangers = new LinkedHashSet<>();

    /** {@code onPeer} gets each call whose hello is signed, once. */
    Listener(Identity self, IoLoop loop, Deadlines deadlines, PendingConnection.Owner onPeer) {
        this.self = self;
        this.loop = loop;
        this.deadlines = deadlines;
        this.onPeer = onPeer;
    }

    /** Listens on one address, or on all if it is null, and returns the port. */
    int listen(@Nullable InetAddress address) throws IOException {
        ServerSocketChannel server =
                address == null ? ServerSocketChannel.open() : ServerSocketChannel.open(Endpoints.family(address));
        ports.add(loop.watch(server, NioIoOps.ACCEPT, this));
        try {
            server.bind(new InetSocketAddress(address, 0), BACKLOG);
        } catch (IOException e) {
            String where = address == null ? "any address" : address.getHostAddress();
            throw new IOException(
                    "cannot listen on " + where + " (" + e.getMessage() + "); choose another with rma.tcp.network", e);
        }
        servers.add(server);
        return ((InetSocketAddress) server.getLocalAddress()).getPort();
    }

    /** Learns that a call waits at one of the ports. */
    @Override
    public void run() {
        for (ServerSocketChannel server : servers) {
            accept(server);
        }
    }

    private void accept(ServerSocketChannel server) {
        try {
            for (int i = 0; i < ACCEPTS_PER_POLL; i++) {
                SocketChannel channel = server.accept();
                if (channel == null) {
                    return;
                }
                PendingConnection pending = new PendingConnection(channel, self, loop, deadlines.now(), this);
                strangers.add(pending);
                onReady(pending);
                if (strangers.size() > MAX_STRANGERS) {
                    strangers.removeFirst().close();
                }
            }
        } catch (IOException e) {
            // Descriptors have run out. The call stays queued, and would wake us without end until one is free.
            for (IoLoop.Watch port : ports) {
                port.want(NioIoOps.NONE);
            }
            if (!strangers.isEmpty()) {
                strangers.removeFirst().close();
            }
        }
    }

    @Override
    public void onReady(PendingConnection pending) {
        try {
            pending.advance();
        } catch (IOException e) {
            strangers.remove(pending);
            pending.close();
            return;
        }
        if (pending.stage() != TcpHandshake.Stage.HELLO) {
            strangers.remove(pending);
            onPeer.onReady(pending);
        }
    }

    /** Drops the strangers whose time is up, and resumes accepting. */
    void expire(long now) {
        while (!strangers.isEmpty() && strangers.getFirst().age(now) > deadlines.connectNanos()) {
            strangers.removeFirst().close();
        }
        for (int i = 0; i < ports.size(); i++) {
            ports.get(i).want(NioIoOps.ACCEPT);
        }
    }
}
