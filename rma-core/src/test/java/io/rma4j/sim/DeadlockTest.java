package io.rma4j.sim;

import static io.rma4j.Communicator.ANY_SOURCE;
import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.sim.PlantedBugs.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.RmaException;
import io.rma4j.Window;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class DeadlockTest {
    @Test
    void deadlockSaysWhatEachRankWaitsForAndWhereAndUnwindsThem() {
        var unwound = ConcurrentHashMap.<Integer>newKeySet();
        Throwable thrown = catchThrowable(() -> Simulator.of(4).seed(9).run(world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                if (world.rank() == 0) {
                    window.lock(3, EXCLUSIVE);
                }
                world.barrier();
                switch (world.rank()) {
                    case 0 -> world.receive(1, 5, longs());
                    case 1 -> window.lock(3, SHARED);
                    case 2 -> window.awaitLong(0, value -> value > 0);
                    default -> world.barrier();
                }
            } finally {
                unwound.add(world.rank());
            }
        }));

        assertThat(thrown).isInstanceOf(DeadlockException.class);
        assertThat(thrown.getMessage().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("seed 9", "no rank can go on"),
                        line -> assertThat(line).contains("rank 0 waits for", "rank 1", "tag 5"),
                        line -> assertThat(line).contains("rank 1 waits for the lock of rank 3"),
                        line -> assertThat(line).contains("rank 2 waits for", "index 0"),
                        line -> assertThat(line).contains("rank 3 waits for", "barrier"));
        assertThat(thrown.getMessage().lines().skip(1)).allMatch(line -> line.contains("DeadlockTest.java:"));
        assertThat(unwound).hasSize(4);
    }

    @Test
    void longWaitIsNoDeadlock() {
        List<Duration> ends = Simulator.of(2).call(world -> {
            Simulator.compute(world, Duration.ofDays(world.rank()));
            world.barrier();
            return Simulator.now(world);
        });

        assertThat(ends).allMatch(end -> end.toDays() == 1);
    }

    @Test
    void timeoutEndsRanksThatPollForEver() {
        Simulator simulator = Simulator.of(2).timeout(Duration.ofMillis(500));

        assertThatExceptionOfType(RmaException.class)
                .isThrownBy(() -> simulator.run(world -> {
                    while (world.tryProbe(ANY_SOURCE, 0).isEmpty()) {
                        Thread.onSpinWait();
                    }
                }))
                .withMessageContainingAll("timed out", "rank 0", "rank 1");
    }
}
