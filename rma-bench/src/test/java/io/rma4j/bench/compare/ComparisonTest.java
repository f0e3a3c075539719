package io.rma4j.bench.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rma4j.job.Job;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Timeout(180)
class ComparisonTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter errors = new StringWriter();

    @TempDir
    Path folder;

    private Comparison quick() throws Exception {
        return new Comparison(1, true, new PrintWriter(out, true), new PrintWriter(errors, true));
    }

    private String[] row(String name) {
        return out.toString()
                .lines()
                .filter(line -> line.startsWith(name + " "))
                .findFirst()
                .orElseThrow()
                .replace(",", "")
                .split(" +", 6);
    }

    @Test
    void everyJavaProgramGetsItsDataRight() {
        Job.inJvm(2).transport("shm").timeout(Duration.ofMinutes(2)).run(world -> {
            for (String name : Suite.APPS_SHM.cases()) {
                assertThat(WholePrograms.run(world, name, name.equals("buckets") ? 3 : 400))
                        .as(name)
                        .isTrue();
            }
            for (String name : Suite.SHM.cases()) {
                assertThat(WarmPatterns.measure(world, false, 1e-4, name))
                        .as(name)
                        .isPositive();
            }
            Map<String, Double> times = new LinkedHashMap<>();
            FilePatterns.measure(world, folder.resolve("data"), 1, times::put);
            assertThat(times.keySet()).containsExactlyElementsOf(Suite.FILE.cases());
            assertThat(times.values()).allMatch(nanos -> nanos > 0);
        });
    }

    @Test
    void aWholeProgramRunsAgainstMpichAndGivesARatio() throws Exception {
        try (Comparison comparison = againstMpich()) {
            assertThat(comparison.run(Suite.APPS_SHM, List.of("tasks")))
                    .as(errors::toString)
                    .isTrue();
        }
        String[] tasks = row("tasks");
        double ratio = Double.parseDouble(tasks[1]) / Double.parseDouble(tasks[2]);
        assertThat(Double.parseDouble(tasks[4])).isCloseTo(ratio, within(0.01 + ratio / 100));
        assertThat(tasks[5]).startsWith("MPICH ");
        assertThat(errors.toString()).isEmpty();
    }

    @Test
    @Tag("large")
    void everyTwinRunsAgainstMpich() throws Exception {
        try (Comparison comparison = againstMpich()) {
            for (Suite suite : List.of(Suite.APPS_SHM, Suite.SHM, Suite.EXPOSE, Suite.FILE)) {
                assertThat(comparison.run(suite, suite.cases()))
                        .as(errors::toString)
                        .isTrue();
            }
        }
    }

    private Comparison againstMpich() throws Exception {
        Path mpich = Path.of(
                System.getenv().getOrDefault("RMA_PEERS", System.getProperty("user.home") + "/.cache/rma4j-peers"),
                "mpich");
        assumeTrue(Files.exists(mpich) || Boolean.getBoolean("rma4j.requireMpi"), mpich + " is not installed");
        Comparison comparison = quick();
        comparison.use(List.of(mpich));
        return comparison;
    }

    /** Installs a stand-in for MPICH, whose launcher prints given lines in place of our ranks and of its own. */
    private Path library(String name, String ours, String theirs) throws Exception {
        Path bin = Files.createDirectories(folder.resolve(name + "/bin"));
        String launcher = """
                #!/bin/sh
                case "$*" in
                    --version) echo "HYDRA Version: %s" ;;
                    *bin/java*) printf '%s' ;;
                    *) printf '%s' ;;
                esac
                """.formatted(name, ours, theirs);
        assertThat(Files.writeString(bin.resolve("mpiexec"), launcher).toFile().setExecutable(true))
                .isTrue();
        assertThat(Files.writeString(bin.resolve("mpicc"), "#!/bin/sh\n")
                        .toFile()
                        .setExecutable(true))
                .isTrue();
        return bin.getParent();
    }

    @Test
    void theRatioIsToTheFastestLibraryThatWasRight() throws Exception {
        Path first = library("1.0", "cas,20\\nbarrier,80\\n", "cas,40\\nbarrier,10\\n");
        Path second = library("2.0", "", "cas,10\\nbarrier,NaN\\n");
        try (Comparison comparison = quick()) {
            comparison.use(List.of(first, second));
            assertThat(comparison.run(Suite.SHM, List.of("cas", "barrier"))).isTrue();
        }
        assertThat(row("cas")).containsExactly("cas", "20.0", "10.0", "ns", "2.00", "MPICH 2.0");
        assertThat(row("barrier")).containsExactly("barrier", "80.0", "10.0", "ns", "8.00", "MPICH 1.0");
        assertThat(row("geometric mean")).contains("4.00");
        assertThat(errors.toString()).contains("MPICH 2.0 failed in shm barrier");
    }

    @Test
    void aCaseThatWeGetWrongHasNoRatioAndFailsTheRun() throws Exception {
        try (Comparison comparison = quick()) {
            comparison.use(List.of(library("1.0", "wrong\\n", "right\\n")));
            assertThat(comparison.run(Suite.APPS_SHM, List.of("gups"))).isFalse();
        }
        assertThat(row("gups")[4]).isEqualTo("-");
        assertThat(errors.toString()).contains("rma4j failed in apps-shm gups");
    }

    @Test
    void aPlaceWithoutALibraryIsNamed() throws Exception {
        try (Comparison comparison = quick()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> comparison.use(List.of(folder)))
                    .withMessageContaining("no mpiexec of MPICH or Open MPI at " + folder);
        }
    }
}
