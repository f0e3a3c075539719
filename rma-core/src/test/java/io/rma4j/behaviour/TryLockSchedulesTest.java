package io.rma4j.behaviour;

import io.rma4j.RankBody;
import io.rma4j.sim.Network;
import io.rma4j.sim.Simulator;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the cases in which ranks give up on a lock many seeded schedules, with the race checker watching. */
class TryLockSchedulesTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4})
    void givingUpLosesNothingAndHoldsNobodyUp(int ranksPerHost) {
        Runner seeded = new Runner() {
            @Override
            public void run(int ranks, Map<String, String> settings, RankBody body) {
                Simulator.of(ranks)
                        .network(Network.DEFAULT.ranksPerHost(ranksPerHost))
                        .explore(15, body);
            }

            @Override
            public int repeats(int times) {
                return Math.min(times, 16);
            }
        };
        new TryLockTest().givingUpAtAnyMomentLosesNoUpdate(new Rig(seeded, Memory.ALLOCATE, 4, Map.of()));
        new TryLockTest().aWriterThatGaveUpHoldsNoReaderUp(new Rig(seeded, Memory.EXPOSE, 3, Map.of()));
    }
}
