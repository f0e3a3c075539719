package io.rma4j.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.rma4j.transport.RemoteMemory;
import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.contract.Ranks;
import io.rma4j.transport.contract.TransportContract;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UcxTransportTest extends TransportContract {
    private static final long HOUR = Duration.ofHours(1).toNanos();

    @Override
    protected Transport open(TransportContext context) throws IOException {
        return new EmulatingProvider().open(context);
    }

    @Test
    void aWaitBlocksUntilAFrameOrAWakeUpOrTheClose() throws IOException {
        try (Ranks ranks = start(2)) {
            exchange(ranks, 0, 1);
            Transport waiter = ranks.get(1);
            List<Runnable> causes =
                    List.of(() -> ranks.offer(0, 1, frame(0, 8)), waiter::wakeUp, () -> waiter.close(false));
            for (Runnable cause : causes) {
                CompletableFuture<Void> wait = blockedWait(ranks);
                cause.run();
                wait.join();
            }
            assertThat(waiter.await(HOUR)).isFalse();
        }
    }

    /** Returns a wait of rank 1 that has stayed in the kernel for a while. Old events may end the first attempts. */
    private static CompletableFuture<Void> blockedWait(Ranks ranks) {
        while (true) {
            ranks.settle();
            long start = System.nanoTime();
            ranks.get(1).await(5_000_000);
            if (System.nanoTime() - start >= 5_000_000) {
                return CompletableFuture.runAsync(() -> ranks.get(1).await(HOUR), Thread.ofPlatform()::start);
            }
        }
    }

    /** A rank that left in the middle of UCX's handshake would abort this JVM within a few rounds. */
    @Test
    void ranksMayLeaveStraightAfterTheJoin() throws IOException {
        Random random = new Random(1);
        for (int round = 0; round < 40; round++) {
            try (Ranks ranks = start(5)) {
                List<CompletableFuture<Void>> leaving = new ArrayList<>();
                for (int rank = 0; rank < 5; rank++) {
                    leaving.add(leaveAfter(random.nextInt(10), ranks, rank));
                }
                assertThat(leaving).allSatisfy(left -> assertThat(left).succeedsWithin(Duration.ofMinutes(1)));
            }
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yielding mixes the ranks' steps on few cores.
    private static CompletableFuture<Void> leaveAfter(int polls, Ranks ranks, int rank) {
        Runnable leave = () -> {
            for (int poll = 0; poll < polls; poll++) {
                ranks.get(rank).poll(ranks.at(rank));
                Thread.yield();
            }
            ranks.get(rank).close(false);
        };
        return CompletableFuture.runAsync(leave, Thread.ofPlatform()::start);
    }

    @Test
    void aReceiverThatRefusesHoldsNoMoreThanItsCredit() throws IOException {
        try (Ranks ranks = start(2)) {
            ranks.at(1).accept((_, _) -> false);
            List<byte[]> sent = new ArrayList<>();
            while (sent.size() < UcxEndpoint.MAX_FRAMES) {
                sent.add(sendEmpty(ranks));
            }
            ranks.settle();
            assertThat(ranks.offer(0, 1, frame(0, 0))).isFalse();
            ranks.at(1).accept((_, _) -> true);
            sent.add(sendEmpty(ranks));
            assertArrive(ranks, 0, 1, sent);
        }
    }

    private static byte[] sendEmpty(Ranks ranks) {
        ranks.send(0, 1, new byte[0]);
        return new byte[0];
    }

    @Test
    void framesThatUcxDeliversOutOfOrderAreSorted() throws IOException {
        try (Ranks ranks = new Ranks(this::open, 2, 1, Map.of());
                Impostor peer = new Impostor(ranks)) {
            peer.send(1, UcxEndpoint.GOODBYE_AFTER_FAILURE, 3, 0);
            for (int number : new int[] {2, 0, 1}) {
                peer.send(1, UcxEndpoint.FRAME, number, 0);
            }
            ranks.runUntil(() -> !ranks.at(0).losses().isEmpty());
            assertThat(ranks.at(0).from(1)).containsExactly(new byte[] {0}, new byte[] {1}, new byte[] {2});
        }
    }

    @ParameterizedTest
    @CsvSource({
        "9, 0, 0, unknown kind",
        "0, 128, 0, no credit",
        "0, -1, 0, no credit",
        "0, 5, 0, no credit",
        "1, 0, 1, never got"
    })
    void aMessageThatBreaksTheProtocolIsTheLossOfItsSender(int kind, int number, int credit, String reason)
            throws IOException {
        try (Ranks ranks = new Ranks(this::open, 2, 1, Map.of());
                Impostor peer = new Impostor(ranks)) {
            for (int nobody : new int[] {-1, 0, 2}) {
                peer.send(nobody, UcxEndpoint.FRAME, 0, 0);
            }
            peer.send(1, UcxEndpoint.FRAME, 5, 0);
            peer.send(1, kind, number, credit);
            ranks.runUntil(() -> !ranks.at(0).losses().isEmpty());
            assertThat(ranks.at(0).losses()).singleElement().asString().contains(reason);
            assertThat(ranks.at(0).from(1)).isEmpty();
        }
    }

    @Test
    void putsAndGetsOfAnySizeAndMemoryMoveExactlyTheirBytes() throws IOException {
        int size = 3 << 20;
        try (Arena arena = Arena.ofConfined();
                Ranks ranks = start(2)) {
            MemorySegment target = arena.allocate(size);
            byte[] key = ranks.get(1).remoteMemory().orElseThrow().register(target, () -> {});
            RemoteMemory origin = ranks.get(0).remoteMemory().orElseThrow();
            byte[] expected = new byte[size];
            for (int length : new int[] {size - 3, 65_537, 65_536, 9_000, 1}) {
                byte[] data = frame(length, length);
                System.arraycopy(data, 0, expected, 3, length);
                ranks.runUntil(origin.put(1, key, 3, MemorySegment.ofArray(data))::advance);
                assertThat(target.mismatch(MemorySegment.ofArray(expected))).isEqualTo(-1);
                MemorySegment copy = arena.allocate(length);
                ranks.runUntil(origin.get(1, key, 3, copy)::advance);
                assertThat(copy.toArray(JAVA_BYTE)).isEqualTo(data);
            }
            assertThatIndexOutOfBoundsException().isThrownBy(() -> origin.put(1, key, 1, target));
        }
    }

    /** A target that emulates a transfer aborts its process if the origin has died meanwhile. */
    @Test
    void aPeerThatIsReachedByTcpGetsNoPutOrGet() throws IOException {
        try (Arena arena = Arena.ofConfined();
                Ranks ranks = Ranks.started(new UcxProvider()::open, 2, Map.of())) {
            MemorySegment memory = arena.allocate(1 << 20);
            byte[] key = ranks.get(1).remoteMemory().orElseThrow().register(memory, () -> {});
            RemoteMemory origin = ranks.get(0).remoteMemory().orElseThrow();
            assertThat(origin.put(1, key, 0, memory)).isNull();
            assertThat(origin.get(1, key, 0, memory)).isNull();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "rc_verbs/rxe0:1, am am_bw#0, tcp/eth0, am_bw#1 keepalive, true",
        "tcp/eth0, rma_bw#0 am_bw#0, dc_mlx5/mlx5_0:1, rma_bw#1 am, true",
        "rc_verbs/rxe0:1, am_bw#0, tcp/eth0, am keepalive wireup, false",
        "rc_verbs/rxe0:1, unknown, ud_verbs/rxe0:1, unknown, false"
    })
    void theLaneOfActiveMessagesTellsWhetherTcpIsAvoided(
            String first, String firstUses, String second, String secondUses, boolean avoided) {
        String description = """
                # UCP endpoint
                #               peer: am
                #                 lane[0]:  1:%s.0 md[1]  -> md[1]/ib/sysdev[255] %s
                #                 lane[1]:  2:%s.0 md[2]  -> md[2]/tcp/sysdev[255] %s
                """.formatted(first, firstUses, second, secondUses);
        assertThat(UcxEndpoint.avoidsTcp(description)).isEqualTo(avoided);
    }

    @Test
    void aBufferWhoseArenaClosesDuringAGetIsNeverWritten() throws IOException {
        try (Arena arena = Arena.ofConfined();
                Ranks ranks = start(2)) {
            byte[] key = ranks.get(1).remoteMemory().orElseThrow().register(arena.allocate(1 << 20), () -> {});
            RemoteMemory.Transfer get;
            try (Arena early = Arena.ofShared()) {
                get = ranks.get(0).remoteMemory().orElseThrow().get(1, key, 0, early.allocate(1 << 20));
                assertThat(get.advance()).isFalse();
            }
            assertThatIllegalStateException().isThrownBy(() -> ranks.runUntil(get::advance));
        }
    }

    @Test
    void closingAnArenaRunsTheActionWhileItsMemoryIsStillThere() throws IOException {
        try (Ranks ranks = start(2)) {
            MemorySegment copy = MemorySegment.ofArray(new byte[1 << 20]);
            try (Arena arena = Arena.ofShared()) {
                // So much memory is unmapped when it is freed, and a late read would crash.
                MemorySegment target = arena.allocate(40 << 20).fill((byte) 7);
                byte[][] key = new byte[1][];
                key[0] = ranks.get(1).remoteMemory().orElseThrow().register(target, () -> {
                    ranks.runUntil(ranks.get(0).remoteMemory().orElseThrow().get(1, key[0], 0, copy)::advance);
                });
            }
            assertThat(copy.toArray(JAVA_BYTE)).containsOnly(7);
        }
    }

    /** A worker that sends rank 0 whatever header it is told to. A frame holds its own number. */
    private static final class Impostor implements AutoCloseable {
        private final Arena arena = Arena.ofShared();
        private final UcxWorker worker = new UcxWorker(UcxPresence.library());
        private final Ranks ranks;
        private final long endpoint;

        Impostor(Ranks ranks) throws IOException {
            this.ranks = ranks;
            ranks.start(ranks.addresses());
            var _ = worker.open(2, false, new UcxCallbacks(2).link(arena));
            endpoint = worker.connect(0, ranks.get(0).address());
        }

        void send(int sender, int kind, int number, int credit) {
            MemorySegment message = arena.allocate(UcxEndpoint.HEADER + 1);
            message.set(JAVA_LONG_UNALIGNED, 0, (long) sender << 32 | kind);
            message.set(JAVA_LONG_UNALIGNED, Long.BYTES, (long) number << 32 | credit);
            message.set(JAVA_BYTE, UcxEndpoint.HEADER, (byte) number);
            long result = worker.send(
                    endpoint,
                    message.address(),
                    (int) message.byteSize(),
                    worker.keepParameters(UcxWorker.SEND_EAGERLY, 0));
            ranks.runUntil(() -> !worker.progress() && worker.test(result) == UcxWorker.OK);
        }

        @Override
        public void close() {
            worker.stop();
            worker.close();
            arena.close();
        }
    }
}
