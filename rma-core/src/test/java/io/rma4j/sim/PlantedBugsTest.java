package io.rma4j.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.RankFailedException;
import io.rma4j.sim.PlantedBugs.Bug;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PlantedBugsTest {
    private static final Simulator SIMULATOR = Simulator.of(PlantedBugs.RANKS);

    @ParameterizedTest
    @MethodSource("io.rma4j.sim.PlantedBugs#all")
    void bugIsFoundWithinHundredSchedulesAndItsSeedRepeatsIt(Bug bug) {
        Throwable found = catchThrowable(() -> SIMULATOR.explore(100, bug.body(false)));

        assertThat(found).isInstanceOf(bug.symptom());
        if (found instanceof RankFailedException) {
            assertThat(found).hasCauseInstanceOf(AssertionError.class);
        } else {
            assertThat(found).hasMessageContaining("PlantedBugs.java:");
        }
        Matcher seed = Pattern.compile("seed (\\d+)").matcher(found.getMessage());
        assertThat(seed.find()).isTrue();
        assertThatThrownBy(() -> SIMULATOR.seed(Long.parseLong(seed.group(1))).run(bug.body(false)))
                .isInstanceOf(bug.symptom())
                .hasMessage(found.getMessage());
    }

    @ParameterizedTest
    @MethodSource("io.rma4j.sim.PlantedBugs#all")
    void correctedTwinPassesHundredSchedules(Bug bug) {
        SIMULATOR.explore(100, bug.body(true));
    }
}
