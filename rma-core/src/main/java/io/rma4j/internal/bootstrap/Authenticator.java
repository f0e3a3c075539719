package io.rma4j.internal.bootstrap;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** Accepts connections, and passes on those that prove the secret. The others are dropped, and their number is limited. */
final class Authenticator {
    /** The most connections that may be proving themselves at once. One more displaces the oldest. */
    static final int MAX_UNPROVEN = 128;

    private static final Duration PROOF_LIMIT = Duration.ofSeconds(10);
    private static final int BACKLOG = 4096;
    private static final long STACK_BYTES = 256 << 10;

    /** Serves a proven connection, on that connection's own thread, until it ends. */
    interface Service {
        void serve(Socket socket, PmiConnection connection) throws IOException;
    }

    private final ServerSocket listener;
    private final PmiHandshake handshake;
    private final Service service;
    private final Thread acceptor;
    private final Map<Thread, Socket> connections = new ConcurrentHashMap<>();

    /** Each connection's deadline, oldest first. */
    private final LinkedHashMap<Socket, Long> unproven = new LinkedHashMap<>();

    Authenticator(InetSocketAddress address, String secret, Service service) throws IOException {
        this.handshake = new PmiHandshake(secret);
        this.service = service;
        listener = new ServerSocket(address.getPort(), BACKLOG, address.getAddress());
        acceptor = Thread.ofPlatform().name("rma-pmi-accept").daemon().unstarted(this::acceptAll);
    }

    void start() {
        acceptor.start();
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    /** Stops listening, and keeps the connections that have proved themselves. */
    void stopListening() {
        PmiConnection.closeQuietly(listener);
    }

    /** Ends every connection and thread. */
    void close() {
        stopListening();
        TimedCall.join(acceptor, PROOF_LIMIT);
        connections.values().forEach(PmiConnection::closeQuietly);
        List.copyOf(connections.keySet()).forEach(thread -> TimedCall.join(thread, PROOF_LIMIT));
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                listener.setSoTimeout(1000);
                startServing(listener.accept());
            } catch (SocketTimeoutException _) {
                // The timeout only gives dropStrangers its turn.
            } catch (IOException _) {
                // Closed, or out of descriptors, which dropping strangers will mend.
                LockSupport.parkNanos(listener.isClosed() ? 0 : 10_000_000);
            }
            dropStrangers();
            connections.keySet().removeIf(thread -> !thread.isAlive());
        }
        dropStrangers();
    }

    private void startServing(Socket socket) {
        synchronized (unproven) {
            unproven.put(socket, System.nanoTime() + PROOF_LIMIT.toNanos());
        }
        connections.put(
                Thread.ofPlatform()
                        .name("rma-pmi")
                        .daemon()
                        .stackSize(STACK_BYTES)
                        .start(() -> authenticateAndServe(socket)),
                socket);
    }

    private void authenticateAndServe(Socket socket) {
        try (socket) {
            PmiConnection connection = PmiConnection.over(socket);
            try {
                handshake.asServer(connection);
            } finally {
                synchronized (unproven) {
                    unproven.remove(socket);
                }
            }
            service.serve(socket, connection);
        } catch (IOException _) {
            // A stranger, or a rank that has gone, which the service has recorded.
        }
    }

    private void dropStrangers() {
        synchronized (unproven) {
            while (!unproven.isEmpty()
                    && (listener.isClosed()
                            || unproven.size() > MAX_UNPROVEN
                            || unproven.firstEntry().getValue() - System.nanoTime() < 0)) {
                PmiConnection.closeQuietly(unproven.pollFirstEntry().getKey());
            }
        }
    }
}
