package io.rma4j.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.TransportProvider;
import io.rma4j.transport.contract.Ranks;
import io.rma4j.transport.contract.TransportContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShmTransportTest extends TransportContract {
    @TempDir
    Path folder;

    @Override
    protected Transport open(TransportContext context) throws IOException {
        return ServiceLoader.load(TransportProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.name().equals("shm"))
                .findFirst()
                .orElseThrow()
                .open(context);
    }

    @Test
    void theSmallestRingCarriesEverySizeManyTimesOver() throws IOException {
        try (Ranks ranks = Ranks.started(this::open, 2, Map.of("rma.shm.ring", "4k"))) {
            assertThat(ranks.get(0).maxFrame()).isEqualTo(504);
            List<byte[]> sent = new ArrayList<>();
            for (int i = 0; i < 100 * 505; i++) {
                sent.add(frame(i, i % 505));
                ranks.send(0, 1, sent.getLast());
            }
            assertArrive(ranks, 0, 1, sent);
        }
    }

    @Test
    void ranksThatDisagreeOnTheRingAreToldWhichSettingToMend() throws IOException {
        Ranks.Opener uneven = context ->
                open(new Ranks.Context(context.rank(), 2, 1, Map.of("rma.shm.ring", (4 << context.rank()) + "k")));
        try (Ranks ranks = new Ranks(uneven, 2, 1, Map.of())) {
            assertThatIOException()
                    .isThrownBy(() -> ranks.start(ranks.addresses()))
                    .withMessageContainingAll("rank 1", "8 KiB", "4 KiB", "rma.shm.ring");
        }
    }

    @Test
    void anAddressOfAnotherProtocolIsRefused() throws IOException {
        try (Ranks ranks = new Ranks(this::open, 2, 1, Map.of())) {
            byte[] own = ranks.get(0).address();
            assertThatIOException()
                    .isThrownBy(() -> ranks.get(0).connect(List.of(own, frame(0, own.length))))
                    .withMessageContainingAll("rank 1", "version");
        }
    }

    @Test
    void aRankThatPollsOnlyWhenWokenMissesNoFrameNorWakeUpNorClose() throws IOException {
        try (Ranks ranks = start(2)) {
            ranks.pause(1, true);
            for (int i = 0; i < InputWaiter.NAPS_BEFORE_DOORBELL; i++) {
                assertThat(ranks.get(1).await(TimeUnit.MILLISECONDS.toNanos(1))).isTrue();
            }
            for (int i = 0; i < 100; i++) {
                CompletableFuture<Boolean> waiting = awaitAnHour(ranks.get(1));
                if (i % 10 == 0) {
                    ranks.get(1).wakeUp();
                } else {
                    ranks.send(0, 1, frame(i, 8));
                }
                ranks.runUntil(waiting::isDone);
                assertThat(waiting).isCompletedWithValue(true);
                ranks.get(1).poll(ranks.at(1));
            }
            assertThat(ranks.at(1).from(0)).hasSize(90);
            CompletableFuture<Boolean> waiting = awaitAnHour(ranks.get(1));
            ranks.close(1, true);
            ranks.runUntil(waiting::isDone);
            assertThat(ranks.get(1).await(Long.MAX_VALUE)).isFalse();
        }
    }

    private static CompletableFuture<Boolean> awaitAnHour(Transport transport) {
        return CompletableFuture.supplyAsync(
                () -> transport.await(TimeUnit.HOURS.toNanos(1)),
                Thread.ofPlatform().daemon()::start);
    }

    @Test
    void aMissingFolderIsNamed() {
        String missing = folder.resolve("missing").toString();
        assertThatIOException()
                .isThrownBy(() -> open(new Ranks.Context(0, 2, 1, Map.of("rma.shm.dir", missing))))
                .withMessageContainingAll(missing, "rma.shm.dir");
    }

    @Test
    void aRunningJobHasNoFileEvenInAFolderTooDeepForASocket() throws IOException {
        Path deep = Files.createDirectory(folder.resolve("d".repeat(150)));
        try (Ranks ranks = Ranks.started(this::open, 3, Map.of("rma.shm.dir", deep.toString()))) {
            exchange(ranks, 0, 2);
            assertThat(deep).isEmptyDirectory();
        }
    }

    @Test
    void ringMemoryPerRankStaysModestAsRanksMultiply() {
        assertThat(ShmTransport.defaultRing(1)).isEqualTo(1 << 20);
        for (int peers = 1; peers < 128; peers++) {
            assertThat(ReceiveBlock.bytes(peers, ShmTransport.defaultRing(peers)))
                    .isLessThan(4200 << 10);
        }
    }
}
