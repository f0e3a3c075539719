package io.rma4j.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.internal.bootstrap.Bootstraps;
import io.rma4j.internal.config.Config;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(90)
class LauncherTest {
    private static final Duration SHORT_GRACE = Duration.ofSeconds(1);

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    @TempDir
    Path folder;

    private int run(Launcher launcher) throws IOException, InterruptedException {
        return launcher.jvmFlags("-XX:TieredStopAtLevel=1")
                .output(out)
                .errors(err)
                .run();
    }

    private List<String> lines() {
        return out.toString(UTF_8).lines().toList();
    }

    private static int rank() {
        return Integer.parseInt(System.getenv("PMI_RANK"));
    }

    private static Bootstrap join() throws IOException {
        return Bootstraps.open(Config.load(Map.of(), Set.of()));
    }

    /** A process that has ended but has not been reaped has no command. */
    private static void awaitEnd(List<String> pids) throws InterruptedException {
        for (String pid : pids) {
            while (ProcessHandle.of(Long.parseLong(pid))
                    .flatMap(process -> process.info().command())
                    .isPresent()) {
                Thread.sleep(20);
            }
        }
    }

    static final class Chatter {
        public static void main(String[] args) {
            String piece = Integer.toString(rank()).repeat(1000);
            for (int line = 0; line < 10; line++) {
                for (int part = 0; part < 200; part++) {
                    (line % 2 == 0 ? System.out : System.err).print(piece);
                }
                (line % 2 == 0 ? System.out : System.err).println();
            }
            System.out.print("unfinished");
        }
    }

    @Test
    void longLinesThatArePrintedInPiecesStayWhole() throws Exception {
        assertThat(Launcher.of(3, Chatter.class).output(out).errors(out).run()).isZero();
        assertThat(lines().stream().collect(Collectors.groupingBy(line -> line, Collectors.counting())))
                .isEqualTo(Map.of(
                        "0".repeat(200_000),
                        10L,
                        "1".repeat(200_000),
                        10L,
                        "2".repeat(200_000),
                        10L,
                        "unfinished",
                        3L));
    }

    /** Rank 0 draws its progress, and rank 1 writes half a line. Both then wait for a file to appear. */
    static final class Progress {
        public static void main(String[] args) throws InterruptedException {
            System.out.print(rank() == 0 ? args[0] : "half ");
            awaitFile("drawn");
            if (rank() == 1) {
                System.out.println("a line");
            } else {
                awaitFile("written");
                System.out.println("\rdone");
            }
        }

        private static void awaitFile(String name) throws InterruptedException {
            while (!Files.exists(Path.of(name))) {
                Thread.sleep(10);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"50%\r", "\r50%", "40%\r50%"})
    void progressShowsWhileARankWorksAndLinesStillDoNotMix(String drawn) throws Exception {
        FutureTask<Integer> launch = new FutureTask<>(
                () -> run(Launcher.of(2, Progress.class).arguments(drawn).directory(folder)));
        Thread thread = Thread.ofVirtual().start(launch);
        try {
            awaitOutput(drawn);
            Files.createFile(folder.resolve("drawn"));
            awaitOutput("a line\n");
            Files.createFile(folder.resolve("written"));
            assertThat(launch.get()).isZero();
        } finally {
            thread.interrupt();
        }
        String redrawn = drawn.substring(drawn.indexOf('\r') + 1);
        assertThat(out.toString(UTF_8)).isEqualTo(drawn + "\nhalf a line\n" + redrawn + "\rdone\n");
    }

    private void awaitOutput(String text) throws InterruptedException {
        while (!out.toString(UTF_8).contains(text)) {
            Thread.sleep(10);
        }
    }

    static final class Flood {
        public static void main(String[] args) {
            System.out.print(rank() == 0 ? "x".repeat(40 << 20) : "");
        }
    }

    @Test
    void aLineBeyondTheLimitLosesNothing() throws Exception {
        assertThat(run(Launcher.of(2, Flood.class))).isZero();
        assertThat(out.size()).isEqualTo(40 << 20);
    }

