package io.rma4j.internal.bootstrap;

import io.rma4j.RankFailedException;
import io.rma4j.internal.config.Setting;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;

/** Speaks PMI-1, to Hydra, to Slurm or to {@link PmiServer}. */
final class Pmi1Client implements KeyValueStore {
    /** Slurm reads a command of at most 1,024 bytes, whatever limit it states for a value. */
    static final int SAFE_VALUE = 768;

    private static final int SAFE_VALUE_AND_NAME = 920;

    /** Which server is at the other end. */
    record Server(String name, boolean isOurs) {}

    private final PmiConnection connection;
    private final Server server;
    private final int rank;
    private final int size;
    private final String name;
    private final int keyLimit;
    private final int valueLimit;

    private Pmi1Client(PmiConnection connection, Server server, int rank, int size) throws IOException {
        if (size < 1 || size > Setting.MAX_RANKS || rank >= size) {
            throw new ProtocolException(server.name() + " calls this process rank " + rank + " of " + size);
        }
        this.connection = connection;
        this.server = server;
        this.rank = rank;
        this.size = size;
        call("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init");
        PmiMessage maxes = call("cmd=get_maxes", "maxes");
        name = call("cmd=get_my_kvsname", "my_kvsname").text("kvsname");
        // Both limits count C's terminating NUL.
        keyLimit = maxes.number("keylen_max", 2, Integer.MAX_VALUE) - 1;
        int stated = maxes.number("vallen_max", 2, Integer.MAX_VALUE) - 1;
        int safe =
                server.isOurs() ? PmiServer.MAX_VALUE : Math.clamp(SAFE_VALUE_AND_NAME - name.length(), 64, SAFE_VALUE);
        valueLimit = Math.min(stated, safe);
    }

    /** Joins by the descriptor or the port that another project's launcher offers. */
    static KeyValueStore open(Environment environment, Duration timeout) throws IOException {
        PmiConnection connection = PmiConnection.toLauncher(environment, timeout);
        Server server = new Server("the launcher", false);
        try {
            if (environment.has("PMI_FD")) {
                return new Pmi1Client(
                        connection, server, environment.number("PMI_RANK"), environment.number("PMI_SIZE"));
            }
            connection.writeLine("cmd=initack pmiid=" + environment.number("PMI_ID"));
            connection.readLine().expect("initack");
            return acknowledged(connection, server);
        } catch (IOException e) {
            connection.close();
            throw cannotJoin(e);
        }
    }

    /** Continues on a port, after the server's {@code initack}. */
    static Pmi1Client acknowledged(PmiConnection connection, Server server) throws IOException {
        int rank = -1;
        int size = 0;
        for (int line = 0; line < 3; line++) {
            PmiMessage setting = connection.readLine().expect("set");
            rank = setting.has("rank") ? setting.number("rank", 0, Integer.MAX_VALUE) : rank;
            size = setting.has("size") ? setting.number("size", 0, Integer.MAX_VALUE) : size;
        }
        if (rank < 0) {
            throw new ProtocolException(server.name() + " gave this process no rank");
        }
        return new Pmi1Client(connection, server, rank, size);
    }

    static IOException cannotJoin(IOException cause) {
        return new IOException(
                "cannot join by PMI (under mpiexec or srun, a process can join only once): " + cause.getMessage(),
                cause);
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int valueLimit() {
        return valueLimit;
    }

    @Override
    public void put(String key, String value) throws IOException {
        if (key.length() > keyLimit) {
            throw new IOException(server.name() + " allows keys of " + keyLimit + " characters, too few for " + key);
        }
        call("cmd=put kvsname=" + name + " key=" + key + " value=" + value, "put_result");
    }

    @Override
    public void fence() throws IOException {
        call("cmd=barrier_in", "barrier_out");
    }

    @Override
    public String get(int owner, String key) throws IOException {
        return call("cmd=get kvsname=" + name + " key=" + key, "get_result").text("value");
    }

    @Override
    public void abort(int status, String reason) throws IOException {
        connection.writeLine(
                "cmd=abort exitcode=" + status + (server.isOurs() ? " message=" + PmiMessage.escape(reason) : ""));
    }

    @Override
    public void finish() throws IOException {
        if (!server.isOurs()) {
            call("cmd=finalize", "finalize_ack");
            return;
        }
        try {
            connection.writeLine("cmd=finalize");
        } catch (IOException _) {
            // The work is done, and a connection that lay idle throughout may have been dropped. Nor is there any
            // need to wait for our own server's answer.
        }
    }

    @Override
    public void release() {
        connection.close();
    }

    private PmiMessage call(String request, String expected) throws IOException {
        PmiMessage reply;
        try {
            connection.writeLine(request);
            reply = connection.readLine();
        } catch (IOException e) {
            throw new IOException("lost " + server.name() + ": " + e.getMessage(), e);
        }
        if (server.isOurs() && !reply.succeeded()) {
            String message = "rank " + rank + ": " + reply.prose("msg");
            if (reply.has("failed")) {
                throw new RankFailedException(
                        reply.number("failed", 0, size - 1), RankFailedException.Kind.LOST, message, null);
            }
            throw new IOException(reply.prose("msg"));
        }
        return reply.expect(expected);
    }
}
