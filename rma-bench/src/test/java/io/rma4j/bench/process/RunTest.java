package io.rma4j.bench.process;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Window;
import io.rma4j.bench.process.Programs.Endless;
import io.rma4j.file.ParallelFile;
import io.rma4j.internal.platform.Threads;
import io.rma4j.job.Job;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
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

    /** Rank 1 throws inside the window's block, or ends with status 0, while the others fence. */
    static final class LeavesEarly {
        void main(String[] args) {
            Job.run(world -> {
                try (Window window = Programs.window(world, "allocate")) {
                    if (world.rank() != 1) {
                        window.fence();
                    } else if (args[0].equals("throw")) {
                        throw new ArithmeticException("the mesh is torn");
                    } else {
                        Runtime.getRuntime().halt(0);
                    }
                }
            });
        }
    }

    @Test
    void theFirstCauseHasTheOnlyTraceAndEachConsequenceTakesALine() throws Exception {
        try (Child launcher = Ranks.launch(3, List.of(), LeavesEarly.class, "throw")) {
            assertThat(launcher.status()).isOne();
            List<String> headings = launcher.lines().stream()
                    .filter(line -> !line.startsWith("\t"))
                    .toList();
            assertThat(headings).as(launcher::output).hasSize(4);
            assertThat(headings.get(0))
                    .startsWith("rank 1: Exception")
                    .endsWith("ArithmeticException: the mesh is torn");
            assertThat(headings.get(1))
                    .startsWith("rma: rank 0 failed in consequence: ")
                    .contains("(at RunTest.java:");
            assertThat(headings.get(2)).startsWith("rma: rank 2 failed in consequence: ");
            assertThat(headings.get(3)).contains("rank 1 exited with status 1", "first cause: java.lang.Arithmetic");
            assertThat(launcher.lines()).endsWith(headings.get(1), headings.get(2), headings.get(3));
        }
    }

    @Test
    void aRankThatOnlyBlamesAnotherHasItsTracePrintedIfNoneHasACause() throws Exception {
        try (Child launcher = Ranks.launch(2, List.of(), LeavesEarly.class, "halt")) {
            assertThat(launcher.status()).isOne();
            assertThat(launcher.output())
                    .containsOnlyOnce(" threw io.rma4j.RankFailedException")
                    .contains("\tat ");
            assertThat(launcher.lines().getLast())
                    .contains("rank 0 exited with status 1, having lost another rank", "first cause: ");
        }
    }

    /** On SIGTERM it outlasts the default grace period, and then saves a checkpoint collectively. */
    static final class SavesOnExit {
        void main(String[] args) throws InterruptedException {
            Communicator world = Job.join();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                var _ = Threads.uninterrupted(
                        TimeUnit.MILLISECONDS.toNanos(2_300),
                        nanos -> new CountDownLatch(1).await(nanos, TimeUnit.NANOSECONDS));
                try (ParallelFile file = ParallelFile.open(world, Path.of(args[0]), CREATE, WRITE)) {
                    file.writeAll(world.rank(), MemorySegment.ofArray(new byte[] {(byte) (world.rank() + 1)}));
                }
                world.close();
            }));
            IO.println("rank " + world.rank() + " is process "
                    + ProcessHandle.current().pid());
            new CountDownLatch(1).await();
        }
    }

    @Test
    void aLongerGracePeriodLetsRanksSaveACheckpoint() throws Exception {
        saveOnSignal("TERM");
    }

    @Test
    @Tag("large")
    void theGracePeriodHoldsEvenIfTheLauncherIsKilled() throws Exception {
        saveOnSignal("KILL");
    }

    private void saveOnSignal(String signal) throws Exception {
        Path checkpoint = store.resolve("checkpoint");
        try (Child launcher = Ranks.launch(2, List.of("--grace", "5m"), SavesOnExit.class, checkpoint.toString())) {
            List<ProcessHandle> ranks = new ArrayList<>();
            for (int rank = 0; rank < 2; rank++) {
                ranks.add(ProcessHandle.of(Long.parseLong(launcher.await("rank " + rank + " is process ")))
                        .orElseThrow());
            }
            try {
                launcher.signal(signal);
                assertThat(launcher.status(Ranks.NOTICE_SECONDS)).isEqualTo(signal.equals("TERM") ? 143 : 137);
                for (ProcessHandle rank : ranks) {
                    Child.awaitEnd(rank);
                }
            } finally {
                ranks.forEach(ProcessHandle::destroyForcibly);
            }
            assertThat(checkpoint).hasBinaryContent(new byte[] {1, 2});
        }
    }

    @ParameterizedTest
    @CsvSource({"soon, 'must be a time such as'", "25h, 'from 0 to 24 hours'"})
    void aBadGracePeriodIsNamed(String time, String reason) throws Exception {
        try (Child launcher = Ranks.launch(1, List.of("--grace", time), Programs.Report.class)) {
            assertThat(launcher.status()).isEqualTo(2);
            assertThat(launcher.output()).contains(reason);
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
