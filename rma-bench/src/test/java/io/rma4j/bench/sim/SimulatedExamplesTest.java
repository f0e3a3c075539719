package io.rma4j.bench.sim;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.behaviour.ForkedJvm;
import io.rma4j.bench.demo.Heat;
import io.rma4j.bench.demo.Plate;
import io.rma4j.bench.examples.BreadthFirst;
import io.rma4j.bench.examples.BreadthFirstBucketed;
import io.rma4j.bench.examples.ConjugateGradient;
import io.rma4j.bench.examples.HashTable;
import io.rma4j.bench.examples.KmerCount;
import io.rma4j.bench.examples.KmerCountBucketed;
import io.rma4j.bench.examples.LinkedList;
import io.rma4j.bench.examples.QueueLock;
import io.rma4j.bench.examples.Transpose;
import io.rma4j.bench.kernels.BlockTranspose;
import io.rma4j.bench.kernels.Histogram;
import io.rma4j.bench.kernels.RandomAccess;
import io.rma4j.bench.kernels.Stencil;
import io.rma4j.bench.workload.Samples;
import io.rma4j.bench.workload.WorkloadFile;
import io.rma4j.datatype.Datatype;
import io.rma4j.file.FileHint;
import io.rma4j.file.ParallelFile;
import io.rma4j.sim.Fault;
import io.rma4j.sim.Simulator;
import io.rma4j.workload.Replay;
import io.rma4j.workload.Workload;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of these programs throws unless its result is right, and none may raise a race or a deadlock. */
class SimulatedExamplesTest {
    private static final int SCHEDULES = 10 * Integer.getInteger("rma4j.rounds", 1);
    private static final int RANKS = 4;
    private static final int FILE_BYTES = 3_000;

    static List<Named<RankBody>> programs() {
        return List.of(
                named("transpose", new Transpose(13)),
                named("conjugate gradient", new ConjugateGradient(2)),
                named("hash table", new HashTable(10)),
                named("queue lock", new QueueLock(5)),
                named("breadth-first search", new BreadthFirst(5, 1)),
                named("bucketed search", new BreadthFirstBucketed(5, 1)),
                named("k-mer count", new KmerCount(150)),
                named("bucketed k-mer count", new KmerCountBucketed(150)),
                named("linked list", new LinkedList(4)),
                named("heat", SimulatedExamplesTest::heat),
                named("histogram kernel", new Histogram(40)::run),
                named("random access kernel", new RandomAccess(6)::run),
                named("stencil kernel", new Stencil(16, 3)::run),
                named("transpose kernel", new BlockTranspose(8, 2)::run));
    }

    private static void heat(Communicator world) {
        try (Heat heat = new Heat(world, new Plate(16, 16))) {
            for (int step = 0; step < 4; step++) {
                heat.step();
            }
            heat.check();
        }
    }

    @ParameterizedTest
    @MethodSource("programs")
    void programPasses(RankBody program) {
        Simulator.of(RANKS).explore(SCHEDULES, program);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ref-lammps-2.json", "ref-nekbone-6.json"})
    void workloadPasses(String name) {
        Workload workload = WorkloadFile.load(Samples.file(name));
        Replay replay = Replay.of(workload);
        Simulator.of(workload.size()).explore(1, world -> replay.run(world, _ -> {}));
    }

    @Test
    void programsAndWorkloadsPassWithTheAgent(@TempDir Path folder) throws Exception {
        assertThat(ForkedJvm.run(folder, List.of(ForkedJvm.agentFlag(folder)), WithAgent.class))
                .doesNotContain("will not see the loads");
    }

    static final class WithAgent {
        public static void main(String[] unused) {
            programs().forEach(program -> Simulator.of(RANKS).explore(SCHEDULES / 3, program.getPayload()));
            new SimulatedExamplesTest().workloadPasses("ref-nekbone-2.json");
        }
    }

    @Test
    void parallelFilePassesAndAKillHangsNobody(@TempDir Path folder) throws Exception {
        Path path = folder.resolve("data");

        Simulator.of(RANKS).explore(SCHEDULES, world -> interleave(world, path));

        byte[] expected = new byte[RANKS * FILE_BYTES];
        for (int i = 0; i < expected.length; i++) {
            expected[i] = (byte) (i % RANKS + 1);
        }
        assertThat(Files.readAllBytes(path)).isEqualTo(expected);
        Simulator.of(RANKS).inject(Fault.killAny()).explore(SCHEDULES, world -> interleave(world, path));
    }

    private static void interleave(Communicator world, Path path) {
        byte[] mine = new byte[FILE_BYTES];
        Arrays.fill(mine, (byte) (world.rank() + 1));
        try (ParallelFile file = ParallelFile.open(
                world,
                path,
                CREATE,
                TRUNCATE_EXISTING,
                READ,
                WRITE,
                FileHint.bufferSize(1024),
                FileHint.aggregators(2))) {
            file.setView(world.rank(), Datatype.of(JAVA_BYTE).resized(0, RANKS));
            file.writeAll(0, MemorySegment.ofArray(mine));
            byte[] read = new byte[FILE_BYTES];
            file.readAll(0, MemorySegment.ofArray(read));
            assertThat(read).isEqualTo(mine);
        }
    }
}
