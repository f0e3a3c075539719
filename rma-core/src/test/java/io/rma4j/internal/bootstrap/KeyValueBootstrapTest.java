package io.rma4j.internal.bootstrap;

import static io.rma4j.internal.bootstrap.Ranks.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.bootstrap.Bootstrap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class KeyValueBootstrapTest {
    private interface Body {
        void run(KeyValueBootstrap job) throws Exception;
    }

    private static void run(int size, int valueCap, Body body) throws Exception {
        try (StrictLauncher launcher = new StrictLauncher(size, valueCap)) {
            Ranks.run(size, rank -> {
                try (Bootstrap job = Ranks.open(Map.of(), launcher.environment(rank))) {
                    assertThat(List.of(job.rank(), job.size())).containsExactly(rank, size);
                    body.run((KeyValueBootstrap) job);
                }
            });
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {256, 1024, 1 << 20})
    void anAddressOfArbitraryBytesArrivesExactlyWhateverTheCapOnValues(int cap) throws Exception {
        run(
                2,
                cap,
                job -> assertThat(job.allGather(bytes(job.rank(), 5000)))
                        .containsExactly(bytes(0, 5000), bytes(1, 5000)));
    }

    static final class Exchanger {
        void main() throws IOException {
            try (Bootstrap job = Ranks.open(Map.of(), System.getenv())) {
                List<byte[]> all = job.allGather(bytes(job.rank(), 5000));
                IO.println(Arrays.deepEquals(all.toArray(), new byte[][] {bytes(0, 5000), bytes(1, 5000)}));
            }
        }
    }

    @Test
    void processesExchangeLongAddressesThroughAServerThatCapsValuesAt256Bytes() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder builder =
                new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), Exchanger.class.getName());
        List<Process> processes = new ArrayList<>();
        try (StrictLauncher launcher = new StrictLauncher(2, 256)) {
            for (int rank = 0; rank < 2; rank++) {
                builder.environment().putAll(launcher.environment(rank));
                processes.add(builder.redirectErrorStream(true).start());
            }
            for (Process process : processes) {
                int status = process.waitFor();
                assertThat(process.getInputStream()).hasContent("true");
                assertThat(status).isZero();
            }
        } finally {
            processes.forEach(Process::destroyForcibly);
        }
    }

    @Test
    void everyLengthAroundThePiecesEndsSurvivesUnderKeysThatAreNeverReused() throws Exception {
        run(2, 9, job -> {
            for (int length = 0; length < 26; length++) {
                assertThat(job.allGather(bytes(job.rank(), length)))
                        .containsExactly(bytes(0, length), bytes(1, length));
            }
        });
    }

    @Test
    void allToAllGivesEachRankWhatWasMeantForIt() throws Exception {
        run(
                3,
                256,
                job -> assertThat(job.allToAll(IntStream.range(0, 3)
                                .mapToObj(to -> bytes(job.rank(), 300 * to))
                                .toList()))
                        .containsExactly(
                                bytes(0, 300 * job.rank()), bytes(1, 300 * job.rank()), bytes(2, 300 * job.rank())));
    }

    @Test
    void broadcastsGiveTheValueOfTheRootOrOfTheHostsFirstRank() throws Exception {
        run(5, 256, job -> {
            assertThat(job.broadcast(3, bytes(job.rank(), 700))).isEqualTo(bytes(3, 700));
            assertThat(job.broadcastOnHost("host " + job.rank() % 2, bytes(job.rank(), 700)))
                    .isEqualTo(bytes(job.rank() % 2, 700));
        });
    }

    @Test
    void nobodyLeavesABarrierBeforeAllHaveEntered() throws Exception {
        AtomicInteger entered = new AtomicInteger();
        run(4, 256, job -> {
            for (int round = 1; round <= 10; round++) {
                entered.incrementAndGet();
                job.barrier();
                assertThat(entered.get()).isGreaterThanOrEqualTo(4 * round);
            }
        });
    }

    @Test
    void anInterruptClosesNothingAndStaysSet() throws Exception {
        run(2, 256, job -> {
            Thread.currentThread().interrupt();
            assertThat(job.allGather(bytes(job.rank(), 9))).containsExactly(bytes(0, 9), bytes(1, 9));
            assertThat(Thread.currentThread().isInterrupted()).isTrue();
        });
    }

    @Test
    void anOversizedValueIsRefusedAndLeavesTheJobUsable() throws Exception {
        run(1, 256, job -> {
            assertThatThrownBy(() -> job.allGather(new byte[KeyValueBootstrap.MAX_VALUE + 1]))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("the limit is 1048576");
            assertThat(job.allGather(bytes(1, 1))).containsExactly(bytes(1, 1));
        });
    }

    @Test
    void aRankThatNeverComesEndsTheWaitAtTheJoinTimeout() throws Exception {
        try (StrictLauncher launcher = new StrictLauncher(2, 256);
                Bootstrap job = Ranks.open(Map.of("rma.join.timeout", "1s"), launcher.environment(0))) {
            assertThatThrownBy(() -> job.allGather(new byte[0]))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("rma.join.timeout");
        }
    }
}
