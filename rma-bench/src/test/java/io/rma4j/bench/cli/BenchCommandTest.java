package io.rma4j.bench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.bench.report.Row;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BenchCommandTest {
    @Test
    @Timeout(300)
    void measuredRowsGoToAFileAndFromThereToAPlot(@TempDir Path folder) throws Exception {
        Path csv = folder.resolve("rows.csv");

        assertThat(outputOf("bench", "--quick", "--only=bandwidth", "--transport=shm", "--csv=" + csv))
                .contains("MB/s")
                .doesNotContain("WARNING");
        assertThat(outputOf("bench", "plot", csv.toString(), "-o" + folder)).contains("bandwidth.svg");

        assertThat(Row.read(csv)).extracting(Row::bytes).containsExactly(4_096L, 1_048_576L);
        assertThat(Files.readString(folder.resolve("bandwidth.svg"))).contains("shm put");
    }

    @Test
    void rowsThatAreNotPlottedAreNamed(@TempDir Path folder) throws IOException {
        Path csv = Files.write(
                folder.resolve("rows.csv"),
                List.of(Row.CSV_HEADER, "1,latency,shm,put,8,1,1,1,us,0", "1,latncy,shm,put,16,1,1,1,us,0"));
        var errors = new StringWriter();
        assertThat(Main.commandLine()
                        .setErr(new PrintWriter(errors))
                        .execute("bench", "plot", csv.toString(), "-o" + folder))
                .isZero();
        assertThat(errors.toString()).contains("left out 1 row of latncy");
        assertThat(folder.resolve("latency.svg")).exists();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--only pigeon",
                "--transport pigeon",
                "--operation pigeon",
                "kernels pigeon",
                "growth pigeon",
                "compare pigeon",
                "compare --case pigeon"
            })
    void anUnknownNameIsRefusedWithTheKnownOnes(String arguments) {
        var errors = new StringWriter();
        int status = Main.commandLine().setErr(new PrintWriter(errors)).execute(("bench " + arguments).split(" "));
        assertThat(status).isEqualTo(2);
        assertThat(errors.toString()).contains("is named pigeon; try ");
    }

    private static String outputOf(String... arguments) throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var builder = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), Main.class.getName());
        builder.command().addAll(List.of(arguments));
        Process process = builder.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
