package io.rma4j.internal.sim.race;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class VectorClockTest {
    private static final int[] KEYS = {0, 1, 15, 16, 17, 255, 256, 4095, 70_000, Integer.MAX_VALUE};

    @Test
    void behavesAsAMapOfMaxima() {
        SplittableRandom random = new SplittableRandom(1);
        List<VectorClock> clocks = new ArrayList<>(List.of(VectorClock.EMPTY));
        List<Map<Integer, Long>> models = new ArrayList<>(List.of(Map.of()));
        for (int step = 0; step < 2_000; step++) {
            int pick = random.nextInt(clocks.size());
            Map<Integer, Long> model = new HashMap<>(models.get(pick));
            if (random.nextBoolean()) {
                int key = KEYS[random.nextInt(KEYS.length)];
                long value = random.nextLong(1, 1_000);
                model.merge(key, value, Math::max);
                clocks.add(clocks.get(pick).raise(key, value));
            } else {
                int other = random.nextInt(clocks.size());
                models.get(other).forEach((key, value) -> model.merge(key, value, Math::max));
                clocks.add(clocks.get(pick).join(clocks.get(other)));
            }
            models.add(model);
        }
        for (int i = 0; i < clocks.size(); i++) {
            for (int key : KEYS) {
                assertThat(clocks.get(i).get(key)).isEqualTo(models.get(i).getOrDefault(key, 0L));
            }
        }
    }

    @Test
    void ranksThatLearnEverythingShareOneClock() {
        VectorClock[] clocks = new VectorClock[1_000];
        for (int rank = 0; rank < clocks.length; rank++) {
            clocks[rank] = VectorClock.EMPTY.raise(rank, 5);
        }
        VectorClock all = VectorClock.joinAll(clocks, 0, clocks.length);

        assertThat(clocks).allSatisfy(clock -> assertThat(clock.join(all)).isSameAs(all));
    }
}
