package io.rma4j.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.job.Launcher;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The script goes on without a cache if the rehearsal fails, so only this would tell. */
class TrainingRunTest {
    @Test
    void itSucceedsAndLeavesNoFile(@TempDir Path folder) throws Exception {
        assertThat(Launcher.of(1, TrainingRun.class)
                        .arguments(folder.resolve("scratch").toString())
                        .run())
                .isZero();
        assertThat(folder).isEmptyDirectory();
    }
}
