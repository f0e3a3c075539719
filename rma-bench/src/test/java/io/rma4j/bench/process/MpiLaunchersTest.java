package io.rma4j.bench.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.rma4j.bench.process.Programs.Endless;
import io.rma4j.bench.process.Programs.Report;
import io.rma4j.internal.bootstrap.OldPmix;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs under the launchers of MPICH and Open MPI, which {@code .ci/run} installs. */
@EnabledOnOs(OS.LINUX)
class MpiLaunchersTest {
    private static final Path PEERS =
            Path.of(System.getenv().getOrDefault("RMA_PEERS", System.getProperty("user.home") + "/.cache/rma4j-peers"));

    enum Way {
        PMI1_BY_DESCRIPTOR("mpich/bin/mpiexec", "-hosts 127.0.0.1"),
        PMI1_BY_PORT("mpich/bin/mpiexec", "-hosts 127.0.0.1 -pmi-port"),
        PMI2("mpich/bin/mpiexec", "-hosts 127.0.0.1 -genv RMA_BOOTSTRAP pmi2"),
        PMIX("openmpi/bin/mpirun", "--allow-run-as-root --oversubscribe --bind-to none");

        private final String program;
        private final String options;

        Way(String program, String options) {
            this.program = program;
            this.options = options;
        }

        Child start(int size, List<String> flags, Class<?> main, String... arguments) throws IOException {
            return Child.start(command(size, flags, main, arguments), Map.of());
        }

        List<String> command(int size, List<String> flags, Class<?> main, String... arguments) {
            Path launcher = PEERS.resolve(program);
            if (!Files.isExecutable(launcher)) {
                String reason = "there is no " + launcher + "; .ci/run installs it";
                assertThat(Boolean.getBoolean("rma4j.requireMpi")).as(reason).isFalse();
                System.err.println("Skipping " + this + ": " + reason);
                abort(reason);
            }
            List<String> command = new ArrayList<>(List.of(launcher.toString(), "-n", Integer.toString(size)));
            command.addAll(List.of(options.split(" ", -1)));
            List<String> allFlags = new ArrayList<>(flags);
            if (this == PMIX) {
                allFlags.add("--enable-native-access=ALL-UNNAMED");
            }
            command.addAll(Child.java(allFlags, main, arguments));
            return command;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aJobOnTwoHostsRunsWithoutAWarning(Way way) throws Exception {
        try (Child launcher = way.start(3, List.of("-Drma.host=a,b"), Report.class)) {
            assertThat(launcher.success())
                    .containsExactlyInAnyOrder(
                            "rank 0 of 3 reads 2 and maps [0, 2]",
                            "rank 1 of 3 reads 2 and maps [1]",
                            "rank 2 of 3 reads 2 and maps [0, 2]");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"PMI1_BY_DESCRIPTOR", "PMI1_BY_PORT", "PMIX"})
    void aChildOfARankIsAJobOfItsOwn(Way way) throws Exception {
        try (Child launcher = way.start(2, List.of(), Programs.Parent.class)) {
            Programs.Parent.assertUnharmed(launcher.success());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"PMI_FD", "PMI_PORT"})
    void pmiLeftOverFromAnOuterShellGivesWayToPmix(String name) throws Exception {
        try (Socket closed = Ranks.reservePort()) {
            String value = name.equals("PMI_FD") ? "999" : "127.0.0.1:" + closed.getLocalPort();
            Map<String, String> outer = Map.of(name, value, "PMI_ID", "0", "PMI_RANK", "0", "PMI_SIZE", "1");
            try (Child launcher = Child.start(Way.PMIX.command(2, List.of(), Report.class), outer)) {
                assertThat(launcher.success())
                        .containsExactlyInAnyOrder(
                                "rank 0 of 2 reads 1 and maps [0, 1]", "rank 1 of 2 reads 1 and maps [0, 1]");
            }
        }
    }

    @Test
    void aPmixThatCannotFreeItsValuesStillServes() throws Exception {
        try (Child launcher = Way.PMIX.start(2, List.of(), OldPmix.class)) {
            assertThat(launcher.success()).containsExactly("gathered [0, 1]", "gathered [0, 1]");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"PMI1_BY_DESCRIPTOR", "PMI2", "PMIX"})
    void anAddressOfFiveThousandArbitraryBytesArrivesExactly(Way way, @TempDir Path folder) throws Exception {
        try (Child launcher = way.start(2, Detour.flags(folder), Report.class)) {
            assertThat(launcher.success())
                    .containsExactlyInAnyOrder("rank 0 of 2 reads 1 and maps [0]", "rank 1 of 2 reads 1 and maps [1]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void abortGivesTheLauncherItsStatusAndLeavesNothing(Way way, @TempDir Path store) throws Exception {
        try (Child launcher = way.start(2, List.of("-Drma.shm.dir=" + store), Endless.class, "abort")) {
            assertThat(launcher.status()).as(launcher::output).isEqualTo(7);
            assertThat(launcher.output()).contains("the mesh is torn");
            for (int rank = 0; rank < 2; rank++) {
                long pid = Long.parseLong(launcher.await("rank " + rank + " is process "));
                for (ProcessHandle left : ProcessHandle.of(pid).stream().toList()) {
                    Child.awaitEnd(left);
                }
            }
            assertThat(store).isEmptyDirectory();
        }
    }
}
