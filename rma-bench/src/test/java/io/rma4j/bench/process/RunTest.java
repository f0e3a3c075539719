package io.rma4j.bench.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.bench.process.Programs.Endless;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How the jobs of {@code rma run} end. */
@EnabledOnOs(OS.LINUX)
class RunTest {
    @TempDir
    Path store;

    static final class NoShow {
        void main() {
            if (System.getenv("PMI_RANK").equals("1")) {
                System.exit(3);
            }
            IO.println("process " + ProcessHandle.current().pid());
            Programs.run(Programs::report);
        }
    }

    @Test
    void aRankThatExitsBeforeJoiningIsNamedAndGivesItsStatus() throws Exception {
        try (Child launcher = Ranks.launch(2, List.of(), NoShow.class)) {
            assertThat(launcher.status(Ranks.NOTICE_SECONDS)).isEqualTo(3);
            assertThat(launcher.lines().getLast()).startsWith("rma: rank 1 exited with status 3");
            assertThat(ProcessHandle.of(Long.parseLong(launcher.await("process "))))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "abort, 7, rma: rank 1 aborted the job with status 7: the mesh is torn",
        "halt, 7, rma: rank 1 exited with status 7",
        "throw, 1, rma: rank 1 exited with status 1"
    })
    void theStatusIsThatOfTheRankAtFault(String how, int status, String verdict) throws Exception {
        try (Child launcher =
                Ranks.launch(3, List.of("-Drma.host=a,a,b", "-Drma.shm.dir=" + store), Endless.class, how)) {
            assertThat(launcher.status()).as(launcher::output).isEqualTo(status);
            assertThat(launcher.lines().getLast()).startsWith(verdict);
            assertThat(store).isEmptyDirectory();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void killingTheLauncherOrEverythingLeavesNoProcessAndNoFile(boolean everything) throws Exception {
        List<ProcessHandle> ranks = new ArrayList<>();
        try (Child launcher = Ranks.launch(2, List.of("-Drma.shm.dir=" + store), Endless.class)) {
            for (int rank = 0; rank < 2; rank++) {
                long pid = Long.parseLong(launcher.await("rank " + rank + " is process "));
                ranks.add(ProcessHandle.of(pid).orElseThrow());
                assertThat(Files.readString(Path.of("/proc/" + pid + "/maps"))).contains(store.toString());
            }
            launcher.handle().destroyForcibly();
            if (everything) {
                ranks.forEach(ProcessHandle::destroyForcibly);
            }
            for (ProcessHandle rank : ranks) {
                Child.awaitEnd(rank);
            }
            assertThat(store).isEmptyDirectory();
        } finally {
            ranks.forEach(ProcessHandle::destroyForcibly);
        }
    }

    @Test
    void anUnknownSettingIsNamed() throws Exception {
        try (Child launcher = Ranks.launch(2, List.of("-Drma.transprot=tcp"), Programs.Report.class)) {
            assertThat(launcher.status()).isOne();
            assertThat(launcher.output()).contains("unknown setting rma.transprot");
        }
    }
}
