package io.rma4j.bench.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.job.Launcher;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JVMs whose heap or stack is really full give exact results, or fail with that error. */
@Timeout(120)
class ExhaustionTest {
    @ParameterizedTest
    @CsvSource({"target, tcp", "origin, shm"})
    void aHeapThatIsFullForAMomentNeverCostsAnUpdate(String program, String transport) throws Exception {
        var output = new ByteArrayOutputStream();
        int status = Launcher.of(2, Exhaustion.class)
                .jvmFlags("-Xmx16m", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1")
                .set("rma.transport", transport)
                .arguments(program, transport)
                .output(output)
                .errors(output)
                .run();
        String printed = output.toString(StandardCharsets.UTF_8);
        assertThat(printed).containsPattern("exact|OutOfMemoryError").doesNotContain("wrong", "malformed");
        assertThat(status).as(printed).isNotEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = "local")
    void aBodyThatDiesOfAHeapThatStaysFullEndsItsJob(String transport) throws Exception {
        assertThat(lastLine("-Xmx16m", "body", transport)).startsWith("failed with java.lang.OutOfMemoryError");
    }

    @ParameterizedTest
    @ValueSource(strings = "shm")
    void aCaughtStackOverflowHangsNoLaterCall(String transport) throws Exception {
        assertThat(lastLine("-Xss256k", "stack", transport)).isEqualTo("exact");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ranks", "requests"})
    void manyRanksAndTheMostRequestsFitASmallHeap(String program) throws Exception {
        assertThat(lastLine("-Xmx64m", program, "local")).isEqualTo("exact");
    }

    @Test
    @Tag("large")
    void theSameHoldsOnTheOtherTransport() throws Exception {
        aHeapThatIsFullForAMomentNeverCostsAnUpdate("target", "shm");
        aHeapThatIsFullForAMomentNeverCostsAnUpdate("origin", "tcp");
        aBodyThatDiesOfAHeapThatStaysFullEndsItsJob("tcp");
        aCaughtStackOverflowHangsNoLaterCall("tcp");
    }

    private static String lastLine(String flag, String program, String transport) throws Exception {
        try (Child child = Child.start(Child.java(List.of(flag), Exhaustion.class, program, transport), Map.of())) {
            return child.success().getLast();
        }
    }
}
