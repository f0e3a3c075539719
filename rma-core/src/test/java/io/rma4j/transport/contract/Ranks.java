package io.rma4j.transport.contract;

import static org.assertj.core.api.Assertions.fail;

import io.rma4j.Settings;
import io.rma4j.internal.config.Config;
import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** The transports of one job, all driven by the test's thread. */
public final class Ranks implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofSeconds(60);

    private final List<Transport> transports = new ArrayList<>();
    private final List<Recorder> recorders = new ArrayList<>();
    private final boolean[] paused;

    /** Opens one rank's transport. */
    public interface Opener {
        Transport open(TransportContext context) throws IOException;
    }

    /** A job on one host, whose secret is 32 copies of {@code job}. */
    public record Context(int rank, int size, int job, Map<String, String> values) implements TransportContext {
        @Override
        public boolean carries(int peer) {
            return peer != rank;
        }

        @Override
        public boolean isLoopbackEnough() {
            return true;
        }

        @Override
        public byte[] secret() {
            byte[] secret = new byte[32];
            Arrays.fill(secret, (byte) job);
            return secret;
        }

        @Override
        public Settings settings() {
            return Config.load(values, Set.of(), new Properties(), Map.of());
        }
    }

    /** Opens the transports, but does not connect them. */
    public Ranks(Opener opener, int size, int job, Map<String, String> settings) throws IOException {
        paused = new boolean[size];
        for (int rank = 0; rank < size; rank++) {
            transports.add(opener.open(new Context(rank, size, job, settings)));
            recorders.add(new Recorder());
        }
    }

    public static Ranks started(Opener opener, int size, Map<String, String> settings) throws IOException {
        Ranks ranks = new Ranks(opener, size, 1, settings);
        return ranks.start(ranks.addresses());
    }

    public List<byte[]> addresses() {
        return transports.stream().map(Transport::address).toList();
    }

    public Ranks start(List<byte[]> addresses) throws IOException {
        for (Transport transport : transports) {
            transport.connect(addresses);
        }
        for (Transport transport : transports) {
            transport.start();
        }
        return this;
    }

    public Transport get(int rank) {
        return transports.get(rank);
    }

    public Recorder at(int rank) {
        return recorders.get(rank);
    }

    /** Offers a frame whose first bytes are its head and the rest its body. */
    public boolean offer(int from, int to, byte[] frame) {
        MemorySegment bytes = MemorySegment.ofArray(frame);
        int head = Math.min(frame.length, 24);
        return get(from).offer(to, bytes, head, bytes, head, frame.length - head);
    }

    public void send(int from, int to, byte[] frame) {
        runUntil(() -> offer(from, to, frame));
    }

    /** Stops or resumes the polling of one rank. */
    public void pause(int rank, boolean pause) {
        paused[rank] = pause;
    }

    public void step() {
        for (int rank = 0; rank < paused.length; rank++) {
            if (!paused[rank]) {
                get(rank).tick();
                get(rank).poll(at(rank));
            }
        }
    }

    /** Polls often enough for whatever is under way on this host to arrive. */
    public void settle() {
        for (int i = 0; i < 200; i++) {
            step();
        }
    }

    public void runUntil(BooleanSupplier done) {
        long start = System.nanoTime();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - start > DEADLINE.toNanos()) {
                fail(
                        "still waiting after %s; losses: %s",
                        DEADLINE, recorders.stream().map(Recorder::losses).toList());
            }
            step();
            Thread.onSpinWait();
        }
    }

    /** Closes one rank while the others go on polling. */
    public void close(int rank, boolean orderly) {
        pause(rank, true);
        CompletableFuture<Void> closing =
                CompletableFuture.runAsync(() -> get(rank).close(orderly), Thread.ofPlatform()::start);
        runUntil(closing::isDone);
        closing.join();
    }

    @Override
    public void close() {
        transports.stream()
                .map(transport -> CompletableFuture.runAsync(() -> transport.close(false), Thread.ofPlatform()::start))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
