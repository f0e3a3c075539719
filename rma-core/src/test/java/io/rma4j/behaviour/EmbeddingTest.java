package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.everyRank;
import static io.rma4j.behaviour.Data.filled;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.Window;
import io.rma4j.job.InJvm;
import io.rma4j.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Jobs live inside someone else's JVM, side by side, and leave nothing behind. */
class EmbeddingTest {
    private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

    @ParameterizedTest
    @MethodSource("io.rma4j.behaviour.Threads#chosen")
    void aJobLeavesNoThreadFileSocketOrMappingBehind(Threads threads, @TempDir Path store) throws Exception {
        InJvm job = threads.job(3).set("rma.shm.dir", store.toString());
        // The JDK keeps some threads and descriptors of its own from their first use on.
        job.run(EmbeddingTest::work);
        Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
        Set<String> descriptorsBefore = descriptors();

        job.run(EmbeddingTest::work);
        assertThatThrownBy(() -> job.run(world -> {
                    work(world);
                    world.barrier();
                    assertThat(world.rank()).isNotEqualTo(1);
                    world.barrier();
                }))
                .isInstanceOf(RankFailedException.class);

        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !thread.getClass().getName().endsWith("CarrierThread"))
                .isSubsetOf(threadsBefore);
        assertThat(descriptorsBefore).containsAll(descriptors());
        assertThat(store).isEmptyDirectory();
        if (Files.exists(DESCRIPTORS)) {
            assertThat(Files.readAllLines(DESCRIPTORS.resolveSibling("maps")))
                    .noneMatch(line -> line.contains(store.toString()));
        }
    }

    /** Leaves its window and its group open, for the end of the job to close. */
    private static void work(Communicator world) {
        Window window = world.split(0, 0).allocate(JAVA_LONG, STREAMED);
        window.fence();
        for (int target : everyRank(world)) {
            window.accumulateAsync(target, 0, filled(STREAMED, 1), Op.SUM)
                    .toCompletableFuture()
                    .join();
        }
        window.fence();
        assertSame(window.local(), filled(STREAMED, world.size()));
    }

    private static Set<String> descriptors() throws IOException {
        var targets = new HashSet<String>();
        if (Files.exists(DESCRIPTORS)) {
            try (Stream<Path> open = Files.list(DESCRIPTORS)) {
                for (Path descriptor : open.toList()) {
                    String target = Files.isSymbolicLink(descriptor)
                            ? Files.readSymbolicLink(descriptor).toString()
                            : "";
                    // Selectors all have the same name, so each needs its number too.
                    targets.add(target.startsWith("anon_inode") ? descriptor + target : target);
                }
            }
        }
        targets.removeIf(target -> target.isEmpty() || target.endsWith(".jar") || target.startsWith("/proc/"));
        return targets;
    }

    @Test
    void manyJobsRunAtOnceAndOnesFailureSparesTheOthers() throws Exception {
        List<Threads> chosen = Threads.chosen();
        Parallel.run(9, job -> {
            InJvm threads = chosen.get(job % chosen.size()).job(3);
            if (job == 8) {
                assertThatThrownBy(() -> threads.run(world -> world.abort(1, "one job ends")))
                        .isInstanceOf(RmaException.class);
            } else {
                threads.run(EmbeddingTest::work);
            }
        });
    }

    @ParameterizedTest
    @MethodSource("io.rma4j.behaviour.Threads#chosen")
    void resultsComeInRankOrderAndMayBeNull(Threads threads) {
        List<String> results =
                threads.job(3).call(world -> world.rank() == 1 ? null : world.rank() + "/" + world.size());
        assertThat(results).containsExactly("0/3", null, "2/3");
    }

    @ParameterizedTest
    @CsvSource({"rma.eager.limt, 1k", "rma.eager.limit, lots", "rma.peer.timeout, 0", "rma.shm.ring, 5000"})
    void anUnknownKeyOrABadValueIsNamed(String key, String value) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Job.inJvm(2).set(key, value).run(Communicator::barrier))
                .withMessageContaining(key);
    }

    @Test
    void anUnknownTransportOrAnEmptyJobIsRefused() {
        assertThatThrownBy(() -> Job.inJvm(2).transport("pigeon").run(Communicator::barrier))
                .hasMessageContaining("pigeon");
        assertThatIllegalArgumentException().isThrownBy(() -> Job.inJvm(0));
    }
}
