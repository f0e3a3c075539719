package io.rma4j.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.behaviour.ForkedJvm;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent needs a flag, so each test here runs parts of {@link AgentChecks} in another JVM. */
class AgentTest {
    @TempDir
    Path folder;

    private String withAgent(String... parts) throws Exception {
        return ForkedJvm.run(folder, List.of(ForkedJvm.agentFlag(folder)), AgentChecks.class, parts);
    }

    @Test
    void everyRaceOfTheTableIsReportedAndNoTwin() throws Exception {
        long racy = RaceTable.rows().stream().filter(RaceTable.Row::isRacy).count();
        assertThat(withAgent("table")).contains(racy + " races reported");
    }

    @Test
    void everyFormOfAccessIsSeenAndPollingIsAllowedAndNoResultChanges() throws Exception {
        assertThat(withAgent("forms", "idioms", "results")).isEqualToIgnoringNewLines(AgentChecks.results());
    }

    @Test
    @Tag("large")
    void behaviourSuiteRaisesNoAlarm() throws Exception {
        assertThat(withAgent("behaviour")).doesNotContain("will not see the loads");
    }
}