    static final class Echo {
        void main(String[] args) throws IOException {
            String input = new String(System.in.readAllBytes(), UTF_8);
            boolean shown =
                    ProcessHandle.current().info().commandLine().orElse("").contains(System.getenv("RMA4J_PMI_SECRET"))
                            || System.getProperty("rma.secret") != null;
            Config settings = Config.load(Map.of(), Set.of());
            IO.println(List.of(
                    rank(),
                    input,
                    List.of(args),
                    settings.text("rma.host").orElseThrow(),
                    settings.text("rma.secret").orElseThrow(),
                    shown));
        }
    }

    @Test
    void ranksGetArgumentsAndSettingsAndOnlyTheFirstGetsInput() throws Exception {
        Launcher launcher = Launcher.of(2, Echo.class)
                .input(Files.writeString(folder.resolve("input"), "typed"))
                .arguments("a b", "", "@file", "$HOME")
                .jvmFlags("-Drma.host=flag", "-XX:+UseParallelGC")
                .set("rma.host", "set")
                .set("rma.secret", "hush");
        assertThat(run(launcher)).isZero();
        assertThat(lines())
                .containsExactlyInAnyOrder(
                        "[0, typed, [a b, , @file, $HOME], set, hush, false]",
                        "[1, , [a b, , @file, $HOME], set, hush, false]");
        assertThat(err.toString(UTF_8)).isEmpty();
    }

    static final class Twice {
        public static void main(String[] args) throws IOException {
            for (int job = 0; job < 2; job++) {
                try (Bootstrap bootstrap = join()) {
                    IO.println(bootstrap.allGather(new byte[] {(byte) (10 * job + rank())})
                            .get(1 - rank())[0]);
                }
            }
        }
    }

    @Test
    void aProgramMayRunOneJobAfterAnother() throws Exception {
        assertThat(run(Launcher.of(2, Twice.class))).isZero();
        assertThat(lines()).containsExactlyInAnyOrder("0", "1", "10", "11");
    }

    static final class SlowToFail {
        public static void main(String[] args) throws Exception {
            Bootstrap job = join();
            job.allGather(new byte[0]);
            if (rank() == 0) {
                job.allGather(new byte[0]);
            }
            job.abandon();
            ProcessHandle launcher = ProcessHandle.current().parent().orElseThrow();
            while (launcher.children().count() > 1) {
                Thread.sleep(10);
            }
            System.exit(5);
        }
    }

    @Test
    void theStatusIsThatOfTheRankThatFailedFirstEvenIfItExitsLast() throws Exception {
        assertThat(run(Launcher.of(2, SlowToFail.class))).isEqualTo(5);
        assertThat(err.toString(UTF_8)).contains("RankFailedException", "rma: rank 1 exited with status 5");
    }

    static final class Stubborn {
        public static void main(String[] args) throws Exception {
            // The shell exits at once, and orphans its child.
            Process shell = new ProcessBuilder("sh", "-c", "sleep 100 >/dev/null & echo $!").start();
            Process child = new ProcessBuilder("env", "-i", "sleep", "100").start();
            IO.println(shell.inputReader(UTF_8).readLine() + "\n"
                    + ProcessHandle.current().pid());
            try (Bootstrap job = join()) {
                job.allGather(new byte[0]);
            }
            if (args.length > 0 && rank() == 1) {
                child.destroyForcibly();
                System.exit(3);
            }
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                IO.println("asked to stop");
                new Semaphore(0).acquireUninterruptibly();
            }));
            IO.println(child.pid());
            new CountDownLatch(1).await();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFailureEndsRanksThatIgnoreSignalsAndAllThatTheyStarted() throws Exception {
        assertThat(run(Launcher.of(2, Stubborn.class).arguments("fail").grace(SHORT_GRACE)))
                .isEqualTo(3);
        assertThat(err.toString(UTF_8)).contains("rma: rank 1 exited with status 3; stopped 1 rank");
        assertThat(lines()).hasSize(6).endsWith("asked to stop");
        awaitEnd(lines().subList(0, 5));
    }

