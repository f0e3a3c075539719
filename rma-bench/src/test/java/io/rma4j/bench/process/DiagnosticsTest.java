package io.rma4j.bench.process;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What a job tells of itself while it is stuck or slow. */
@EnabledOnOs(OS.LINUX)
class DiagnosticsTest {
    /** Rank 1 is late for each call, until it reads a line. */
    static final class Late {
        void main() {
            Programs.run(world -> {
                try (Window window = Programs.window(world, "allocate")) {
                    Runnable hesitate = () -> {
                        if (world.rank() == 1) {
                            IO.readln();
                        }
                    };
                    hesitate.run();
                    window.fence();
                    hesitate.run();
                    world.barrier();
                    hesitate.run();
                    MemorySegment word = MemorySegment.ofArray(new long[1]);
                    if (world.rank() == 0) {
                        world.receive(1, 42, word);
                    } else {
                        world.send(0, 42, word);
                    }
                }
            });
        }
    }

    @Test
    void aLongWaitLogsWhatItIsForAndOnWhom() throws Exception {
        try (Ranks ranks = new Ranks(2, List.of("-Drma.wait.warning=200ms"), Late.class)) {
            for (String call : List.of("fence", "barrier", "tag 42")) {
                ranks.get(0).awaitMatch("WARN .* rank 0 has waited [\\d.]+ s for (?=.*rank 1).*" + call);
                ranks.get(1).type("go on");
            }
            ranks.success();
        }
    }

    /** Rank 0 records a lock, a collective, and more puts than a stopped rank 1 has room for. */
    static final class Recorded {
        void main(String[] args) {
            Programs.run(world -> {
                try (Window window = world.expose(JAVA_LONG, MemorySegment.ofArray(new long[1]))) {
                    if (world.rank() == 1) {
                        world.allReduceLong(1, Op.SUM);
                        return;
                    }
                    try (Recording recording = new Recording()) {
                        for (String name : List.of("Epoch", "Collective", "BackPressure")) {
                            recording.enable("io.rma4j." + name).withoutThreshold();
                        }
                        recording.start();
                        window.lock(1, LockMode.SHARED);
                        IO.println("ready");
                        IO.readln();
                        for (int i = 0; i < 100_000; i++) {
                            window.putLong(1, 0, i);
                        }
                        window.unlock(1);
                        world.allReduceLong(1, Op.SUM);
                        recording.dump(Path.of(args[0]));
                    }
                }
            });
        }
    }

    @Test
    void flightRecorderSeesEpochsCollectivesAndBackPressure(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("rank0.jfr");
        List<String> flags = List.of("-Drma.shm.ring=4k", "-Drma.wait.warning=100ms");
        try (Ranks ranks = new Ranks(2, flags, Recorded.class, file.toString())) {
            ranks.get(0).await("ready");
            ranks.get(1).signal("STOP");
            ranks.get(0).type("put");
            ranks.get(0).awaitMatch("rank 0 has waited .* rank 1 to take more operations");
            ranks.get(1).signal("CONT");
            ranks.success();
        }
        assertThat(RecordingFile.readAllEvents(file).stream()
                        .map(event -> "%s: rank %d, %s, peer %d"
                                .formatted(
                                        event.getEventType().getName(),
                                        event.getInt("rank"),
                                        event.getString("call"),
                                        event.getInt("peer")))
                        .distinct())
                .contains(
                        "io.rma4j.Epoch: rank 0, lock, peer 1",
                        "io.rma4j.Epoch: rank 0, unlock, peer 1",
                        "io.rma4j.Collective: rank 0, allReduce, peer -1",
                        "io.rma4j.BackPressure: rank 0, operation, peer 1");
    }
}
