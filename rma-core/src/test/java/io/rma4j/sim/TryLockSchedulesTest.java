package io.rma4j.sim;

import io.rma4j.RankBody;
import io.rma4j.behaviour.Cases;
import io.rma4j.behaviour.Memory;
import io.rma4j.behaviour.Rig;
import io.rma4j.behaviour.Runner;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the cases in which ranks give up on a lock many seeded schedules, with the race checker watching. */
class TryLockSchedulesTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4})
    void givingUpLosesNothingAndHoldsNobodyUp(int ranksPerHost) throws Exception {
        Runner seeded = new Runner() {
            @Override
            public void run(int ranks, Map<String, String> settings, RankBody body) {
                Simulator.of(ranks)
                        .network(Network.DEFAULT.ranksPerHost(ranksPerHost))
                        .explore(8, body);
            }

            @Override
            public int repeats(int times) {
                return Math.min(times, 16);
            }
        };
        named("TryLockTest.givingUpAtAnyMomentLosesNoUpdate").run(new Rig(seeded, Memory.ALLOCATE, 4, Map.of()));
        named("TryLockTest.aWriterThatGaveUpHoldsNoReaderUp").run(new Rig(seeded, Memory.EXPOSE, 3, Map.of()));
    }

    private static Cases.Entry named(String name) {
        return Cases.all().stream()
                .filter(entry -> entry.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
