package io.rma4j.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.sim.Simulator;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulatedCancelTest {
    private static final int SEEDS = 20;
    private static final int MESSAGES = 18;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noScheduleMakesACancelLoseAMessage(boolean byFuture) {
        AtomicInteger cancels = new AtomicInteger();
        for (long seed = 1; seed <= SEEDS; seed++) {
            Simulator.of(2)
                    .seed(seed)
                    .run(world -> cancels.addAndGet(WaitingLessTest.raceToCancel(world, MESSAGES, byFuture)));
        }
        assertThat(cancels.get()).as("races that the cancel won").isStrictlyBetween(0, SEEDS * MESSAGES);
    }
}
