package io.rma4j.internal.bootstrap;

import static io.rma4j.internal.bootstrap.Ranks.bytes;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.RankFailedException;
import io.rma4j.bootstrap.Bootstrap;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class RootAddressTest {
    private final List<Socket> strangers = new ArrayList<>();
    private int port;

    @BeforeEach
    void choosePort() throws IOException {
        port = Ranks.freePort();
    }

    @AfterEach
    void noThreadIsLeft() {
        strangers.forEach(PmiConnection::closeQuietly);
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().matches("rma-(pmi|bootstrap).*"));
    }

    private Bootstrap join(int rank, int size) throws IOException {
        return join(rank, size, Map.of());
    }

    private Bootstrap join(int rank, int size, Map<String, String> more) throws IOException {
        Map<String, String> settings = new HashMap<>(Map.of(
                "rma.root", "localhost:" + port, "rma.rank", "" + rank, "rma.size", "" + size, "rma.secret", "right"));
        settings.putAll(more);
        return Ranks.open(settings, Map.of());
    }

    private static void assertPairWorks(Bootstrap root, Bootstrap other) throws Exception {
        Ranks.run(2, rank -> {
            try (Bootstrap job = rank == 0 ? root : other) {
                assertThat(job.allGather(bytes(rank, 8))).containsExactly(bytes(0, 8), bytes(1, 8));
            }
        });
    }

    private Socket stranger() throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        strangers.add(socket);
        return socket;
    }

    private static void assertDroppedUnanswered(Socket stranger, byte[] words) throws IOException {
        try {
            stranger.getOutputStream().write(words);
            assertThat(stranger.getInputStream().read()).isEqualTo(-1);
        } catch (SocketException _) {
            // Dropped with bytes unread, which resets the connection.
        }
    }

    @Test
    void ranksMeetInAnyOrderAndTheAddressServesJobAfterJob() throws Exception {
        Ranks.run(4, rank -> {
            for (int seed = 0; seed < 12; seed += 4) {
                try (Bootstrap job = join(rank, 4)) {
                    assertThat(job.allGather(bytes(seed + rank, 20_000)))
                            .containsExactly(
                                    bytes(seed, 20_000),
                                    bytes(seed + 1, 20_000),
                                    bytes(seed + 2, 20_000),
                                    bytes(seed + 3, 20_000));
                }
            }
        });
    }

    @Test
    void strangersAreDroppedAndTheJobGoesOn() throws Exception {
        Bootstrap root = join(0, 2);
        assertDroppedUnanswered(stranger(), "GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
        assertDroppedUnanswered(stranger(), "cmd=initack pmiid=1 timeout=1\n".getBytes(US_ASCII));
        assertDroppedUnanswered(stranger(), new byte[PmiConnection.MAX_MESSAGE + 1]);
        Socket oldest = stranger();
        for (int silent = 0; silent < Authenticator.MAX_UNPROVEN; silent++) {
            stranger();
        }
        oldest.setSoTimeout(5000);
        assertDroppedUnanswered(oldest, new byte[0]);
        assertPairWorks(root, join(1, 2));
    }

    @Test
    void aRankOfAnotherJobIsToldWhyAndTakesNobodysPlace() throws Exception {
        Bootstrap root = join(0, 2);
        assertThatThrownBy(() -> join(1, 2, Map.of("rma.secret", "wrong"))).hasMessageContaining("another secret");
        assertThatThrownBy(() -> join(1, 3)).hasMessageContainingAll("has 2 ranks", "rank 1 of 3");
        assertThatThrownBy(() -> join(0, 2)).hasMessageContaining("cannot listen");
        assertPairWorks(root, join(1, 2));
    }

    @Test
    void aSecondProcessWithTheSameRankIsRefused() throws Exception {
        Bootstrap root = join(0, 3);
        Bootstrap first = join(1, 3);
        assertThatThrownBy(() -> join(1, 3)).hasMessageContaining("already has a rank 1");
        first.abandon();
        root.abandon();
    }

    @Test
    void aRootThatOnlyEchoesTheProofIsNotTrusted() throws Exception {
        try (ServerSocket impostor = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            Future<Bootstrap> joining = Ranks.start(() -> join(1, 2));
            try (PmiConnection link = PmiConnection.over(impostor.accept())) {
                link.writeLine("cmd=challenge nonce=" + link.readLine().text("nonce"));
                link.writeLine("cmd=proof proof=" + link.readLine().text("proof"));
                assertThatThrownBy(joining::get).hasMessageContaining("another secret");
            }
        }
    }

    @Test
    void aRankThatFailsDuringStartUpIsNamedToThoseWhoWait() throws Exception {
        Ranks.run(3, rank -> {
            Bootstrap job = join(rank, 3);
            try {
                job.allGather(new byte[0]);
                if (rank != 2) {
                    assertThatThrownBy(() -> job.allGather(new byte[0]))
                            .isInstanceOfSatisfying(
                                    RankFailedException.class,
                                    e -> assertThat(e.rank()).isEqualTo(2));
                }
            } finally {
                job.abandon();
            }
        });
    }

    @Test
    void theJoinTimeoutNamesWhoIsMissing() throws Exception {
        Map<String, String> impatient = Map.of("rma.join.timeout", "300ms");
        assertThatThrownBy(() -> join(1, 3, impatient))
                .hasMessageContainingAll("rank 0 at localhost:" + port, "rma.join.timeout");
        try (Bootstrap root = join(0, 3, impatient)) {
            assertThatThrownBy(() -> root.allGather(new byte[0])).hasMessageContaining("ranks 1, 2 did not join");
        }
    }
}
