package io.rma4j.bench.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.bench.sim.FenceScaling.Epoch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FenceScalingTest {
    /** A sum of counts and a barrier are log P rounds each, and the put adds one message. */
    @ParameterizedTest
    @ValueSource(ints = {4, 16, 100, 256})
    void messagesPerFenceGrowAsRanksTimesTheirLogarithm(int ranks) {
        assertThat(Epoch.at(ranks).perRankAndDoubling()).isBetween(1.0, 2.5);
    }

    @Test
    @Tag("large")
    void theyStillDoAtFourThousandRanks() {
        messagesPerFenceGrowAsRanksTimesTheirLogarithm(4096);
    }
}
