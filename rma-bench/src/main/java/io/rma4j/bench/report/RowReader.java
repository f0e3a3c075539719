package io.rma4j.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvReadFeature;
import tools.jackson.dataformat.csv.CsvSchema;

/**
 * Reads the CSV of {@link Row}s by column name, also once a spreadsheet has saved it: with another separator, decimal
 * commas, columns moved or added, or titles above the header.
 */
final class RowReader {
    private static final long MAX_FILE_BYTES = 16 << 20;
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
    private static final List<String> COLUMNS = List.of(Row.CSV_HEADER.split(",", -1));
    private static final List<String> NUMBERS = List.of("bytes", "median", "least", "most", "allocated_bytes_per_op");

    /** A way to write numbers. Thousands may also be set apart by spaces or apostrophes. */
    private enum Notation {
        DECIMAL_POINT(".", ","),
        DECIMAL_COMMA(",", ".");

        private final String decimal;
        private final String grouping;
        private final Pattern form;

        Notation(String decimal, String grouping) {
            this.decimal = decimal;
            this.grouping = "[" + grouping + "\\p{Zs}'’]";
            form = Pattern.compile(
                    "-?(\\d+|[1-9]\\d{0,2}(" + this.grouping + "\\d{3}){1,6})([" + decimal + "]\\d+)?([eE][-+]?\\d+)?");
        }

        boolean fits(String text) {
            return form.matcher(text).matches();
        }

        double parse(String text) {
            return Double.parseDouble(text.replaceAll(grouping, "").replace(decimal, "."));
        }
    }

    private record Line(int number, List<String> cells) {
        List<String> asNames() {
            return cells.stream()
                    .map(cell -> cell.toLowerCase(Locale.ROOT).replace(' ', '_'))
                    .toList();
        }

        long knownColumns() {
            return COLUMNS.stream().filter(asNames()::contains).count();
        }
    }

    private final Path file;
    private char separator = ',';
    private List<String> header = List.of();
    private List<Line> lines = List.of();

    RowReader(Path file) {
        this.file = file;
    }

    List<Row> read() throws IOException {
        if (Files.size(file) > MAX_FILE_BYTES) {
            throw new IllegalArgumentException(file + " is over " + (MAX_FILE_BYTES >> 20) + " MiB");
        }
        findTable(Files.readAllBytes(file));
        for (Line line : lines) {
            int size = line.cells().size();
            if (line.cells().subList(Math.min(size, header.size()), size).stream()
                    .anyMatch(cell -> !cell.isEmpty())) {
                throw refusal(line, "it has " + size + " cells, but the header has " + header.size());
            }
        }
        Notation notation = notation();
        return lines.stream().map(line -> row(line, notation)).toList();
    }

    /** The header is the line, under whichever separator, that names the most columns. */
    private void findTable(byte[] content) {
        long most = 0;
        JacksonException unreadable = null;
        for (char candidate : SEPARATORS) {
            try {
                List<Line> all = split(content, candidate);
                for (int i = 0; i < all.size() && most < COLUMNS.size(); i++) {
                    if (all.get(i).knownColumns() > most) {
                        most = all.get(i).knownColumns();
                        separator = candidate;
                        header = all.get(i).asNames();
                        lines = all.subList(i + 1, all.size());
                    }
                }
            } catch (JacksonException e) {
                unreadable = unreadable == null ? e : unreadable;
            }
        }
        if (header.isEmpty() && unreadable != null) {
            String place = unreadable.getLocation() == null
                    ? ""
                    : ", line " + unreadable.getLocation().getLineNr();
            throw new IllegalArgumentException(
                    file + place + ": not CSV in UTF-8 or UTF-16: " + unreadable.getOriginalMessage(), unreadable);
        }
        for (String column : COLUMNS) {
            int count = Collections.frequency(header, column);
            if (count != 1) {
                throw new IllegalArgumentException(file + " has " + (count == 0 ? "no column" : count + " columns")
                        + " named " + column + "; its header must name each of " + Row.CSV_HEADER + " once");
            }
        }
        // Files that were joined repeat the header.
        lines = lines.stream().filter(line -> !line.asNames().equals(header)).toList();
    }

