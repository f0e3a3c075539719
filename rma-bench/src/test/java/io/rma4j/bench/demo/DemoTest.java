package io.rma4j.bench.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.job.Job;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemoTest {
    @ParameterizedTest
    @CsvSource({"local, 1, 9, 14", "shm, 4, 41, 67", "tcp, 6, 23, 30", "local, 7, 40, 21", "local, 9, 2, 1"})
    void anyDivisionOfThePlateMatchesTheSerialRun(String transport, int ranks, int rows, int columns) {
        assertThat(outputOf(transport, ranks, new Plate(rows, columns), 61, false))
                .contains("transport  " + transport, "100%  step 61 of 61", "check      OK", "@")
                .doesNotContain("\033");
    }

    @Test
    void aTerminalGetsOnePictureThatIsDrawnOver() {
        String output = outputOf("local", 2, new Plate(20, 40), 3, true);
        assertThat(output.split("\033\\[19A")).hasSize(3).allMatch(frame -> frame.contains("▀"));
    }

    private static String outputOf(String transport, int ranks, Plate plate, int steps, boolean terminal) {
        var output = new ByteArrayOutputStream();
        Job.inJvm(ranks)
                .transport(transport)
                .timeout(Duration.ofSeconds(90))
                .run(new Demo(
                        plate, steps, Checkpoints.NONE, transport, terminal, new PrintStream(output, true, UTF_8)));
        return output.toString(UTF_8);
    }
}
