package io.rma4j.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

class ReportTest {
    private static final List<Row> ROWS = List.of(
            new Row("latency", "shm", "put", 8, 0.01, 0.009, 0.02, "us", 0),
            new Row("latency", "shm", "put", 2_048, 1, 0.9, 2, "us", 0),
            new Row("latency", "tcp", "put", 128, 100, 90, 200, "us", 0.25));
    private static final String CSV =
            ROWS.stream().map(Row::toCsv).collect(Collectors.joining("\n", Row.CSV_HEADER + "\n", "\n"));

    @TempDir
    Path folder;

    @Test
    void rowsComeBackAsTheyWereWritten() throws IOException {
        assertThat(read(CSV)).isEqualTo(ROWS);
    }

    @Test
    void whatASpreadsheetAddsChangesNothing() throws IOException {
        String saved = "\uFEFF" + CSV.replace("put", "\"put\"").replace("\n", "\r\n") + ",,,\r\n";
        assertThat(read(saved)).isEqualTo(ROWS);
    }

    @ParameterizedTest
    @ValueSource(strings = {";", "\t"})
    void anotherSeparatorAndDecimalCommasChangeNothing(String separator) throws IOException {
        String saved = CSV.replace(",", separator).replace('.', ',').replace("2048", "2.048");
        assertThat(read("sep=" + separator + "\nResults of Monday\n\n" + saved)).isEqualTo(ROWS);
    }

    @Test
    void columnsAreFoundByName() throws IOException {
        assertThat(read("""
                Note,Unit,Median,least,most,allocated bytes per op,bytes,operation,transport,Benchmark,format
                "slow, but ""fine""\",us,1,0.9,2,0,"2,048",put,shm,Latency,1
                """)).containsExactly(ROWS.get(1));
    }

    @Test
    void filesMayBeJoinedAndSavedAsUtf16() throws IOException {
        Path file = Files.writeString(folder.resolve("rows.csv"), CSV + CSV, StandardCharsets.UTF_16);
        assertThat(Row.read(file)).hasSize(6).hasSameElementsAs(ROWS);
    }

    @Test
    void whatCannotBeReadIsNamed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(CSV.replace("median", "mean")))
                .withMessageContaining("no column named median");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(CSV.replace("_op", "_op,unit")))
                .withMessageContaining("2 columns named unit");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(Row.CSV_HEADER.replace(',', ';') + "\n1;latency;shm;put;8;1,234;1;2;us;0"))
                .withMessageContaining("line 2: median is 1,234, which may have decimals or thousands");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Plot.of(read(CSV.replaceFirst(",us,", ",ns,"))))
                .withMessageContaining("mix the units ns and us");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1,latency,shm,put,8,1,5,1,1,us,0",
                "1,latency,shm,put,1.05E+06,1,1,1,us,0",
                "1,latency,shm,put,8,\"0,5\",1,1,us,0",
                "2,latency,shm,put,8,1,1,1,us,0",
                "1,latency,shm,put,8,1,1,1,us",
                "1,latency,<b>,put,8,1,1,1,us,0",
                "1,latency,shm,put,8,0,1,1,us,0",
                "1,latency,shm,put,eight,1,1,1,us,0"
            })
    void aBadRowIsNamedByItsLine(String row) {
        assertThatIllegalArgumentException().isThrownBy(() -> read(CSV + row)).withMessageContaining("line 5");
    }

    @Test
    void aPlotPutsEachRowOnLogarithmicAxes() throws Exception {
        NodeList lines = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(Plot.of(ROWS))))
                .getElementsByTagName("polyline");
        assertThat(lines.getLength()).isEqualTo(2);
        // The axes run from (80, 400) to (620, 50), and 128 bytes and 1 us lie half way along them.
        assertThat(((Element) lines.item(0)).getAttribute("points")).isEqualTo("80,400 620,225");
        assertThat(((Element) lines.item(1)).getAttribute("points")).isEqualTo("350,50");
    }

    private List<Row> read(String text) throws IOException {
        return Row.read(Files.writeString(folder.resolve("rows.csv"), text));
    }
}