    static final class Outer {
        public static void main(String[] args) throws Exception {
            Path source = Files.writeString(
                    Path.of("Main.java"),
                    "void main() throws Exception { var main = Class.forName(\"" + Stubborn.class.getName() + "\")"
                            + ".getMethod(\"main\", String[].class); main.setAccessible(true); main.invoke(null, (Object) new String[0]); }");
            Launcher.of(2, source)
                    .grace(SHORT_GRACE)
                    .jvmFlags("-XX:TieredStopAtLevel=1")
                    .run();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "KILL"})
    @EnabledOnOs(OS.LINUX)
    void nothingOutlivesALauncherThatGetsASignal(String signal) throws Exception {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process launcher = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temporary,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Outer.class.getName())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        try (BufferedReader output = launcher.inputReader(UTF_8)) {
            List<String> pids = output.lines().limit(6).toList();
            assertThat(pids).hasSize(6).allMatch(line -> line.matches("\\d+"));
            if (signal.equals("KILL")) {
                launcher.toHandle().destroyForcibly();
            } else {
                launcher.toHandle().destroy();
                assertThat(output.lines()).containsExactly("asked to stop", "asked to stop");
            }
            assertThat(launcher.waitFor()).isEqualTo(signal.equals("KILL") ? 137 : 143);
            awaitEnd(pids);
            assertThat(temporary).isEmptyDirectory();
        } finally {
            launcher.destroyForcibly();
        }
    }

    static final class Waits {
        public static void main(String[] args) throws InterruptedException {
            IO.println(ProcessHandle.current().pid());
            new CountDownLatch(1).await();
        }
    }

    @Test
    void anInterruptStopsTheRanksAndLeavesNoThread() throws Exception {
        FutureTask<Integer> launch = new FutureTask<>(() -> run(Launcher.of(2, Waits.class)));
        Thread thread = Thread.ofVirtual().start(launch);
        while (lines().size() < 2) {
            Thread.sleep(20);
        }
        thread.interrupt();
        assertThatThrownBy(launch::get).hasCauseInstanceOf(InterruptedException.class);
        assertThat(lines())
                .allMatch(pid -> ProcessHandle.of(Long.parseLong(pid)).isEmpty());
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(left -> left.getName().matches("rma-(launcher|pmi).*"));
    }

    @Test
    void aStreamThatThrowsStopsTheRanks() throws Exception {
        OutputStream closed = OutputStream.nullOutputStream();
        closed.close();
        assertThatThrownBy(Launcher.of(2, Waits.class).output(closed)::run)
                .hasMessageContaining("cannot write the ranks' output");
    }

    @Test
    void aSourceFileRunsAsUnderTheJavaCommand() throws Exception {
        Path tree = Files.createDirectories(folder.resolve("two words/demo"));
        Files.writeString(tree.resolve("Named.java"), "package demo; class Named { static String word = \"named\"; }");
        Files.writeString(tree.resolve("Late.java"), "package demo; class Late {}");
        Files.writeString(tree.resolve("word.txt"), "resource");
        Path source = Files.writeString(tree.resolve("Start.java"), """
                package demo;
                public class Misnamed {}
                class Start {
                    void main() throws Exception {
                        String resource = new String(getClass().getResourceAsStream("word.txt").readAllBytes());
                        IO.println(Named.word + " " + Class.forName("demo.Late").getName() + " " + resource);
                    }
                }
                """);
        assertThat(run(Launcher.of(1, source))).as(err::toString).isZero();
        assertThat(lines()).containsExactly("named demo.Late resource");
        try (Stream<Path> files = Files.list(tree)) {
            assertThat(files).hasSize(4);
        }
    }

    @Test
    void aCompilerErrorIsPrintedOnce() throws Exception {
        assertThat(run(Launcher.of(4, Files.writeString(folder.resolve("Bad.java"), "void main() { missing(); }"))))
                .isOne();
        assertThat(err.toString(UTF_8)).containsOnlyOnce("cannot find symbol").contains("Bad.java:1");
    }

    @Test
    void aMissingProgramIsNamed() throws Exception {
        assertThatThrownBy(Launcher.of(1, folder.resolve("Absent.java"))::run).hasMessageContaining("no source file");
        assertThatThrownBy(() -> Launcher.of(0, "Main")).hasMessageContaining("from 1 to 4096");
        assertThat(run(Launcher.of(1, "no.Such"))).isOne();
        assertThat(err.toString(UTF_8)).contains("cannot find the class no.Such");
    }
}