    /** Returns the lines that are not blank. */
    private static List<Line> split(byte[] content, char separator) {
        List<Line> lines = new ArrayList<>();
        try (JsonParser parser = CsvMapper.shared()
                .reader(CsvSchema.emptySchema().withColumnSeparator(separator))
                .with(CsvReadFeature.TRIM_SPACES)
                .createParser(content)) {
            while (parser.nextToken() == JsonToken.START_ARRAY) {
                int number = parser.currentLocation().getLineNr();
                List<String> cells = new ArrayList<>();
                while (parser.nextToken() == JsonToken.VALUE_STRING) {
                    cells.add(parser.getString().replaceAll("^[\\s\\p{Zs}]++|[\\s\\p{Zs}]++$", ""));
                }
                if (!cells.stream().allMatch(String::isEmpty)) {
                    lines.add(new Line(number, cells));
                }
            }
        }
        return lines;
    }

    /** One notation holds for the whole file, so a number such as 0,25 settles what 1.024 means. */
    private Notation notation() {
        IllegalArgumentException doubt = null;
        for (Line line : lines) {
            for (String column : NUMBERS) {
                String text = cell(line, column);
                boolean point = Notation.DECIMAL_POINT.fits(text);
                if (point != Notation.DECIMAL_COMMA.fits(text)) {
                    return point ? Notation.DECIMAL_POINT : Notation.DECIMAL_COMMA;
                }
                // A point in a file with commas between its cells is as we wrote it.
                if (doubt == null && point && (text.contains(",") || (text.contains(".") && separator != ','))) {
                    doubt = refusal(
                            line,
                            column + " is " + text + ", which may have decimals or thousands;"
                                    + " save numbers without a thousands separator, and one with two decimals");
                }
            }
        }
        if (doubt != null) {
            throw doubt;
        }
        return Notation.DECIMAL_POINT;
    }

    private Row row(Line line, Notation notation) {
        if (number(line, "format", notation) != Row.FORMAT) {
            throw refusal(line, "format is " + cell(line, "format") + ", but this program reads format " + Row.FORMAT);
        }
        double bytes = number(line, "bytes", notation);
        // A spreadsheet that writes an exponent has rounded the size.
        if (bytes != Math.rint(bytes) || cell(line, "bytes").matches(".*[eE].*")) {
            throw refusal(line, "bytes is " + cell(line, "bytes") + ", but must be a whole number, written in full");
        }
        double median = number(line, "median", notation);
        double least = number(line, "least", notation);
        double most = number(line, "most", notation);
        double allocated = number(line, "allocated_bytes_per_op", notation);
        try {
            return new Row(
                    cell(line, "benchmark").toLowerCase(Locale.ROOT),
                    cell(line, "transport"),
                    cell(line, "operation"),
                    (long) bytes,
                    median,
                    least,
                    most,
                    cell(line, "unit"),
                    allocated);
        } catch (IllegalArgumentException e) {
            throw refusal(line, String.valueOf(e.getMessage()));
        }
    }

    private double number(Line line, String column, Notation notation) {
        String text = cell(line, column);
        if (!notation.fits(text)) {
            throw refusal(
                    line, column + " is '" + text + "', but must be a number such as 12" + notation.decimal + "5");
        }
        return notation.parse(text);
    }

    private String cell(Line line, String column) {
        int index = header.indexOf(column);
        return index < line.cells().size() ? line.cells().get(index) : "";
    }

    private IllegalArgumentException refusal(Line line, String reason) {
        return new IllegalArgumentException(
                file + ", line " + line.number() + ": " + reason.replaceAll("\\p{Cc}", "?"));
    }
}
