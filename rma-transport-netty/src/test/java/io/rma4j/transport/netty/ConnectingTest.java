package io.rma4j.transport.netty;

import static io.rma4j.transport.contract.TransportContract.assertArrive;
import static io.rma4j.transport.contract.TransportContract.exchange;
import static io.rma4j.transport.contract.TransportContract.frame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rma4j.transport.contract.Ranks;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConnectingTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Map<String, String> HASTY = Map.of("rma.tcp.connect.timeout", "50ms");

    private final List<Closeable> sockets = new ArrayList<>();

    @AfterEach
    void closeSockets() throws IOException {
        for (Closeable socket : sockets) {
            socket.close();
        }
    }

    private <T extends Closeable> T keep(T socket) {
        sockets.add(socket);
        return socket;
    }

    private static Ranks open(int size, int job, Map<String, String> settings) throws IOException {
        return new Ranks(new TcpProvider()::open, size, job, settings);
    }

    private static Ranks start(int size, int job, Map<String, String> settings) throws IOException {
        Ranks ranks = open(size, job, settings);
        return ranks.start(ranks.addresses());
    }

    private static InetSocketAddress endpoint(Ranks ranks, int rank) throws IOException {
        return Endpoints.decode(ranks.get(rank).address()).getFirst();
    }

    private static void advertise(Ranks ranks, int rank, InetSocketAddress... endpoints) throws IOException {
        List<byte[]> addresses = new ArrayList<>(ranks.addresses());
        addresses.set(rank, Endpoints.encode(List.of(endpoints)));
        ranks.start(addresses);
    }

    /** Returns a port that this test holds, and where nobody listens. */
    private InetSocketAddress closedPort() throws IOException {
        Socket holder = keep(new Socket());
        holder.bind(new InetSocketAddress(LOOPBACK, 0));
        return (InetSocketAddress) holder.getLocalSocketAddress();
    }

    private InetSocketAddress silentPort(int backlog) throws IOException {
        return (InetSocketAddress) keep(new ServerSocket(0, backlog, LOOPBACK)).getLocalSocketAddress();
    }

    /** Returns a port whose queue is full, so that calls to it neither connect nor fail. */
    private InetSocketAddress deadPort() throws IOException {
        InetSocketAddress port = silentPort(1);
        try {
            for (int i = 0; i < 200; i++) {
                keep(new Socket()).connect(port, 100);
            }
        } catch (SocketTimeoutException e) {
            return port;
        }
        throw new AssertionError("the queue never filled");
    }

    private static void runFor(Ranks ranks, long millis) {
        long start = System.nanoTime();
        ranks.runUntil(() -> System.nanoTime() - start > millis * 1_000_000);
    }

    @Test
    void aJobOnOneHostListensOnLoopbackAlone() throws IOException {
        try (Ranks ranks = open(2, 1, Map.of())) {
            assertThat(Endpoints.decode(ranks.get(0).address()))
                    .extracting(InetSocketAddress::getAddress)
                    .containsExactly(LOOPBACK);
        }
    }

    @Test
    void aNamedNetworkCarriesTheJob() throws IOException {
        try (Ranks ranks = start(2, 1, Map.of("rma.tcp.network", "absent0, 127.0.0.0/8"))) {
            exchange(ranks, 0, 1);
        }
    }

    @Test
    void anAddressOfAnotherProtocolIsRefused() throws IOException {
        try (Ranks ranks = open(2, 1, Map.of())) {
            assertThatIOException()
                    .isThrownBy(() -> ranks.get(0).connect(List.of(new byte[0], frame(0, 9))))
                    .withMessageContainingAll("rank 1", "version");
        }
    }

    @Test
    void crossingCallsLoseNothingInAHundredJobs() throws IOException {
        Random random = new Random(1);
        for (int job = 0; job < 100; job++) {
            try (Ranks ranks = start(8, job, Map.of())) {
                for (int i = 0; i < 3 * 64; i++) {
                    if (i / 8 % 8 != i % 8) {
                        ranks.send(i / 8 % 8, i % 8, frame(i, 8));
                    }
                    int polled = random.nextInt(8 + job);
                    if (polled < 8) {
                        ranks.get(polled).poll(ranks.at(polled));
                    }
                }
                for (int i = 0; i < 64; i++) {
                    if (i / 8 != i % 8) {
                        assertArrive(ranks, i / 8, i % 8, List.of(frame(i, 8), frame(i + 64, 8), frame(i + 128, 8)));
                    }
                    assertThat(ranks.at(i % 8).losses()).isEmpty();
                }
            }
        }
    }

    @Test
    void crossingCallsLeaveOneSocketAtEachEnd() throws IOException {
        File descriptors = new File("/proc/self/fd");
        assumeTrue(descriptors.isDirectory(), "descriptors are counted in /proc");
        try (Ranks warmUp = start(2, 2, Map.of());
                Ranks ranks = start(2, 1, Map.of())) {
            exchange(warmUp, 0, 1);
            warmUp.settle();
            int before = descriptors.list().length;
            exchange(ranks, 0, 1);
            ranks.runUntil(() -> descriptors.list().length <= before + 2);
        }
    }

    @Test
    void theRightAddressIsFoundBehindEveryKindOfWrongOne() throws IOException {
        try (Ranks other = start(2, 2, Map.of());
                Ranks ranks = open(3, 1, HASTY)) {
            advertise(
                    ranks,
                    1,
                    closedPort(),
                    endpoint(other, 1),
                    silentPort(8),
                    deadPort(),
                    endpoint(ranks, 2),
                    endpoint(ranks, 1));
            ranks.send(0, 1, frame(0, 8));
            ranks.runUntil(() -> {
                other.step();
                return !ranks.at(1).from(0).isEmpty();
            });
            assertArrive(ranks, 0, 1, List.of(frame(0, 8)));
            assertThat(ranks.at(2).from(0)).isEmpty();
            exchange(other, 0, 1);
            assertThat(other.at(1).from(0)).isEmpty();
        }
    }

    @Test
    void withNoGoodAddressTheLossListsEachAttempt() throws IOException {
        try (Ranks other = start(2, 2, Map.of());
                Ranks ranks = open(3, 1, Map.of("rma.tcp.connect.timeout", "50ms", "rma.peer.timeout", "1500ms"))) {
            InetSocketAddress[] wrong = {closedPort(), endpoint(other, 1), silentPort(8), deadPort(), endpoint(ranks, 2)
            };
            advertise(ranks, 1, wrong);
            ranks.send(0, 1, frame(0, 8));
            ranks.runUntil(() -> {
                other.step();
                return !ranks.at(0).losses().isEmpty();
            });
            assertThat(ranks.at(0).losses().getFirst().reason())
                    .containsSubsequence(
                            wrong[0].getPort() + " (",
                            wrong[1].getPort() + " (it belongs to another job)",
                            wrong[2].getPort() + " (no answer in 1500 ms",
                            wrong[3].getPort() + " (no connection in 50 ms",
                            wrong[4].getPort() + " (it is another rank");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aRankThatCannotBeCalledIsStillReachedByItsOwnCall(int hidden) throws IOException {
        try (Ranks ranks = open(2, 1, Map.of())) {
            advertise(ranks, hidden, silentPort(8));
            exchange(ranks, 0, 1);
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "0, 1", "1, 0", "1, 1"})
    void aPauseAtAnyStepOfTheHandshakeDoesNoHarm(int caller, int paused) throws IOException {
        for (int steps = 0; steps < 3; steps++) {
            try (Ranks ranks = start(2, 1, HASTY)) {
                ranks.send(caller, 1 - caller, frame(0, 8));
                for (int i = 0; i < steps; i++) {
                    ranks.get((1 - caller + i) % 2).tick();
                }
                ranks.pause(paused, true);
                runFor(ranks, 120);
                ranks.pause(paused, false);
                assertArrive(ranks, caller, 1 - caller, List.of(frame(0, 8)));
            }
        }
    }

    @Test
    void aCallThatTheListenerDropsIsMadeAgain() throws IOException {
        ServerSocket dropper = keep(new ServerSocket(0, 8, LOOPBACK));
        try (Ranks ranks = open(2, 1, Map.of())) {
            advertise(ranks, 1, (InetSocketAddress) dropper.getLocalSocketAddress());
            ranks.send(0, 1, frame(0, 8));
            dropper.accept().close();
            dropper.setSoTimeout(1);
            ranks.runUntil(() -> {
                try {
                    return keep(dropper.accept()).isConnected();
                } catch (IOException e) {
                    return false;
                }
            });
            assertThat(ranks.at(0).losses()).isEmpty();
        }
    }

    private SocketChannel stranger(Ranks ranks, byte[] words) throws IOException {
        SocketChannel stranger = keep(SocketChannel.open(endpoint(ranks, 1)));
        stranger.write(ByteBuffer.wrap(words));
        stranger.configureBlocking(false);
        return stranger;
    }

    private static boolean isDropped(SocketChannel stranger) {
        try {
            return stranger.read(ByteBuffer.allocate(100)) < 0;
        } catch (IOException e) {
            return true;
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, TcpHandshake.HELLO_BYTES, 5000})
    void aStrangerIsDroppedAndTheJobGoesOn(int bytes) throws IOException {
        try (Ranks ranks = start(2, 1, HASTY)) {
            SocketChannel stranger = stranger(ranks, frame(bytes, bytes));
            ranks.runUntil(() -> isDropped(stranger));
            exchange(ranks, 0, 1);
            assertThat(ranks.at(1).from(0)).isEmpty();
            assertThat(ranks.at(1).losses()).isEmpty();
        }
    }

    @Test
    void aCrowdOfSilentStrangersIsBoundedAndKeepsNoPeerOut() throws IOException {
        try (Ranks ranks = start(2, 1, Map.of("rma.tcp.connect.timeout", "1h"))) {
            List<SocketChannel> crowd = new ArrayList<>();
            for (int i = 0; i < 2 * Listener.MAX_STRANGERS; i++) {
                crowd.add(stranger(ranks, new byte[0]));
                ranks.step();
            }
            ranks.send(0, 1, frame(0, 8));
            assertArrive(ranks, 0, 1, List.of(frame(0, 8)));
            ranks.runUntil(
                    () -> crowd.stream().filter(ConnectingTest::isDropped).count() >= Listener.MAX_STRANGERS);
        }
    }
}
