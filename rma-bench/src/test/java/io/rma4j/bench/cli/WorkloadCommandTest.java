package io.rma4j.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.bench.workload.Samples;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

@Timeout(180)
class WorkloadCommandTest {
    private static final Path LAMMPS = Samples.file("ref-lammps-2.json");
    private static final Path NEKBONE = Samples.file("ref-nekbone-2.json");

    /** Each rank of {@link #LAMMPS} computes for 1,506,604,141 cycles at 4 GHz. */
    private static final double LAMMPS_COMPUTES = 0.37665;

    @TempDir
    Path folder;

    private final StringWriter errors = new StringWriter();

    @Test
    void totalsPrintsTheHeaderAndTheTwoReferenceRows() throws IOException {
        assertThat(rma(0, "totals", LAMMPS))
                .isEqualTo(Files.readAllLines(Samples.file("reference.csv")).subList(0, 3));
    }

    @Test
    void opsPrintsOneRanksStreamToItsEnd() {
        assertThat(rma(0, "ops", "--rank", 1, NEKBONE))
                .startsWith(
                        "operation,source,target,tag,bytes,requests,seconds",
                        "ireceive,0,1,1,0,0,",
                        "isend,1,0,1,2312,1,",
                        "wait-all,,,,,0,")
                .endsWith("end,,,,,,")
                .hasSize(1 + 2 * 90 + 24 + 1);
    }

    @Test
    void runReplaysAcrossProcessesAndWaitsOutTheDelays() {
        List<String> lines = rma(0, "run", "--transport", "tcp", LAMMPS);
        assertThat(lines.getFirst()).isEqualTo("lammps on 2 ranks: 1030 sends, 82307588 bytes");
        assertThat(time(lines)).isGreaterThan(LAMMPS_COMPUTES);
    }

    @Test
    void runReplaysOnThreads() {
        List<String> lines = rma(0, "run", "--threads", "--runs", 3, Samples.file("ref-nekbone-6.json"));
        assertThat(lines.getFirst()).isEqualTo("nekbone on 6 ranks: 1302 sends, 1221888 bytes");
        assertThat(lines.getLast()).startsWith("measured time ").contains("median of 3 runs");
    }

    @Test
    void simulateFollowsTheNetworkAndTheDelays() {
        // Nekbone's 90 exchanges follow one another, and each is one small message each way.
        double near = time(rma(0, "simulate", "--latency", 100, NEKBONE));
        double far = time(rma(0, "simulate", "--latency", 1100, NEKBONE));
        assertThat(far - near).isBetween(0.0895, 0.0905);
        assertThat(time(rma(0, "simulate", "--latency", 1100, "--ranks-per-host", 2, NEKBONE)))
                .isLessThan(0.001);
        // They carry 79,040 bytes each way.
        assertThat(time(rma(0, "simulate", "--bandwidth", 0.001, NEKBONE))).isBetween(0.079, 0.09);

        assertThat(time(rma(0, "simulate", LAMMPS))).isBetween(LAMMPS_COMPUTES, LAMMPS_COMPUTES + 0.02);
        assertThat(time(rma(0, "simulate", "--no-compute", LAMMPS))).isBetween(0.001, 0.02);
    }

    @Test
    void theTimelineIsTraceEventJsonWithASliceForEachSend() {
        Path timeline = folder.resolve("timeline.json");
        rma(0, "simulate", "--timeline", timeline, NEKBONE);
        assertThat(traceEvents(timeline))
                .allSatisfy(event -> assertThat(event).containsKeys("ph", "name", "pid", "tid"))
                .filteredOn(event -> event.get("name").equals("sendAsync"))
                .hasSize(180)
                .allSatisfy(event -> assertThat(event).containsEntry("ph", "X").containsKeys("ts", "dur"));
    }

    @Test
    void fitPrintsOptionsThatMakeSimulateRepeatItsPrediction() {
        List<String> lines = rma(0, "fit", "--rounds", 1, NEKBONE);
        String[] row = lines.getLast().split(" *\\| *", -1);
        assertThat(row[1]).isEqualTo("ref-nekbone-2.json");
        List<Object> arguments = new ArrayList<>(List.of("simulate", NEKBONE));
        arguments.addAll(List.of(lines.getFirst().split(" ", -1)));
        double predicted = Double.parseDouble(row[2]);
        assertThat(time(rma(0, arguments.toArray())) * 1e3).isBetween(predicted * 0.99 - 0.06, predicted * 1.01 + 0.06);
    }

    @Test
    void mistakesGetOneLineAndStartNothing() throws IOException {
        Path huge = Files.writeString(
                folder.resolve("huge.json"), Files.readString(LAMMPS).replace("\"size\": 2", "\"size\": 20480"));
        assertRefused("absent.json: no such file", "totals", LAMMPS, folder.resolve("absent.json"));
        assertRefused("there is no rank 2 in lammps on 2 ranks", "ops", "-r", 2, LAMMPS);
        assertRefused("jobs.size is 20480, but at most", "run", huge);
        assertRefused("--transport is udp", "run", "--transport", "udp", LAMMPS);
        assertRefused("runs must be from 1", "run", "--runs", 0, LAMMPS);
        assertRefused("--latency must be 0 or more", "simulate", "--latency", "NaN", LAMMPS);
        assertRefused("bandwidth", "simulate", "--bandwidth", 0, LAMMPS);
        assertRefused("would overwrite the workload", "simulate", "--timeline", huge, huge);
        assertRefused("a fit is checked on 2 ranks", "fit", huge);
        assertRefused("rounds must be from 1", "fit", "--rounds", 0);
    }

    private void assertRefused(String message, Object... arguments) {
        errors.getBuffer().setLength(0);
        assertThat(rma(2, arguments)).isEmpty();
        assertThat(errors.toString()).startsWith("rma: ").contains(message).hasLineCount(1);
    }

    private List<String> rma(int expectedStatus, Object... arguments) {
        StringWriter output = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(output))
                .setErr(new PrintWriter(errors, true))
                .execute(Stream.concat(Stream.of("workload"), Stream.of(arguments))
                        .map(String::valueOf)
                        .toArray(String[]::new));
        assertThat(status).as(errors::toString).isEqualTo(expectedStatus);
        return output.toString().lines().toList();
    }

    /** Reads the seconds from "measured time 0.4 s" or "predicted time 0.4 s". */
    private static double time(List<String> lines) {
        return Double.parseDouble(lines.get(1).split(" ", -1)[2]);
    }

    private static List<Map<String, String>> traceEvents(Path file) {
        List<Map<String, String>> events = new ArrayList<>();
        try (JsonParser parser = new JsonFactory().createParser(ObjectReadContext.empty(), file)) {
            while (parser.nextToken() != null) {
                if (parser.hasToken(JsonToken.START_ARRAY)
                        && parser.currentName().equals("traceEvents")) {
                    while (parser.nextToken() == JsonToken.START_OBJECT) {
                        events.add(fields(parser));
                    }
                }
            }
        }
        return events;
    }

    private static Map<String, String> fields(JsonParser parser) {
        Map<String, String> fields = new HashMap<>();
        for (String key = parser.nextName(); key != null; key = parser.nextName()) {
            parser.nextToken();
            fields.put(key, parser.getString());
            parser.skipChildren();
        }
        return fields;
    }
}
