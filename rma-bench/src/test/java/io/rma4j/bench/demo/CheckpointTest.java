package io.rma4j.bench.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.job.InJvm;
import io.rma4j.job.Job;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointTest {
    private static final Plate PLATE = new Plate(21, 34);

    private Path path;
    private Checkpoint checkpoint;

    @BeforeEach
    void namePath(@TempDir Path folder) {
        path = folder.resolve("plate");
        checkpoint = new Checkpoint(path);
    }

    @ParameterizedTest
    @CsvSource({"4, 3, 17, 21, 34", "1, 6, 18, 21, 34", "9, 2, 5, 2, 1", "2, 9, 40, 2, 1"})
    void restartAtAnotherRankCountEndsAsASerialRunDoes(int before, int after, int step, int rows, int columns)
            throws IOException {
        var plate = new Plate(rows, columns);
        run(before, plate, step, new Checkpoints(null, checkpoint, 10));
        assertThat(run(after, plate, 40, new Checkpoints(checkpoint, checkpoint, 100)))
                .contains("after step " + step, "check      OK");

        assertThat(checkpoint.verify().step()).isEqualTo(40);
        double[] stored = new double[plate.cells()];
        fields(Files.readAllBytes(path)).position(40).asDoubleBuffer().get(stored);
        assertThat(stored).isEqualTo(plate.solveSerially(40));
        assertThat(path.getParent().toFile().list()).containsExactly("plate");
    }

    /** What an onlooker finds at some moment is what a job that was killed at that moment leaves. */
    @Test
    void theFileIsWholeAtEveryMomentOfSaving() throws IOException {
        run(1, PLATE, 1, new Checkpoints(null, checkpoint, 1));
        var job = CompletableFuture.supplyAsync(() -> run(2, PLATE, 20, new Checkpoints(checkpoint, checkpoint, 1)));
        try {
            for (int seen = 1; !job.isDone(); ) {
                int step = checkpoint.verify().step();
                assertThat(step).isGreaterThanOrEqualTo(seen);
                seen = step;
            }
        } finally {
            assertThat(job.join()).contains("check      OK");
        }
    }

    @Test
    void aFailedSaveKeepsThePreviousCheckpointAndItsRemainsDoNoHarm() throws IOException {
        run(2, PLATE, 5, new Checkpoints(null, checkpoint, 5));
        byte[] previous = Files.readAllBytes(path);
        Path part = Files.createDirectory(path.resolveSibling("plate.part"));
        var again = new Checkpoints(checkpoint, checkpoint, 5);
        assertThatThrownBy(() -> run(2, PLATE, 10, again)).hasStackTraceContaining("plate.part");
        assertThat(path).hasBinaryContent(previous);

        Files.delete(part);
        Files.write(part, new byte[2 * previous.length]);
        run(3, PLATE, 10, again);
        assertThat(checkpoint.verify().step()).isEqualTo(10);
    }

    @Test
    void everyChangedByteAndEveryOtherLengthIsRefused() throws IOException {
        run(1, new Plate(2, 3), 3, new Checkpoints(null, checkpoint, 3));
        byte[] whole = Files.readAllBytes(path);
        for (int i = 0; i < whole.length; i++) {
            byte[] changed = whole.clone();
            changed[i] ^= (byte) (1 << (i % 8));
            assertRefused(changed, path.toString());
            assertRefused(Arrays.copyOf(whole, i), path.toString());
        }
        assertRefused(Arrays.copyOf(whole, whole.length + 1), "it has 89 bytes, but 2 x 3 cells take 88");
        assertRefused(fields(whole.clone()).putInt(16, 2).array(), "version 2");
        assertRefused(fields(whole.clone()).putInt(16, 1 << 24).array(), "byte order");
        assertRefused(fields(whole.clone()).putInt(20, 3).putInt(24, 2).array(), "checksum");
    }

    @Test
    void ranksCheckTheFileForThemselves() throws IOException {
        run(1, PLATE, 3, new Checkpoints(null, checkpoint, 3));
        var restart = new Checkpoints(checkpoint, null, 1);
        assertThatThrownBy(() -> run(2, new Plate(34, 21), 9, restart)).hasStackTraceContaining("it holds");
        Files.write(path, fields(Files.readAllBytes(path)).putDouble(400, -1).array());
        assertThatThrownBy(() -> run(2, PLATE, 9, restart)).hasStackTraceContaining("checksum");
    }

    @Test
    void savingReplacesOnlyCheckpoints() throws IOException {
        run(1, PLATE, 1, new Checkpoints(null, checkpoint, 1));
        checkpoint.requireReplaceable();
        Files.writeString(path, "notes");
        assertThatIllegalArgumentException()
                .isThrownBy(checkpoint::requireReplaceable)
                .withMessageContaining("not a checkpoint");
        assertThatIllegalArgumentException()
                .isThrownBy(new Checkpoint(path.resolveSibling("missing/plate"))::requireReplaceable)
                .withMessageContaining("folder");
    }

    private void assertRefused(byte[] content, String reason) throws IOException {
        Files.write(path, content);
        assertThatIllegalArgumentException().isThrownBy(checkpoint::verify).withMessageContaining(reason);
    }

    private static ByteBuffer fields(byte[] content) {
        return ByteBuffer.wrap(content).order(ByteOrder.nativeOrder());
    }

    private static String run(int ranks, Plate plate, int steps, Checkpoints checkpoints) {
        var output = new ByteArrayOutputStream();
        InJvm job = Job.inJvm(ranks).timeout(Duration.ofSeconds(90));
        job.run(new Demo(plate, steps, checkpoints, "local", false, new PrintStream(output, true, UTF_8)));
        return output.toString(UTF_8);
    }
}
