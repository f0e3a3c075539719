package io.rma4j.transport.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rma4j.behaviour.CasesInOneJob;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only separate JVMs show: failed joins, deaths, and what UCX does to its process. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UcxProcessesTest {
    private static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    private final List<Process> ranks = new ArrayList<>();

    @AfterEach
    void killRanks() {
        ranks.forEach(Process::destroyForcibly);
    }

    @Test
    void aMissingLibraryFailsTheJoinOfEveryRank() throws Exception {
        assertJoinFails(
                rank -> rank.environment().put("RMA_UCX_LIBRARY", "/nowhere/libucp.so.0"),
                "/nowhere/libucp.so.0",
                "No such file",
                "rma.ucx.library");
    }

    @Test
    void anOldLibraryFailsTheJoinOfEveryRank(@TempDir Path folder) throws Exception {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/cc")), "an old UCX is imitated with a C compiler");
        Path source = Files.writeString(
                folder.resolve("old.c"), "void ucp_get_version(int *a, int *b, int *c) { *a = 1; *b = 12; *c = 0; }");
        String library = folder.resolve("libucp.so.0").toString();
        Process compiler =
                new ProcessBuilder("/usr/bin/cc", "-shared", "-fPIC", "-o", library, source.toString()).start();
        assertThat(compiler.waitFor()).isZero();
        assertJoinFails(rank -> rank.environment().put("RMA_UCX_LIBRARY", library), "is UCX 1.12", "1.13 or later");
    }

    @Test
    void refusedNativeAccessFailsTheJoinOfEveryRank() throws Exception {
        assertJoinFails(
                rank -> rank.command().set(rank.command().indexOf(NATIVE_ACCESS), "--illegal-native-access=deny"),
                NATIVE_ACCESS);
    }

    /** There is no transport of the first name, and the second reaches no other process. */
    @ParameterizedTest
    @ValueSource(strings = {"none", "self"})
    void noUsableDeviceFailsTheJoinOfEveryRank(String transports) throws Exception {
        assertJoinFails(rank -> rank.environment().put("UCX_TLS", transports), "UCX_TLS (", "ucx_info -d");
    }

    @Test
    void aSecondCopyOfUcxIsRefused() throws IOException {
        var _ = UcxPresence.library();
        assertThatIOException()
                .isThrownBy(() -> UcxLibrary.load("/elsewhere/libucp.so.0"))
                .withMessageContaining("has loaded another UCX");
    }

    @ParameterizedTest
    @ValueSource(strings = {"barrier", "put", "get"})
    void aKilledRankIsNamedWithinFiveSeconds(String operation) throws Exception {
        start(2, UcxPrograms.class, operation, _ -> {});
        BufferedReader survivor = ranks.getFirst().inputReader(UTF_8);
        assertThat(survivor.readLine()).isEqualTo("running");
        ranks.getLast().destroyForcibly().waitFor();
        assertThat(ranks.getFirst().waitFor(Duration.ofSeconds(5))).isTrue();
        assertThat(survivor.lines()).contains("blames 1");
        assertThat(ranks.getFirst().exitValue()).isZero();
    }

    @Test
    void theJvmKeepsItsSignalHandlersWhateverTheEnvironmentSays() throws Exception {
        start(
                1,
                UcxPrograms.class,
                "signals",
                rank -> rank.environment()
                        .putAll(Map.of(
                                "UCX_HANDLE_ERRORS", "bt", "UCX_ERROR_SIGNALS", "SEGV,BUS", "UCX_DEBUG_SIGNO", "HUP")));
        assertThat(outputOf(0).lines()).containsExactly("same handlers: true", "2999999");
    }

    @Test
    void aFullStackNeitherEndsTheJvmNorLosesAFrame() throws Exception {
        start(1, UcxPrograms.class, "overflow", rank -> {
            rank.command().set(1, "-Xbatch");
            rank.command().add(1, "-Xss256k");
        });
        assertThat(outputOf(0).lines()).containsExactly("30 of 30 frames");
    }

    @Test
    void aFullStackDuringTheFirstFrameToAPeerNeitherEndsTheJvmNorLosesTheFrame() throws Exception {
        start(1, UcxPrograms.class, "first frame", rank -> rank.command().add(1, "-Xss256k"));
        // Some endpoints carry nothing, and UCX logs it if their peer closes while they are still connecting.
        assertThat(outputOf(0).lines().filter(line -> !line.contains(" UCX "))).containsExactly("1 frame");
    }

    @Test
    void aCloseThatAFullHeapCutsShortTouchesNothingFreedAndCanBeRepeated() throws Exception {
        start(1, UcxPrograms.class, "full heap", rank -> {
            rank.command().add(1, "-Xmx16m");
            // The C library then overwrites what is freed.
            rank.environment().put("MALLOC_PERTURB_", "165");
        });
        assertThat(outputOf(0).lines()).contains("cut short: true");
    }

    @Test
    void aRankMayVanishAtAnyStepOfConnecting() throws Exception {
        start(1, UcxPrograms.class, "connecting", _ -> {});
        assertThat(outputOf(0).lines()).contains("rank 0 is always missed", "rank 1 is always missed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "shm,ucx"})
    void aJobOnOneHostLoadsNoUcxUnlessItAsksForItThere(String transport, @TempDir Path folder) throws Exception {
        Path classes = folder.resolve("classes");
        start(2, UcxPrograms.class, "join", rank -> {
            rank.environment().put("RMA_TRANSPORT", transport);
            if (rank.environment().get("RMA_RANK").equals("0")) {
                rank.command().add(1, "-Xlog:class+load:file=" + classes);
            }
        });
        assertThat(outputOf(0).lines()).containsExactly("libucp: false");
        assertThat(Files.readString(classes))
                .contains("ShmTransport")
                .doesNotContain("UcxLibrary", "RdmaKeys", transport.equals("auto") ? "UcxProvider" : "UcxTransport");
    }

    @EnabledIfSystemProperty(named = "rma4j.allUcxTests", matches = "true", disabledReason = "-Pucx-all runs it")
    @Timeout(600)
    @ParameterizedTest
    @ValueSource(strings = {"ucx", "shm,ucx"})
    void theBehaviourSuiteHoldsBetweenProcesses(String transport) throws Exception {
        start(
                CasesInOneJob.RANKS,
                CasesInOneJob.class,
                "40",
                rank -> rank.environment().putAll(Map.of("RMA_TRANSPORT", transport, "RMA_HOST", "a,a,b")));
        // One case sums longs that lie in a double[] on purpose, which earns a warning.
        assertThat((outputOf(0) + outputOf(1) + outputOf(2)).lines())
                .filteredOn(line -> !line.endsWith("whose bits it reads unconverted"))
                .containsExactlyElementsOf(CasesInOneJob.names());
    }

    /** Spoils the set-up of rank 1 alone. */
    private void assertJoinFails(Consumer<ProcessBuilder> spoil, String... cause) throws Exception {
        start(2, UcxPrograms.class, "join", spoil, 1);
        assertThat(outputOf(0)).contains(cause).contains("rank 1");
        assertThat(outputOf(1)).contains(cause);
    }

    private void start(int size, Class<?> program, String argument, Consumer<ProcessBuilder> change)
            throws IOException {
        start(size, program, argument, change, 0);
    }

    private void start(int size, Class<?> program, String argument, Consumer<ProcessBuilder> change, int firstChanged)
            throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            port = free.getLocalPort();
        }
        for (int rank = 0; rank < size; rank++) {
            ProcessBuilder builder = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    NATIVE_ACCESS,
                    "-cp",
                    System.getProperty("java.class.path"),
                    program.getName(),
                    argument);
            Map<String, String> environment = builder.redirectErrorStream(true).environment();
            environment.putAll(
                    Map.of("RMA_TRANSPORT", "ucx", "RMA_ROOT", "127.0.0.1:" + port, "RMA_SECRET", "of a test"));
            environment.putAll(Map.of("RMA_RANK", Integer.toString(rank), "RMA_SIZE", Integer.toString(size)));
            if (rank >= firstChanged) {
                change.accept(builder);
            }
            ranks.add(builder.start());
        }
    }

    private String outputOf(int rank) throws IOException, InterruptedException {
        String output = new String(ranks.get(rank).getInputStream().readAllBytes(), UTF_8);
        assertThat(ranks.get(rank).waitFor()).as(output).isZero();
        return output;
    }
}
