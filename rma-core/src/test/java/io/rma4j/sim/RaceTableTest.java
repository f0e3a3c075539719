package io.rma4j.sim;

import io.rma4j.internal.sim.memory.AccessListener;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The table without the agent. {@link AgentTest} runs it with the agent. */
class RaceTableTest {
    @ParameterizedTest
    @MethodSource("io.rma4j.sim.RaceTable#rows")
    void twinPassesAndRaceIsReportedUnlessItNeedsTheAgent(RaceTable.Row row) {
        RaceTable.check(row, Boolean.getBoolean(AccessListener.AGENT_PROPERTY));
    }
}
