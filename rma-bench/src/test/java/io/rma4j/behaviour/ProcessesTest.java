package io.rma4j.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.job.Launcher;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The suite across real processes, which start with no JVM flag and must print no warning. */
@Timeout(300)
class ProcessesTest {
    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void theCasesHoldBetweenProcesses(String transport) throws Exception {
        String output = outputOf(Launcher.of(CasesInOneJob.RANKS, CasesInOneJob.class)
                .set("rma.transport", transport)
                .arguments(Boolean.getBoolean("full") ? "10" : "40"));
        assertThat(output.lines()).hasSizeGreaterThan(50).containsExactlyElementsOf(CasesInOneJob.names());
    }

    /** Runs a job that must end well and print nothing on standard error, and returns its standard output. */
    static String outputOf(Launcher launcher) throws IOException, InterruptedException {
        var output = new ByteArrayOutputStream();
        var errors = new ByteArrayOutputStream();
        int status = launcher.output(new PrintStream(output, true, UTF_8))
                .errors(new PrintStream(errors, true, UTF_8))
                .run();
        // One case sums longs that lie in a double[] on purpose, which earns a warning.
        assertThat(errors.toString(UTF_8).lines().filter(line -> !line.endsWith("whose bits it reads unconverted")))
                .as("errors after %s", output.toString(UTF_8))
                .isEmpty();
        assertThat(status).isZero();
        return output.toString(UTF_8);
    }
}
