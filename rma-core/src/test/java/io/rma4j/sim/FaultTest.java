package io.rma4j.sim;

import static io.rma4j.LockMode.SHARED;
import static io.rma4j.sim.PlantedBugs.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Communicator;
import io.rma4j.RankFailedException;
import io.rma4j.Window;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class FaultTest {
    private static void barriers(Communicator world, int[] passed) {
        for (int i = 0; i < 10; i++) {
            world.barrier();
            passed[world.rank()]++;
        }
    }

    @Test
    void killStrikesJustBeforeTheChosenCall() {
        int[] passed = new int[4];

        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(
                        () -> Simulator.of(4).inject(Fault.kill(2).atCall(4)).run(world -> barriers(world, passed)))
                .withMessageContainingAll("rank 2", "killed", "seed 0");
        assertThat(passed[2]).isEqualTo(3);
        assertThat(passed).doesNotContain(4);
    }

    @Test
    void everySurvivorHearsOfAKillAtAChosenTime() {
        var heard = new ConcurrentHashMap<Integer, Duration>();
        Simulator simulator = Simulator.of(8).inject(Fault.kill(5).atTime(Duration.ofSeconds(1)));

        simulator.explore(1, world -> {
            Simulator.compute(world, Duration.ofSeconds(world.rank() == 5 ? 2 : 0));
            assertThatExceptionOfType(RankFailedException.class)
                    .isThrownBy(world::barrier)
                    .satisfies(e -> assertThat(e.rank()).isEqualTo(5));
            heard.put(world.rank(), Simulator.now(world));
        });

        assertThat(heard.values()).hasSize(7).allMatch(time -> time.toSeconds() == 1);
    }

    @Test
    void seedChoosesTheVictimAndThePoint() {
        var victims = new HashSet<Integer>();
        var points = new HashSet<Integer>();
        for (long seed = 0; seed < 40; seed++) {
            Simulator simulator =
                    Simulator.of(3).seed(seed).inject(Fault.killAny().withinCalls(10));
            int[] passed = new int[3];
            var first = (RankFailedException) catchThrowable(() -> simulator.run(world -> barriers(world, passed)));
            victims.add(first.rank());
            points.add(passed[first.rank()]);
            assertThatThrownBy(() -> simulator.run(world -> barriers(world, new int[3])))
                    .hasMessage(first.getMessage());
        }

        assertThat(victims).hasSize(3);
        assertThat(points).hasSizeGreaterThan(4);
    }

    @Test
    void exploreStillReportsASurvivorsOwnMistake() {
        assertThatThrownBy(() -> Simulator.of(2).inject(Fault.kill(1).atCall(1)).explore(1, world -> {
                    try {
                        world.barrier();
                    } catch (RankFailedException e) {
                        throw new IOException("the clean-up is broken", e);
                    }
                }))
                .hasCauseInstanceOf(IOException.class);
    }

    @Test
    void pauseHoldsUpHandlersAndDoesNoHarm() {
        Fault pause = Fault.pause(1, Duration.ofSeconds(15)).atTime(Duration.ofSeconds(1));

        Simulator.of(2).inject(pause).explore(5, world -> {
            try (Window window = world.expose(JAVA_LONG, longs(7))) {
                Simulator.compute(world, Duration.ofSeconds(2));
                window.lock(1, SHARED);
                assertThat(window.getLong(1, 0)).isEqualTo(7);
                window.unlock(1);
                assertThat(Simulator.now(world).toSeconds()).isEqualTo(16);
            }
        });
    }
}
