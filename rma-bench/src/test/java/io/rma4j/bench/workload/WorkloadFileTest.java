package io.rma4j.bench.workload;

import static io.rma4j.bench.workload.Samples.json;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.rma4j.workload.Totals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class WorkloadFileTest {
    private static final String LAMMPS = "'app': 'lammps', 'cpu_freq': 4e9";
    private static final String NEKBONE = "'app': 'nekbone', 'cpu_freq': 4e9, 'Rx': 2, 'Pend': 3";
    private static final Totals TWELVE_STEPS = new Totals(444, 41151350, 444, 71, 0, 1506604141, 515, 41153794);

    @TempDir
    Path folder;

    static List<byte[]> spellings() {
        String plain = json(2, LAMMPS + ",\n'num_time_steps': 12");
        return List.of(
                plain.getBytes(UTF_8),
                ("\uFEFF" + plain.replace("\n", "\r\n") + "\r\n").getBytes(UTF_8),
                ("\uFEFF" + plain).getBytes(UTF_16LE),
                ("\uFEFF" + plain).getBytes(UTF_16BE),
                ("// two ranks\n" + plain.replace("12", "12, /* short */")).getBytes(UTF_8),
                json("'2'", "'app': 'LAMMPS', 'cpu_freq': ' 4E+9', 'num_time_steps': '12'")
                        .getBytes(UTF_8),
                json("2.0", "'app': 'lammps', 'cpu_freq': 4000000000, 'num_time_steps': 1.2e1")
                        .getBytes(UTF_8),
                json(2, LAMMPS + ", 'num_time_steps': 12, 'req_vc': [{'a': 0}], 'Rx': null, 'x': {'size': 9}")
                        .getBytes(UTF_8));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("spellings")
    void spellingChangesNothing(byte[] content) throws IOException {
        Path file = Files.write(folder.resolve("job.json"), content);
        assertThat(WorkloadFile.load(file).totals(0)).isEqualTo(TWELVE_STEPS);
    }

    @Test
    void absentKeysTakeTheirDefaults() throws IOException {
        assertThat(Samples.load(folder, json(2, LAMMPS)).totals())
                .isEqualTo(Samples.load(folder, json(2, LAMMPS + ", 'num_time_steps': 100"))
                        .totals());
        // Orders 1 and 2 give faces of 4 and 9 bytes, and each has four exchanges and eight all-reduces.
        assertThat(Samples.load(folder, json(2, NEKBONE)).totals(0)).isEqualTo(new Totals(8, 52, 8, 16, 2, 0, 26, 180));
    }

    static List<Arguments> faults() {
        return List.of(
                arguments("", "expected a JSON object"),
                arguments("[]", "expected a JSON object"),
                arguments("{\"jobs\":\n{", "invalid JSON at line 2"),
                arguments("{}", "jobs is missing"),
                arguments("{\"jobs\": []}", "jobs is an array, but must be an object"),
                arguments("{\"jobs\": {}}", "jobs.size is missing"),
                arguments("{\"a\":".repeat(100), "nesting depth"),
                arguments(" ".repeat(2 << 20), "larger than 1 MiB"),
                arguments(json(2, LAMMPS) + json(4, LAMMPS), "a file holds one job"),
                arguments(json(2, LAMMPS + ", 'cpu_freq': 1e9"), "cpu_freq"),
                arguments(json(0, LAMMPS), "jobs.size is 0, but must be a whole number from 1 to 1048576"),
                arguments(json(2.5, LAMMPS), "jobs.size is 2.5"),
                arguments(json("1e999999999", LAMMPS), "jobs.size is 1e999999999"),
                arguments(json("'2,048'", LAMMPS), "jobs.size is \"2,048\""),
                arguments(json(2, "'cpu_freq': 4e9"), "jobs.cfg.app is missing"),
                arguments(json(2, "'app': 'milc'"), "jobs.cfg.app is \"milc\", but must be \"lammps\" or \"nekbone\""),
                arguments(json(2, "'app': 'lammps'"), "jobs.cfg.cpu_freq is missing"),
                arguments(json(2, "'app': 'nekbone', 'Rx': 2, 'Pend': 3"), "jobs.cfg.cpu_freq is missing"),
                arguments(json(2, "'app': 'lammps', 'cpu_freq': 0"), "jobs.cfg.cpu_freq is 0"),
                arguments(json(2, "'app': 'lammps', 'cpu_freq': 'NaN'"), "jobs.cfg.cpu_freq is \"NaN\""),
                arguments(json(2, "'app': 'lammps', 'cpu_freq': Infinity"), "jobs.cfg.cpu_freq is Infinity"),
                arguments(json(2, "'app': 'lammps', 'cpu_freq': 1e400"), "jobs.cfg.cpu_freq is 1e400"),
                arguments(json(2, LAMMPS + ", 'cpu_sim_speedup': 1e-30"), "too long to count"),
                arguments(json(2, LAMMPS + ", 'num_time_steps': null"), "jobs.cfg.num_time_steps is null"),
                arguments(json(2, LAMMPS + ", 'num_time_steps': 1e-999999999"), "jobs.cfg.num_time_steps is 1e-9"),
                arguments(json(2, LAMMPS + ", 'num_y_replicas': -1"), "jobs.cfg.num_y_replicas is -1"),
                arguments(json(2, LAMMPS + ", 'numTimeSteps': 5"), "spell it \"num_time_steps\""),
                arguments(json(3, NEKBONE), "jobs.size is 3, but must equal Rx * Ry * Rz in jobs.cfg: 2 * 1 * 1 = 2"),
                arguments(json(1, "'app': 'nekbone', 'cpu_freq': 1, 'Pend': 3"), "at least 2 ranks"),
                arguments(json(2, NEKBONE + ", 'Pbegin': 3"), "jobs.cfg.Pbegin (3) must be below jobs.cfg.Pend (3)"),
                arguments(json(2, NEKBONE + ", 'Pstep': 0"), "jobs.cfg.Pstep is 0"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("faults")
    void aFaultIsNamedWithItsFile(String content, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Samples.load(folder, content))
                .withMessageStartingWith(folder.resolve("job.json") + ": ")
                .withMessageContaining(message)
                .withMessageNotContaining("Source:");
    }

    @Test
    void anUnreadableFileIsNamed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> WorkloadFile.load(folder.resolve("absent.json")))
                .withMessageEndingWith("absent.json: no such file");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> WorkloadFile.load(folder))
                .withMessageStartingWith(folder + ": ");
    }

    @Test
    void aFileNameStaysOneCellOfText() throws IOException {
        assertThat(Tables.totals("=a,\"b\".json", Samples.load(folder, json(2, NEKBONE))))
                .allMatch(row -> row.startsWith("\"'=a,\"\"b\"\".json\",2,"));
    }
}
