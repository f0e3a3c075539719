package io.rma4j.internal.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.bootstrap.Bootstrap;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BootstrapsTest {
    private static Map<String, String> pairs(String text) {
        return Arrays.stream(text.split(" "))
                .map(pair -> pair.split("=", -1))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HOME=/",
                "PMI_PORT=",
                "SLURM_NTASKS=4 SLURM_PROCID=0",
                "SLURM_NTASKS=4 SLURM_PROCID=0 SLURM_STEP_ID=4294967290",
                "SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=1 SLURM_STEP_ID=3"
            })
    void withNoLauncherOrInABatchScriptAProcessIsRankZeroOfOne(String environment) throws IOException {
        try (Bootstrap job = Ranks.open(Map.of(), pairs(environment))) {
            assertThat(List.of(job.rank(), job.size())).containsExactly(0, 1);
            assertThat(job.allGather(new byte[] {7})).containsExactly(new byte[] {7});
        }
    }

    @ParameterizedTest
    @CsvSource({
        "SLURM_NTASKS=4 SLURM_STEP_ID=0, srun --mpi=pmi2",
        "SLURM_NTASKS=4 SLURM_PROCID=2, srun --mpi=pmi2",
        "OMPI_COMM_WORLD_SIZE=4, PMIX_*",
        "PMI_SIZE=4, PMI_*"
    })
    void oneOfSeveralTasksWithNoPmiSaysWhatToTry(String environment, String advice) throws IOException {
        assertThatThrownBy(() -> Ranks.open(Map.of(), pairs(environment)))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("one of 4 tasks", advice, "rma.root");
        assertThat(Ranks.open(Map.of("rma.bootstrap", "none"), pairs(environment))
                        .size())
                .isOne();
    }

    @ParameterizedTest
    @CsvSource({"PMI_FD=x, PMI_FD", "PMI_PORT=nowhere PMI_ID=0, PMI_PORT"})
    void aBrokenVariableIsNamed(String environment, String name) {
        assertThatThrownBy(() -> Ranks.open(Map.of(), pairs(environment)))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(name);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aDescriptorThatWasNotInheritedIsNeverWrittenTo() {
        assertThatThrownBy(() -> Ranks.open(Map.of(), pairs("PMI_FD=999999 PMI_RANK=0 PMI_SIZE=2")))
                .hasMessageContaining("inherited no such socket");
    }

    @ParameterizedTest
    @CsvSource({
        "rma.root=localhost:1 rma.rank=1 rma.size=2, needs rma.secret",
        "rma.rank=1 rma.size=2, needs rma.root and rma.secret",
        "rma.root=localhost rma.rank=1 rma.size=2 rma.secret=s, host:port",
        "rma.root=localhost:65536 rma.rank=1 rma.size=2 rma.secret=s, host:port",
        "rma.root=localhost:1 rma.rank=2 rma.size=2 rma.secret=s, below rma.size",
        "rma.bootstrap=pmi3, rma.bootstrap"
    })
    void aMissingOrBadSettingIsNamed(String settings, String message) {
        assertThatThrownBy(() -> Ranks.open(pairs(settings), Map.of()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anIpv6RootIsWrittenInBrackets() {
        assertThat(PmiConnection.parseAddress("[::1]:29500").map(PmiConnection::describe))
                .contains("[::1]:29500");
        assertThat(PmiConnection.parseAddress("::1:29500")).isEmpty();
    }
}
