package io.rma4j.bench.process;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rma4j.LockMode;
import io.rma4j.RmaException;
import io.rma4j.Window;
import io.rma4j.bench.process.Programs.Endless;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ranks die, pause and run out of room, and no launcher helps the others. */
@EnabledOnOs(OS.LINUX)
class FailureTest {
    /** Rank 1 has one peer on its host and one beyond. */
    private static final String MIXED = "-Drma.host=a,a,b";

    static final class LockHolder {
        void main(String[] args) {
            Programs.run(world -> {
                try (Window window = Programs.window(world, args[0])) {
                    if (world.rank() < 2) {
                        window.lock(1 - world.rank(), LockMode.EXCLUSIVE);
                    }
                    world.barrier();
                    IO.println("ready");
                    while (world.rank() == 0) {
                        window.putLong(1, 0, 1);
                        window.flush(1);
                    }
                    if (world.rank() == 2) {
                        window.lock(0, LockMode.EXCLUSIVE);
                        IO.println("locked");
                    }
                    IO.readln();
                }
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"shm, allocate", "shm, expose", "tcp, allocate", "mixed, allocate", "mixed, expose"})
    void aKilledLockHolderIsNamedToThoseWhoFlushAndWait(String transport, String kind) throws Exception {
        String flag = transport.equals("mixed") ? MIXED : "-Drma.transport=" + transport;
        try (Ranks ranks = new Ranks(3, List.of(flag, "-Drma.wait.warning=100ms"), LockHolder.class, kind)) {
            ranks.awaitAll("ready");
            ranks.get(2).awaitMatch("rank 2 has waited .* lock");
            ranks.get(1).signal("KILL");
            ranks.blames(0, 1);
            assertThat(ranks.blames(2, 1)).doesNotContain("locked");
        }
    }

    static final class Getter {
        void main() {
            Programs.run(world -> {
                try (Window window = Programs.window(world, "expose")) {
                    window.local().set(JAVA_LONG, 0, 40 + world.rank());
                    window.lockAll();
                    world.barrier();
                    IO.println("ready");
                    if (world.rank() != 1) {
                        IO.readln();
                        IO.println("got " + window.getLong(1, 0));
                    }
                    window.unlockAll();
                    world.barrier();
                }
            });
        }
    }

    @Test
    void aPauseOfFifteenSecondsDoesNoHarm() throws Exception {
        try (Ranks ranks = new Ranks(3, List.of(MIXED), Getter.class)) {
            ranks.awaitAll("ready");
            ranks.get(1).signal("STOP");
            ranks.get(0).type("get");
            ranks.get(2).type("get");
            Thread.sleep(Duration.ofSeconds(15));
            assertThat(List.of(ranks.get(0).output(), ranks.get(2).output())).containsOnly("ready");
            ranks.get(1).signal("CONT");
            assertThat(ranks.success()).containsExactly("ready", "got 41", "ready", "ready", "got 41");
        }
    }

    @Test
    void aRankThatIsSilentPastTheTimeoutHasFailedAndEndsWhenItWakes() throws Exception {
        try (Ranks ranks = new Ranks(3, List.of(MIXED, "-Drma.peer.timeout=3s"), Endless.class)) {
            ranks.awaitAll("rank ");
            ranks.get(1).signal("STOP");
            assertThat(ranks.blames(0, 1)).contains("rank 1 has been silent", "3.0 s (rma.peer.timeout)");
            assertThat(ranks.blames(2, 1)).contains("rank 1 has been silent");
            ranks.get(1).signal("CONT");
            assertThat(ranks.get(1).status(Ranks.NOTICE_SECONDS)).isOne();
        }
    }

    /** A rank that throws closes its window on the way out, so the others may hear of that first. */
    @ParameterizedTest
    @CsvSource({"abort, 7, the mesh is torn", "throw, 1, the mesh is torn|rank 1 closed the window"})
    void everyRankLearnsWhoGaveUp(String how, int status, String reason) throws Exception {
        try (Ranks ranks = new Ranks(3, List.of(MIXED), Endless.class, how)) {
            assertThat(ranks.get(1).status()).isEqualTo(status);
            assertThat(ranks.blames(0, 1)).containsPattern(reason);
            assertThat(ranks.blames(2, 1)).containsPattern(reason);
        }
    }

    @Test
    void theDeathOfRankZeroReachesRanksThatAreNotItsNeighbours() throws Exception {
        try (Ranks ranks = new Ranks(6, List.of("-Drma.host=a,b,c"), Endless.class)) {
            ranks.awaitAll("rank ");
            ranks.get(0).signal("KILL");
            for (int rank = 1; rank < 6; rank++) {
                ranks.blames(rank, 0);
            }
        }
    }

    static final class Greedy {
        void main(String[] args) {
            Programs.run(world -> {
                assertThatThrownBy(() -> world.allocate(JAVA_LONG, world.rank() == 0 ? 16 << 20 : 1))
                        .isInstanceOf(RmaException.class)
                        .hasMessageContaining("cannot reserve 128 MiB in " + args[0])
                        .hasMessageMatching(".*\\(6[\\d.]+ MiB free\\).*rma.shm.dir.*");
                try (Window window = world.allocate(JAVA_LONG, 128 << 10)) {
                    IO.println(Programs.addEverywhere(world, window));
                }
            });
        }
    }

    @Test
    void aFullStoreFailsTheAllocationAtEveryRankAndASmallerOneThenWorks(@TempDir Path store) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                "sh",
                "-c",
                "exec unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=64m none \"$0\" && exec \"$@\"'"
                        + " \"$0\" \"$@\"",
                store.toString()));
        try (Child trial = Child.start(command, Map.of())) {
            assumeTrue(trial.status() == 0, () -> "cannot mount a small store: " + trial.output());
        }
        command.addAll(Ranks.launcher(3, List.of(MIXED, "-Drma.shm.dir=" + store), Greedy.class, store.toString()));
        try (Child launcher = Child.start(command, Map.of())) {
            assertThat(launcher.success()).containsExactly("2", "2", "2");
        }
    }
}
