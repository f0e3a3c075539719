package io.rma4j.transport.shm;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Liveness checks for ranks that cannot see one another's processes. Each listens on a Unix-domain socket and
 * never accepts: the kernel breaks the waiting connections when the listener's process ends.
 */
final class LivenessSockets {
    private final List<Channel> channels = new ArrayList<>();

    void listen(Path path, int peers) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        channels.add(listener);
        listener.bind(UnixDomainSocketAddress.of(path), peers + 1);
    }

    SocketChannel connect(Path path) throws IOException {
        SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
        channels.add(channel);
        // An interrupt closes only blocking channels.
        channel.configureBlocking(false);
        if (!channel.connect(UnixDomainSocketAddress.of(path)) && !channel.finishConnect()) {
            throw new IOException("cannot connect to " + path);
        }
        return channel;
    }

    static boolean isConnected(SocketChannel channel) {
        try {
            return channel.read(ByteBuffer.allocate(1)) >= 0;
        } catch (IOException e) {
            return false;
        }
    }

    void close() {
        for (Channel channel : channels) {
            Store.release(channel);
        }
        channels.clear();
    }
}
