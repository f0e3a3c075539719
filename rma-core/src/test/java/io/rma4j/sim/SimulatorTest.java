package io.rma4j.sim;

import static io.rma4j.Communicator.ANY_SOURCE;
import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.sim.PlantedBugs.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.RankFunction;
import io.rma4j.Request;
import io.rma4j.Window;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimulatorTest {
    /** Returns all that a schedule decides: tickets, the order of messages, and the time. */
    private static List<Long> contend(Communicator world) {
        var seen = new ArrayList<Long>();
        try (Window window = world.allocate(JAVA_LONG, 1)) {
            for (int round = 0; round < 3; round++) {
                window.lock(0, EXCLUSIVE);
                seen.add(window.getAndAccumulateLong(0, 0, 1, Op.SUM));
                window.unlock(0);
                world.send(0, 0, longs());
            }
            for (int i = 0; world.rank() == 0 && i < 3 * world.size(); i++) {
                seen.add((long) world.receive(ANY_SOURCE, 0, longs()).source());
            }
        }
        seen.add(Simulator.now(world).toNanos());
        return seen;
    }

    private static List<List<Long>> outcome(long seed) {
        return Simulator.of(4).seed(seed).call(SimulatorTest::contend);
    }

    @Test
    void seedFixesTheRunEvenBesideOtherRuns() {
        var alone = LongStream.range(0, 20).mapToObj(SimulatorTest::outcome).toList();
        var together = LongStream.range(0, 20)
                .parallel()
                .mapToObj(SimulatorTest::outcome)
                .toList();

        assertThat(together).isEqualTo(alone);
        assertThat(alone.stream().map(ranks -> ranks.get(1).subList(0, 3)).distinct())
                .hasSizeGreaterThan(5);
    }

    @Test
    void checkerChangesNoSchedule() {
        assertThat(Simulator.of(4).seed(3).checkRaces(false).call(SimulatorTest::contend))
                .isEqualTo(outcome(3));
    }

    @Test
    void exploreRunsTheSeedsFromItsOwnOn() {
        var explored = new ArrayList<List<Long>>();
        Simulator.of(4).seed(7).explore(3, world -> {
            List<Long> seen = contend(world);
            if (world.rank() == 0) {
                explored.add(seen);
            }
        });

        assertThat(explored)
                .containsExactly(
                        outcome(7).get(0), outcome(8).get(0), outcome(9).get(0));
    }

    @Test
    void resultsComeInRankOrderAndMayBeNull() {
        List<Integer> results = Simulator.of(3).call(world -> world.rank() == 1 ? null : world.rank());

        assertThat(results).containsExactly(0, null, 2);
    }

    @Test
    void exceptionNamesItsRankAndSeedAndIsTheCause() {
        var original = new IOException("no input");

        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> Simulator.of(3).seed(41).run(world -> {
                    if (world.rank() == 2) {
                        throw original;
                    }
                    world.barrier();
                }))
                .withMessageContainingAll("rank 2", "seed 41")
                .satisfies(e -> assertThat(e.rank()).isEqualTo(2))
                .havingCause()
                .isSameAs(original);
    }

    @Test
    void errorAtTheEndOfACallFailsTheRunAtOnce(@TempDir Path folder) throws IOException {
        try (FileChannel file = FileChannel.open(folder.resolve("mapped"), CREATE, READ, WRITE)) {
            MemorySegment mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16, Arena.ofAuto());
            file.truncate(0);

            // The checker copies the window as a call ends, and meets the missing pages.
            assertThatExceptionOfType(RankFailedException.class)
                    .isThrownBy(() -> Simulator.of(1)
                            .timeout(Duration.ofSeconds(60))
                            .run(world -> world.expose(JAVA_LONG, mapped).fence()))
                    .withRootCauseInstanceOf(InternalError.class);
        }
    }

    @Test
    void resultIsWithheldUntilItsRequestIsKnownToBeDone() {
        Simulator.of(2).explore(10, world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                window.local().set(JAVA_LONG, 0, 7);
                window.fence();
                long[] value = {-1};
                Request get = window.getAsync(0, 0, longs(value));
                Simulator.compute(world, Duration.ofSeconds(1));
                assertThat(value).containsExactly(-1);
                window.fence();
                assertThat(value).containsExactly(7);
                assertThat(get.isDone()).isTrue();
            }
        });
    }

    @Test
    void rankMayJoinAFutureAndItsSeedStillRepeats() {
        RankFunction<Duration> body = world -> {
            long[] value = new long[1];
            var arrival = world.receiveAsync(1 - world.rank(), 0, longs(value)).toCompletableFuture();
            world.send(1 - world.rank(), 0, longs(5));
            arrival.join();
            assertThat(value).containsExactly(5);
            return Simulator.now(world);
        };

        for (long seed = 0; seed < 5; seed++) {
            assertThat(Simulator.of(2).seed(seed).call(body))
                    .isEqualTo(Simulator.of(2).seed(seed).call(body));
        }
    }

    @Test
    void threadIsWokenByItsOwnRanksDirectWrite() {
        Simulator.of(1).run(world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                var waiter = new FutureTask<>(() -> window.awaitLong(0, value -> value == 20));
                Thread.ofVirtual().start(waiter);
                window.lockAll();
                for (int i = 0; i < 20; i++) {
                    Thread.sleep(1);
                    window.accumulateLong(0, 0, 1, Op.SUM);
                }
                assertThat(waiter.get()).isEqualTo(20);
            }
        });
    }

    @Test
    void interruptIsIgnoredAndKept() {
        Thread.currentThread().interrupt();
        List<Long> sums = Simulator.of(2).call(world -> world.allReduceLong(1, Op.SUM));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(sums).containsExactly(2L, 2L);
    }

    @Test
    void worldThatOutlivesItsRunIsClosed() {
        Communicator leaked = Simulator.of(1).<Communicator>call(world -> world).getFirst();

        assertThatIllegalStateException().isThrownBy(leaked::barrier).withMessageContaining("has ended");
        leaked.close();
    }

    @Test
    void badOptionsAreNamed() {
        assertThatIllegalArgumentException().isThrownBy(() -> Simulator.of(0)).withMessageContaining("ranks");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Simulator.of(1).explore(0, Communicator::barrier))
                .withMessageContaining("schedule");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Simulator.of(1).set("rma.nonsense", "1").run(Communicator::barrier))
                .withMessageContaining("rma.nonsense");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Simulator.of(2).inject(Fault.kill(2)))
                .withMessageContaining("rank 2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Network.of(Duration.ofNanos(-1), Duration.ZERO, 1e9))
                .withMessageContaining("latency");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Network.of(Duration.ZERO, Duration.ZERO, Double.NaN))
                .withMessageContaining("bandwidth");
    }
}
