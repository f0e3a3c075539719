package io.rma4j.internal.bootstrap;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Serves PMI-1 on a port, to callers that have passed the {@link PmiHandshake}. A launcher's ranks may run several jobs in
 * turn; each has an {@link JobStore} of its own.
 */
public final class PmiServer implements AutoCloseable {
    /** The variable in which our launcher gives its ranks the secret. */
    public static final String SECRET_VARIABLE = "RMA4J_PMI_SECRET";

    /** The most characters in a value. */
    static final int MAX_VALUE = 8 << 10;

    /** How long a rank that joins again may have to wait for the end of its last connection to be noticed. */
    private static final Duration HANDOVER = Duration.ofSeconds(1);

    /** What a launcher learns from its ranks. The server's threads call it. */
    public interface Listener {
        /** The rank's connection ended without its finalize command: it died, or gave up after a failure. */
        default void lost(int rank) {}

        /** The rank asks for the whole job to end. */
        default void aborted(int rank, int status, String reason) {}
    }

    private final int size;
    private final String secret;
    private final boolean oneJob;
    private final Listener listener;
    private final Authenticator authenticator;

    private final int[] joins;
    private final BitSet present = new BitSet();
    private final BitSet joined = new BitSet();
    private final Map<Integer, JobStore> jobs = new HashMap<>();
    private int firstExited = -1;

    private PmiServer(InetSocketAddress address, String secret, int size, boolean oneJob, Listener listener)
            throws IOException {
        this.size = size;
        this.secret = secret;
        this.oneJob = oneJob;
        this.listener = listener;
        joins = new int[size];
        authenticator = new Authenticator(address, secret, this::serve);
        authenticator.start();
    }

    /** Serves a launcher's ranks on loopback, under a new secret. */
    public static PmiServer forLauncher(int size, Listener listener) throws IOException {
        byte[] secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        return new PmiServer(address, HexFormat.of().formatHex(secret), size, false, listener);
    }

    /** Serves until all ranks have joined, and then frees the port, for which the next job's ranks may be waiting. */
    static PmiServer forOneJob(InetSocketAddress address, String secret, int size) throws IOException {
        return new PmiServer(address, secret, size, true, new Listener() {});
    }

    /** Returns the variables that lead {@code rank} here. */
    public Map<String, String> environment(int rank) {
        InetSocketAddress address = authenticator.address();
        String port = PmiConnection.describe(
                InetSocketAddress.createUnresolved(address.getAddress().getHostAddress(), address.getPort()));
        return Map.of(
                "PMI_PORT",
                port,
                "PMI_ID",
                Integer.toString(rank),
                "PMI_RANK",
                Integer.toString(rank),
                "PMI_SIZE",
                Integer.toString(size),
                SECRET_VARIABLE,
                secret);
    }

    /** Records that a rank's process has ended, perhaps without ever joining, so that nobody waits for it. */
    public synchronized void exited(int rank) {
        firstExited = firstExited < 0 ? rank : firstExited;
        jobs.values().forEach(job -> job.leave(rank, "exited"));
    }

    /** Closes once no rank is connected, or the time is up. */
    public void closeWhenLeft(Duration limit) {
        await(present::isEmpty, limit);
        close();
    }

    @Override
    public void close() {
        authenticator.close();
    }

    private void serve(Socket socket, PmiConnection connection) throws IOException {
        PmiMessage opening = connection.readLine();
        int rank = opening.number("pmiid", 0, Integer.MAX_VALUE);
        int theirSize = opening.has("size") ? opening.number("size", 1, Integer.MAX_VALUE) : size;
        if (theirSize != size || rank >= size) {
            connection.writeLine("cmd=initack "
                    + JobStore.refusal("its job has " + size + " ranks (rma.size), but this is rank " + rank + " of "
                            + theirSize));

        } else {
            serveRank(socket, connection, rank, opening.expect("initack").number("timeout", 1, Integer.MAX_VALUE));
        }
    }

    private void serveRank(Socket socket, PmiConnection connection, int rank, int timeoutMillis) throws IOException {
        int job = register(rank);
        if (job < 0) {
            connection.writeLine("cmd=initack " + JobStore.refusal("it already has a rank " + rank));
            return;
        }
        JobStore store = store(job);
        boolean finished = false;
        try {
            connection.writeLine("cmd=initack\ncmd=set size=" + size + "\ncmd=set rank=" + rank + "\ncmd=set debug=0");
            while (!finished) {
                try {
                    PmiMessage request = connection.readLine();
                    finished = request.command().equals("finalize");
                    socket.setSoTimeout(request.command().equals("barrier_in") ? timeoutMillis : 0);
                    answer(request, rank, store, connection, listener);
                } catch (SocketTimeoutException _) {
                    store.expire(rank, Duration.ofMillis(timeoutMillis));
                }
            }
        } finally {
            if (!finished) {
                listener.lost(rank);
            }
            unregister(rank, job, store.leave(rank, finished ? "left" : "failed"));
        }
    }

    static void answer(PmiMessage request, int rank, JobStore store, PmiConnection connection, Listener listener)
            throws IOException {
        switch (request.command()) {
            case "init" ->
                connection.writeLine("cmd=response_to_init pmi_version=1 pmi_subversion=1 "
                        + (request.text("pmi_version").equals("1")
                                ? "rc=0"
                                : JobStore.refusal("only PMI-1 is served")));
            case "get_maxes" ->
                connection.writeLine("cmd=maxes rc=0 kvsname_max=256 keylen_max=256 vallen_max=" + (MAX_VALUE + 1));
            case "get_my_kvsname" -> connection.writeLine("cmd=my_kvsname rc=0 kvsname=rma4j");
            case "put" ->
                connection.writeLine("cmd=put_result " + store.put(request.text("key"), request.text("value")));
            case "get" -> connection.writeLine("cmd=get_result " + store.get(request.text("key")));
            case "barrier_in" -> store.enterBarrier(rank, connection);
            case "abort" ->
                listener.aborted(
                        rank,
                        request.number("exitcode", Integer.MIN_VALUE, Integer.MAX_VALUE),
                        request.prose("message"));
            case "finalize" -> connection.writeLine("cmd=finalize_ack rc=0");
            default -> connection.writeLine("cmd=error " + JobStore.refusal("unknown command " + request.command()));
        }
    }

    /** Returns the number of the job that the rank joins, or -1 if another process holds its place. */
    private synchronized int register(int rank) {
        if (oneJob ? joined.get(rank) : !await(() -> !present.get(rank), HANDOVER)) {
            return -1;
        }
        present.set(rank);
        joined.set(rank);
        if (oneJob && joined.cardinality() == size) {
            authenticator.stopListening();
        }
        return joins[rank]++;
    }

    private synchronized JobStore store(int job) {
        JobStore store = jobs.computeIfAbsent(job, _ -> new JobStore(size));
        if (firstExited >= 0) {
            store.leave(firstExited, "exited");
        }
        return store;
    }

    private synchronized void unregister(int rank, int job, boolean last) {
        if (last) {
            jobs.remove(job);
        }
        present.clear(rank);
        notifyAll();
    }

    private synchronized boolean await(BooleanSupplier condition, Duration limit) {
        long end = System.nanoTime() + limit.toNanos();
        boolean interrupted = false;
        while (!condition.getAsBoolean() && end - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return condition.getAsBoolean();
    }
}
