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

/** Accepts connections, and passes on those that prove the secret. Strangers are dropped, and cost a bounded amount. */
final class Authenticator {
    /** The most connections that may be proving themselves at once. One more displaces the oldest. */
    static final int MAX_UNPROVEN = 128;

    private static final Duration PROOF_LIMIT = Duration.ofSeconds(10);
    private static final int BACKLOG = 4096;
    private static final long STACK_BYTES = 256 << 10;

    /** Serves a proven connection, on that connection's own thread, until it ends. */
    interface Host {
        void serve(Socket socket, PmiConnection link) throws IOException;
    }

    private final ServerSocket listener;
    private final PmiHandshake handshake;
    private final Host host;
    private final Thread acceptor;
    private final Map<Thread, Socket> guests = new ConcurrentHashMap<>();

    /** Each connection's deadline, oldest first. */
    private final LinkedHashMap<Socket, Long> unproven = new LinkedHashMap<>();

    Authenticator(InetSocketAddress address, String secret, Host host) throws IOException {
        this.handshake = new PmiHandshake(secret);
        this.host = host;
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
    void closeDoor() {
        PmiConnection.closeQuietly(listener);
    }

    /** Ends every connection and thread. */
    void close() {
        closeDoor();
        Deadline.join(acceptor, PROOF_LIMIT);
        guests.values().forEach(PmiConnection::closeQuietly);
        List.copyOf(guests.keySet()).forEach(thread -> Deadline.join(thread, PROOF_LIMIT));
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                listener.setSoTimeout(1000);
                greet(listener.accept());
            } catch (SocketTimeoutException _) {
                // Time to look for silent strangers.
            } catch (IOException _) {
                // Closed, or out of descriptors, which dropping strangers will mend.
                LockSupport.parkNanos(listener.isClosed() ? 0 : 10_000_000);
            }
            dropStrangers();
            guests.keySet().removeIf(thread -> !thread.isAlive());
        }
        dropStrangers();
    }

    private void greet(Socket socket) {
        synchronized (unproven) {
            unproven.put(socket, System.nanoTime() + PROOF_LIMIT.toNanos());
        }
        guests.put(
                Thread.ofPlatform()
                        .name("rma-pmi")
                        .daemon()
                        .stackSize(STACK_BYTES)
                        .start(() -> attend(socket)),
                socket);
    }

    private void attend(Socket socket) {
        try (socket) {
            PmiConnection link = PmiConnection.over(socket);
            try {
                handshake.asServer(link);
            } finally {
                synchronized (unproven) {
                    unproven.remove(socket);
                }
            }
            host.serve(socket, link);
        } catch (IOException _) {
            // A stranger, or a rank that has gone, which the host has recorded.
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
