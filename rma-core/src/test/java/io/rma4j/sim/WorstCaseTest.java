package io.rma4j.sim;

import static io.rma4j.sim.PlantedBugs.longs;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.RankFunction;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the seeds vary beyond delays: how late a write is, and where the ranks are. */
class WorstCaseTest {
    private static final int SEEDS = 24;

    enum Write {
        PUT,
        ACCUMULATE,
        BULK,
        ASYNC,
        SCATTERED,
        SIGNALLED;

        void of(long value, Window window, int target) {
            switch (this) {
                case PUT -> window.putLong(target, 0, value);
                case ACCUMULATE -> window.accumulateLong(target, 0, value, Op.SUM);
                case BULK -> window.put(target, 0, new long[] {value});
                case ASYNC -> window.putAsync(target, 0, longs(value)).await();
                case SCATTERED -> window.put(target, new long[] {0}, longs(value));
                case SIGNALLED -> window.putSignal(target, 0, longs(value), 1, 1, Op.SUM);
            }
        }
    }

    /** Returns the different things that rank 1 returns, over the seeds. The checker is off, so that it always does. */
    private static <T> Set<T> outcomes(Simulator simulator, RankFunction<T> body) {
        return LongStream.range(0, SEEDS)
                .mapToObj(seed ->
                        simulator.checkRaces(false).seed(seed).call(body).get(1))
                .collect(Collectors.toSet());
    }

    private static Set<Long> readAfterBarrier(Write write, boolean flushes) {
        return outcomes(Simulator.of(2), world -> {
            try (Window window = world.allocate(JAVA_LONG, 2)) {
                window.lockAll();
                if (world.rank() == 0) {
                    write.of(7, window, 1);
                }
                if (flushes) {
                    window.flush(1);
                }
                Simulator.compute(world, Duration.ofSeconds(1));
                world.barrier();
                long seen = window.local().get(JAVA_LONG, 0);
                world.barrier();
                window.unlockAll();
                return seen;
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void writeWithoutAFlushIsMissingAfterABarrierInSomeSeeds(Write write) {
        assertThat(readAfterBarrier(write, false)).containsExactlyInAnyOrder(0L, 7L);
        assertThat(readAfterBarrier(write, true)).containsExactly(7L);
    }

    @Test
    void writeOfACompletedEpochMayWaitForItsTargetsAwait() {
        Set<List<Long>> seen = outcomes(Simulator.of(2), world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                if (world.rank() == 0) {
                    window.start(1);
                    window.putLong(1, 0, 7);
                    window.complete();
                    world.barrier();
                    world.barrier();
                    return List.of();
                }
                window.post(0);
                world.barrier();
                long early = window.local().get(JAVA_LONG, 0);
                window.await();
                long late = window.local().get(JAVA_LONG, 0);
                world.barrier();
                return List.of(early, late);
            }
        });
        assertThat(seen).containsExactlyInAnyOrder(List.of(0L, 7L), List.of(7L, 7L));
    }

    @Test
    void heldWriteIsSeenByItsOriginAndReachesARankThatWaitsOrPolls() {
        Simulator.of(3).explore(SEEDS, world -> {
            try (Window window = world.allocate(JAVA_LONG, 2)) {
                window.lockAll();
                if (world.rank() == 0) {
                    window.putLong(1, 1, 5);
                    assertThat(window.getLong(1, 1)).isEqualTo(5);
                    window.accumulateLong(1, 0, 1, Op.SUM);
                    world.receive(2, 0, longs());
                } else if (world.rank() == 1) {
                    window.awaitLong(0, flag -> flag == 1);
                    window.accumulateLong(2, 0, 1, Op.SUM);
                } else {
                    while (window.getAndAccumulateLong(2, 0, 0, Op.NO_OP) == 0) {
                        window.sync();
                    }
                    world.send(0, 0, longs());
                }
                world.barrier();
            }
        });
    }

    private static List<Integer> neighboursAndMapped(Communicator world) {
        try (Communicator host = world.splitByHost();
                Window window = world.allocate(JAVA_LONG, 1)) {
            long mapped = IntStream.range(0, world.size())
                    .filter(rank -> window.mapped(rank).isPresent())
                    .count();
            return List.of(host.size(), (int) mapped);
        }
    }

    @Test
    void seedChoosesWhichRanksShareMemoryUnlessTheUserDoes() {
        assertThat(outcomes(Simulator.of(4), WorstCaseTest::neighboursAndMapped))
                .contains(List.of(1, 1), List.of(2, 2), List.of(4, 4));
        for (int ranks = 1; ranks <= 2; ranks++) {
            Simulator placed = Simulator.of(4).network(Network.DEFAULT.ranksPerHost(ranks));
            assertThat(outcomes(placed, WorstCaseTest::neighboursAndMapped)).containsExactly(List.of(ranks, ranks));
        }
    }

    @Test
    void predictionKeepsItsPlacement() {
        for (long seed = 0; seed < 8; seed++) {
            Simulator.of(4)
                    .seed(seed)
                    .predict(world -> assertThat(neighboursAndMapped(world)).containsExactly(1, 1));
        }
    }

    private static RankBody storeBesidePut(int length, int stored, int put) {
        return world -> {
            byte[] exposed = new byte[length];
            try (Window window = world.expose(JAVA_BYTE, MemorySegment.ofArray(exposed))) {
                window.fence();
                if (world.rank() == 0) {
                    window.putByte(1, put, (byte) 1);
                } else {
                    exposed[stored] = 2;
                    exposed[stored + 2] = 2;
                }
                window.fence();
            }
        };
    }

    @Test
    void storeToAnExposedArrayRacesOnlyWhereItChangedBytes() {
        Simulator.of(2).explore(SEEDS, storeBesidePut(16, 4, 5));
        assertThatThrownBy(() -> Simulator.of(2).run(storeBesidePut(4 << 20, 4_000_000, 4_000_002)))
                .isInstanceOf(RaceException.class)
                .hasMessageContainingAll("rank 1: a store", "rank 0: put", "[4000002, 4000003)");
    }

    @Test
    void receiveIntoAWindowIsAStore() {
        assertThatThrownBy(() -> Simulator.of(2).run(world -> {
                    try (Window window = world.allocate(JAVA_LONG, 1)) {
                        window.fence();
                        window.getLong(1 - world.rank(), 0);
                        world.sendReceive(world.rank(), 0, longs(0), world.rank(), 0, window.local());
                        window.fence();
                    }
                }))
                .isInstanceOf(RaceException.class)
                .hasMessageContaining("a call's result in the memory of");
    }

    @Test
    void programThatSpinsOnItsOwnMemoryMayThenStoreToIt() {
        Simulator.of(2).explore(SEEDS, world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                MemorySegment own = window.local();
                if (world.rank() == 0) {
                    window.lock(1, LockMode.SHARED);
                    window.putLong(1, 0, 1);
                    window.unlock(1);
                } else {
                    do {
                        window.sync();
                    } while (own.get(JAVA_LONG, 0) == 0);
                    own.set(JAVA_LONG, 0, 0);
                }
            }
        });
    }
}
