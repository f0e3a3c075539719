package io.rma4j.sim;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.sim.PlantedBugs.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rma4j.Communicator;
import io.rma4j.Window;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PredictionTest {
    private static final Duration MILLISECOND = Duration.ofMillis(1);
    private static final int MEGABYTES = 4_000_000;

    private static void pingPong(Communicator world) {
        for (int turn = 0; turn < 10; turn++) {
            if (world.rank() == turn % 2) {
                world.send(1 - world.rank(), 0, longs(turn));
            } else {
                world.receive(1 - world.rank(), 0, longs(0));
            }
        }
    }

    /** The first half of the ranks each send to one of the second. */
    private static void stream(Communicator world) {
        MemorySegment data = MemorySegment.ofArray(new byte[MEGABYTES]);
        int half = world.size() / 2;
        if (world.rank() < half) {
            world.send(world.rank() + half, 0, data);
        } else {
            world.receive(world.rank() - half, 0, data);
        }
    }

    private static void assertAbout(Duration actual, long millis) {
        assertThat(actual.toNanos()).isCloseTo(millis * 1_000_000, withinPercentage(2));
    }

    @Test
    void messageCostsItsLatencyAndAnOverheadAtEachEnd() {
        Network network = Network.of(Duration.ofMillis(3), MILLISECOND, 1e9);

        assertAbout(
                Simulator.of(2)
                        .network(network)
                        .predict(PredictionTest::pingPong)
                        .time(),
                10 * (3 + 2));
    }

    @Test
    void ranksOfOneHostUseItsOwnFigures() {
        Network network =
                Network.DEFAULT.withinHost(MILLISECOND, Duration.ZERO, 1e9).ranksPerHost(2);

        assertAbout(
                Simulator.of(2)
                        .network(network)
                        .predict(PredictionTest::pingPong)
                        .time(),
                10);
        assertThat(Simulator.of(5)
                        .network(network)
                        .call(world -> world.splitByHost().size()))
                .containsExactly(2, 2, 2, 2, 1);
    }

    @Test
    void ranksOfOneHostShareItsBandwidth() {
        Network network = Network.of(Duration.ofNanos(1_000), Duration.ZERO, 1e9);

        Report apart = Simulator.of(4).network(network).predict(PredictionTest::stream);
        Report paired = Simulator.of(4).network(network.ranksPerHost(2)).predict(PredictionTest::stream);

        assertAbout(apart.time(), 4);
        assertAbout(paired.time(), 8);
        assertThat(apart.ranks().get(0).bytes()).isCloseTo(MEGABYTES, withinPercentage(1));
        assertThat(apart.bytes()).isCloseTo(2L * MEGABYTES, withinPercentage(1));
        assertThat(apart.messages()).isBetween(2L * MEGABYTES / 65_536, 4L * MEGABYTES / 65_536);
    }

    @Test
    void reportTellsComputingFromWaiting() {
        Report report = Simulator.of(3).predict(world -> {
            Simulator.compute(world, Duration.ofSeconds(world.rank() + 1));
            world.barrier();
        });

        assertAbout(report.time(), 3_000);
        assertThat(report.ranks()).map(rank -> rank.computing().toMillis()).containsExactly(1_000L, 2_000L, 3_000L);
        assertAbout(report.ranks().get(0).waiting(), 2_000);
        assertThat(report.ranks().get(2).waiting()).isLessThan(MILLISECOND);
        assertThat(report.toString()).startsWith("predicted time 3.0000").hasLineCount(5);
    }

    @Test
    void computingRankStillServes() {
        Report report = Simulator.of(2).predict(world -> {
            try (Window window = world.expose(JAVA_LONG, longs(7))) {
                Simulator.compute(world, Duration.ofSeconds(world.rank() == 0 ? 5 : 0));
                window.lock(0, EXCLUSIVE);
                assertThat(window.getLong(0, 0)).isEqualTo(7);
                window.unlock(0);
            }
        });

        assertThat(report.ranks().get(1).time()).isLessThan(MILLISECOND);
    }

    @Test
    void predictionIsTheSameUnderEverySeed() {
        assertThat(Simulator.of(2).seed(1).predict(PredictionTest::pingPong))
                .hasToString(Simulator.of(2)
                        .seed(2)
                        .predict(PredictionTest::pingPong)
                        .toString());
    }

    @Test
    void timelineHoldsEveryCall(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("timeline.json");

        Simulator.of(2).timeline(file).run(PredictionTest::pingPong);

        assertThat(file).content().startsWith("{").contains("\"version\":1").endsWith("]}\n");
        assertThat(Files.readAllLines(file))
                .filteredOn(line -> line.contains("\"name\":\"send\""))
                .hasSize(10);
        assertThatExceptionOfType(UncheckedIOException.class)
                .isThrownBy(() -> Simulator.of(2).timeline(folder).run(PredictionTest::pingPong))
                .withMessageContaining(folder.toString());
    }
}
