package io.rma4j.bench.process;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.bench.process.Programs.Report;
import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.job.Job;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways in which processes become a job, and what they hold after it. */
@EnabledOnOs(OS.LINUX)
class StartUpTest {
    @Test
    void aRootAddressStartsAJobThatSharesMemoryInsideEachHost() throws Exception {
        try (Ranks ranks = new Ranks(4, List.of("-Drma.host=a,b"), Report.class)) {
            assertThat(ranks.success())
                    .containsExactly(
                            "rank 0 of 4 reads 3 and maps [0, 2]",
                            "rank 1 of 4 reads 3 and maps [1, 3]",
                            "rank 2 of 4 reads 3 and maps [0, 2]",
                            "rank 3 of 4 reads 3 and maps [1, 3]");
        }
    }

    @Test
    void twoTransportsCanBeNamedForInsideAndBetweenHosts() throws Exception {
        try (Ranks ranks = new Ranks(3, List.of("-Drma.host=a,b", "-Drma.transport=shm, tcp"), Report.class)) {
            assertThat(ranks.success())
                    .containsExactly(
                            "rank 0 of 3 reads 2 and maps [0, 2]",
                            "rank 1 of 3 reads 2 and maps [1]",
                            "rank 2 of 3 reads 2 and maps [0, 2]");
        }
    }

    @Test
    void aChildOfARankAtARootAddressIsAJobOfItsOwn() throws Exception {
        try (Ranks ranks = new Ranks(2, List.of(), Programs.Parent.class)) {
            Programs.Parent.assertUnharmed(ranks.success());
        }
    }

    @Test
    void aChildOfARankOfOurLauncherIsAJobOfItsOwn() throws Exception {
        try (Child launcher = Ranks.launch(2, List.of(), Programs.Parent.class)) {
            Programs.Parent.assertUnharmed(launcher.success());
        }
    }

    @Test
    void withNoLauncherAProcessIsRankZeroOfOne() throws Exception {
        try (Child alone = Child.start(Child.java(List.of(), Report.class), Map.of())) {
            assertThat(alone.success()).containsExactly("rank 0 of 1 reads 0 and maps [0]");
        }
    }

    @Test
    void aTaskOfAJobStepWithoutPmiSaysWhatToTry() throws Exception {
        Map<String, String> step = Map.of("SLURM_NTASKS", "4", "SLURM_STEP_ID", "0", "SLURM_PROCID", "0");
        try (Child task = Child.start(Child.java(List.of(), Report.class), step)) {
            assertThat(task.status()).isOne();
            assertThat(task.output()).contains("RmaException", "one of 4 tasks", "srun --mpi=pmi2", "rma.root");
        }
    }

    /** The test is the host program, and gathers through the ranks' standard streams. */
    record Piped(int rank, int size) implements Bootstrap {
        @Override
        public List<byte[]> allGather(byte[] mine) {
            IO.println("gather " + Base64.getEncoder().encodeToString(mine));
            return Arrays.stream(IO.readln().split(" ", -1))
                    .map(Base64.getDecoder()::decode)
                    .toList();
        }

        @Override
        public void close() {
            IO.println("closed");
        }

        static void main(String[] args) {
            try (Communicator world = Job.join(new Piped(Integer.parseInt(args[0]), 2))) {
                Programs.report(world);
            }
        }
    }

    @Test
    void aHostProgramStartsAJobWithItsOwnAllGather() throws Exception {
        try (Child first = Child.start(Child.java(List.of(), Piped.class, "0"), Map.of());
                Child second = Child.start(Child.java(List.of(), Piped.class, "1"), Map.of())) {
            int line = 0;
            for (; first.awaitLine(line).startsWith("gather "); line++) {
                String all = (first.awaitLine(line) + " " + second.awaitLine(line)).replace("gather ", "");
                first.type(all);
                second.type(all);
            }
            assertThat(first.success().stream().skip(line))
                    .containsExactly("rank 0 of 2 reads 1 and maps [0, 1]", "closed");
            assertThat(second.success().stream().skip(line))
                    .containsExactly("rank 1 of 2 reads 1 and maps [0, 1]", "closed");
        }
    }

    static final class Tickets {
        static final int EACH = 30_000;

        void main() {
            Programs.run(world -> {
                long[] mine = new long[EACH];
                long[] all = new long[3 * EACH];
                try (Window window = world.allocate(JAVA_LONG, 2)) {
                    assertThat(window.mapped(0).isPresent()).isEqualTo(world.rank() < 2);
                    window.lockAll();
                    for (int i = 0; i < EACH; i++) {
                        // Left alone, the ranks that map the slot would finish before the third had begun.
                        if (i % 1000 == 0) {
                            world.barrier();
                        }
                        mine[i] = window.getAndAccumulateLong(0, 0, 1, Op.SUM);
                    }
                    window.unlockAll();
                }
                world.allGather(MemorySegment.ofArray(mine), MemorySegment.ofArray(all));
                Arrays.sort(all);
                IO.println("first wrong ticket: "
                        + Arrays.mismatch(all, LongStream.range(0, 3 * EACH).toArray()));
            });
        }
    }

    @Test
    void selfAMappedPeerAndATcpPeerDrawEachTicketOnce() throws Exception {
        try (Child launcher = Ranks.launch(3, List.of("-Drma.host=a,a,b"), Tickets.class)) {
            assertThat(launcher.success()).hasSize(3).containsOnly("first wrong ticket: -1");
        }
    }

    static final class FreshJobs {
        void main(String[] args) throws IOException {
            // The JDK keeps a few descriptors and threads of its own from the first use of a socket.
            Programs.run(FreshJobs::cross);
            int descriptors = Holdings.descriptors(ProcessHandle.current()).size();
            for (int job = 1; job < Integer.parseInt(args[0]); job++) {
                Programs.run(FreshJobs::cross);
            }
            Set<Thread> threads = Thread.getAllStackTraces().keySet();
            assertThat(threads).noneMatch(thread -> thread.getName().matches("(?i).*(rma|netty|nio).*"));
            assertThat(Holdings.descriptors(ProcessHandle.current()))
                    .hasSizeLessThanOrEqualTo(descriptors)
                    .noneMatch(target -> target.contains(args[1]));
            assertThat(Holdings.ports(ProcessHandle.current())).isEmpty();
            assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain(args[1]);
            IO.println("clean");
        }

        static void cross(Communicator world) {
            try (Window window = Programs.window(world, "allocate")) {
                assertThat(Programs.addEverywhere(world, window)).isEqualTo(world.size() - 1);
            }
        }
    }

    @Test
    @Tag("large")
    void aHundredFreshJobsAreRightAndLeaveNothing(@TempDir Path store) throws Exception {
        freshJobsWhoseConnectionsCrossAreRightAndLeaveNothing(8, "100", "-Drma.transport=tcp", store);
    }

    @ParameterizedTest
    @CsvSource({"6, 15, -Drma.transport=tcp", "4, 10, '-Drma.host=a,b'"})
    void freshJobsWhoseConnectionsCrossAreRightAndLeaveNothing(int size, String jobs, String flag, @TempDir Path store)
            throws Exception {
        List<String> options = List.of(flag, "-Drma.shm.dir=" + store);
        try (Child launcher = Ranks.launch(size, options, FreshJobs.class, jobs, store.toString())) {
            assertThat(launcher.success()).hasSize(size).containsOnly("clean");
            assertThat(store).isEmptyDirectory();
        }
    }
}
