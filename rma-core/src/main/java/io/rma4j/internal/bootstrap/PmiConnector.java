package io.rma4j.internal.bootstrap;

import io.rma4j.bootstrap.Bootstrap;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Connects a rank to a {@link PmiServer}: the one in our launcher, or the one in rank 0 at a root address. */
public final class PmiConnector {
    /** The server times a barrier itself, as it knows who is missing. This leaves time for its answer. */
    private static final Duration SLACK = Duration.ofSeconds(2);

    private static final Duration ATTEMPT = Duration.ofSeconds(20);
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final String server;
    private final InetSocketAddress address;
    private final boolean mayStartLater;
    private final PmiHandshake handshake;
    private final String place;
    private final Duration timeout;

    private PmiConnector(
            String server,
            InetSocketAddress address,
            boolean mayStartLater,
            String secret,
            String place,
            Duration timeout) {
        this.server = server + " at " + PmiConnection.describe(address);
        this.address = address;
        this.mayStartLater = mayStartLater;
        this.handshake = new PmiHandshake(secret);
        this.place = place;
        this.timeout = timeout;
    }

    static PmiConnector ofLauncher(Environment environment, Duration timeout) throws IOException {
        String secret = environment.text(PmiServer.SECRET_VARIABLE, "");
        return new PmiConnector(
                "the launcher",
                environment.address("PMI_PORT"),
                false,
                secret,
                "pmiid=" + environment.number("PMI_ID"),
                timeout);
    }

    static PmiConnector ofRoot(InetSocketAddress address, String secret, int rank, int size, Duration timeout) {
        return new PmiConnector("rank 0", address, true, secret, "pmiid=" + rank + " size=" + size, timeout);
    }

    /** Joins the job. {@code ownServer} is the server if this rank runs it, to be closed when the rank leaves. */
    Bootstrap join(@Nullable PmiServer ownServer) throws IOException {
        Duration limit = timeout.plus(SLACK);
        // Each read has a timeout of its own; the outer one is for a name look-up that hangs.
        KeyValueStore store = new TimedCall<KeyValueStore>() {
            @Override
            KeyValueStore call() throws IOException {
                return keepTrying();
            }
        }.within(limit.plus(ATTEMPT));
        return new KeyValueBootstrap(store, limit, ownServer);
    }

    private KeyValueStore keepTrying() throws IOException {
        long end = System.nanoTime() + timeout.toNanos();
        while (true) {
            try {
                return attempt(
                        Duration.ofNanos(Math.clamp(end - System.nanoTime(), SLACK.toNanos(), ATTEMPT.toNanos())));
            } catch (PmiHandshake.Refused e) {
                throw new IOException("cannot join " + server + ": " + e.getMessage(), e);
            } catch (IOException e) {
                if (e instanceof ConnectException && !mayStartLater) {
                    throw new IOException("cannot reach " + server + ": " + e.getMessage(), e);
                }
                if (end - System.nanoTime() < 0) {
                    throw new IOException(
                            "cannot reach " + server + " within " + TimedCall.describe(timeout)
                                    + " (rma.join.timeout): " + e,
                            e);
                }
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private KeyValueStore attempt(Duration limit) throws IOException {
        Socket socket = PmiConnection.connect(address, limit);
        try {
            PmiConnection connection = PmiConnection.over(socket);
            handshake.asCaller(connection);
            KeyValueStore store = register(connection);
            socket.setSoTimeout(0);
            return store;
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    /** Past the handshake this is the right server, and it may have counted this rank: a failure is final. */
    private KeyValueStore register(PmiConnection connection) throws PmiHandshake.Refused {
        try {
            connection.writeLine("cmd=initack " + place + " timeout=" + PmiConnection.millis(timeout));
            PmiMessage answer = connection.readLine();
            if (!answer.succeeded()) {
                throw new IOException(answer.prose("msg"));
            }
            return Pmi1Client.acknowledged(connection, new Pmi1Client.Server(server, true));
        } catch (IOException e) {
            throw new PmiHandshake.Refused(String.valueOf(e.getMessage()));
        }
    }
}
