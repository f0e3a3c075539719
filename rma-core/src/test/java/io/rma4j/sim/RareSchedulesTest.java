package io.rma4j.sim;

import static io.rma4j.sim.PlantedBugs.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.DynamicWindow;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Promises of the library that only an unusual order of events puts to the test. */
class RareSchedulesTest {
    @Test
    void ownSignalArrivesThoughAllOtherRanksHaveClosed() {
        Simulator.of(2).explore(4, world -> {
            try (DynamicWindow window = world.dynamicWindow(JAVA_LONG)) {
                long[] start = {window.attach(longs(0))};
                world.broadcast(1, longs(start));
                window.lockAll();
                if (world.rank() == 0) {
                    // Rank 1 waits for so long that it asks to be told when this rank closes.
                    Simulator.compute(world, Duration.ofSeconds(1));
                    window.putSignal(1, start[0], longs(), start[0], 1, Op.SUM);
                } else {
                    window.awaitLong(start[0], signals -> signals == 1);
                    Simulator.compute(world, Duration.ofSeconds(1));
                    window.putSignal(1, start[0], longs(), start[0], 1, Op.SUM);
                    assertThat(window.awaitLong(start[0], signals -> signals > 1))
                            .isEqualTo(2);
                }
                window.unlockAll();
            }
        });
    }

    @Test
    void rankThatDiesBeforeItsWindowIsMappedIsBlamed() {
        // In about one seed of twenty, rank 0 dies after its last message and before rank 1 maps its block.
        Simulator.of(2)
                .network(Network.DEFAULT.ranksPerHost(2))
                .inject(Fault.kill(0).withinCalls(1))
                .explore(150, world -> {
                    try {
                        world.allocate(JAVA_LONG, 1).free();
                    } catch (RankFailedException e) {
                        assertThat(e.rank()).isZero();
                    }
                });
    }
}
