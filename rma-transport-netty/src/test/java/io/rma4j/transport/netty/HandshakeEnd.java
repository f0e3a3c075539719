package io.rma4j.transport.netty;

import io.rma4j.transport.contract.Ranks;
import java.io.IOException;
import java.util.Map;

/** One end of a handshake in a job of three, with repeatable nonces and no socket. */
final class HandshakeEnd {
    private final MemoryChannel channel;
    private final TcpHandshake handshake;

    HandshakeEnd(int rank, int job, long seed, int piece) {
        channel = new MemoryChannel(piece);
        handshake = new TcpHandshake(new Identity(new Ranks.Context(rank, 3, job, Map.of()), seed), channel);
    }

    byte[] call(int peer) throws IOException {
        handshake.call(peer);
        return channel.takeWritten();
    }

    /** Reads {@code message}, and returns the reply. */
    byte[] hear(byte[] message) throws IOException {
        channel.feed(message);
        while (channel.hasInput() && !isDone()) {
            handshake.advance();
        }
        return reply();
    }

    byte[] reply() {
        return channel.takeWritten();
    }

    boolean isDone() {
        return handshake.stage() == TcpHandshake.Stage.DONE;
    }
}
