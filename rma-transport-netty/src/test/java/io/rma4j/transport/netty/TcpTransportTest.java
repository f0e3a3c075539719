package io.rma4j.transport.netty;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.TransportProvider;
import io.rma4j.transport.contract.Ranks;
import io.rma4j.transport.contract.TransportContract;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TcpTransportTest extends TransportContract {
    private static final long HOUR = TimeUnit.HOURS.toNanos(1);

    @Override
    protected Transport open(TransportContext context) throws IOException {
        return ServiceLoader.load(TransportProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.name().equals("tcp"))
                .findFirst()
                .orElseThrow()
                .open(context);
    }

    private static CompletableFuture<Boolean> await(Transport transport) {
        return CompletableFuture.supplyAsync(
                () -> transport.await(HOUR), Thread.ofPlatform().daemon()::start);
    }

    @Test
    void aRankThatPollsOnlyWhenWokenStillConnectsAndReceives() throws IOException {
        try (Ranks ranks = start(2)) {
            ranks.pause(1, true);
            List<byte[]> sent = List.of(frame(1, 8), frame(2, 200_000));
            for (byte[] frame : sent) {
                ranks.send(0, 1, frame);
                int before = ranks.at(1).from(0).size();
                while (ranks.at(1).from(0).size() == before) {
                    ranks.runUntil(await(ranks.get(1))::isDone);
                    ranks.get(1).poll(ranks.at(1));
                }
            }
            assertArrive(ranks, 0, 1, sent);
        }
    }

    @Test
    void closingEndsAWaitAndLaterWaitsReturn() throws IOException {
        try (Ranks ranks = start(2)) {
            CompletableFuture<Boolean> waiting = await(ranks.get(0));
            ranks.close(0, true);
            ranks.runUntil(waiting::isDone);
            assertThat(waiting).isCompleted();
            assertThat(ranks.get(0).await(HOUR)).isFalse();
        }
    }

    @Test
    void aWakeUpEndsTheCurrentOrTheNextWait() throws IOException {
        try (Ranks ranks = start(2)) {
            ranks.pause(0, true);
            for (int i = 0; i < 100; i++) {
                boolean early = i % 2 == 0;
                if (early) {
                    ranks.get(0).wakeUp();
                }
                ranks.get(0).tick();
                CompletableFuture<Boolean> waiting = await(ranks.get(0));
                if (!early) {
                    ranks.get(0).wakeUp();
                }
                ranks.runUntil(waiting::isDone);
                assertThat(waiting).isCompletedWithValue(true);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100_000})
    void aBodyWhoseFileWasCutShortFaultsAtItsOwnerAndLeavesTheStreamWhole(int kept, @TempDir Path folder)
            throws IOException {
        try (Ranks ranks = start(2);
                Arena arena = Arena.ofConfined();
                FileChannel file = FileChannel.open(folder.resolve("data"), CREATE, READ, WRITE)) {
            exchange(ranks, 0, 1);
            MemorySegment body = file.map(FileChannel.MapMode.READ_WRITE, 0, 200_000, arena);
            file.truncate(kept);
            assertThatThrownBy(() -> ranks.get(0).offer(1, body, 0, body, 0, 200_000))
                    .isInstanceOf(InternalError.class);
            exchange(ranks, 0, 1);
            assertThat(ranks.at(1).from(0)).isEmpty();
            assertThat(ranks.at(1).losses()).isEmpty();
        }
    }

    @Test
    void aWaitBlocksDespiteAnInterruptAndInputThatTheReceiverRefuses() throws IOException {
        try (Ranks ranks = start(2)) {
            exchange(ranks, 0, 1);
            ranks.at(1).accept((_, _) -> false);
            ranks.send(0, 1, frame(1, 8));
            ranks.send(0, 1, frame(2, 200_000));
            ranks.settle();
            Thread.currentThread().interrupt();
            ranks.runUntil(() -> {
                ranks.get(1).poll(ranks.at(1));
                long start = System.nanoTime();
                return ranks.get(1).await(50_000_000) && System.nanoTime() - start > 40_000_000;
            });
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aProgramWithoutALoggingBindingPrintsNothingAndKeepsNoThread() throws Exception {
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains("slf4j-simple"))
                .collect(Collectors.joining(File.pathSeparator));
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                classPath,
                Program.class.getName());
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process program = builder.redirectErrorStream(true).start();
        try {
            assertThat(new String(program.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                    .isEqualTo("new threads: []");
        } finally {
            program.destroyForcibly();
        }
    }

    static final class Program {
        public static void main(String[] args) throws IOException {
            var before = Thread.getAllStackTraces().keySet();
            Ranks ranks = Ranks.started(new TcpProvider()::open, 2, Map.of());
            ranks.send(0, 1, frame(0, 100_000));
            ranks.runUntil(() -> !ranks.at(1).from(0).isEmpty());
            ranks.get(0).close(false);
            ranks.get(1).close(false);
            var threads = Thread.getAllStackTraces().keySet();
            threads.removeAll(before);
            System.out.print("new threads: " + threads);
        }
    }
}
