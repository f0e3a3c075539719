package io.rma4j.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * One benchmark's result: the median of its iterations, their range, and the bytes that both ranks allocated for each
 * operation. In CSV its first field is the format's version.
 */
public record Row(
        String benchmark,
        String transport,
        String operation,
        long bytes,
        double median,
        double least,
        double most,
        String unit,
        double allocated) {
    public static final String CSV_HEADER =
            "format,benchmark,transport,operation,bytes,median,least,most,unit,allocated_bytes_per_op";

    private static final String TABLE = "%-10s %-9s %-18s %8s %10s %-5s %21s %10s";

    public static final String TABLE_HEADER =
            TABLE.formatted("benchmark", "transport", "operation", "bytes", "median", "unit", "range", "alloc B/op");

    private static final String FORMAT = "1";
    private static final long MAX_FILE_BYTES = 16 << 20;
    private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9/]{0,31}");

    public Row {
        // Names this plain need no quoting in CSV or SVG.
        for (String name : List.of(benchmark, transport, operation, unit)) {
            if (!NAME.matcher(name).matches()) {
                throw new IllegalArgumentException("'" + name + "' is not a name");
            }
        }
        if (bytes < 1 || !(median > 0) || Double.isInfinite(median)) {
            throw new IllegalArgumentException("the size and the median must be positive and finite");
        }
    }

    public String toTable() {
        String range = digits(least) + " to " + digits(most);
        return TABLE.formatted(benchmark, transport, operation, bytes, digits(median), unit, range, allocation());
    }

    public String toCsv() {
        return String.join(
                ",",
                FORMAT,
                benchmark,
                transport,
                operation,
                Long.toString(bytes),
                digits(median),
                digits(least),
                digits(most),
                unit,
                allocation());
    }

    private String allocation() {
        return String.format(Locale.ROOT, "%.2f", allocated);
    }

    static String digits(double value) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(4))
                .stripTrailingZeros()
                .toPlainString();
    }

    /** Reads a file of rows, also after a spreadsheet has added quotes, a byte-order mark or CRLF to it. */
    public static List<Row> read(Path file) throws IOException {
        if (Files.size(file) > MAX_FILE_BYTES) {
            throw new IllegalArgumentException(file + " is over " + (MAX_FILE_BYTES >> 20) + " MiB");
        }
        List<String> lines = new String(Files.readAllBytes(file), UTF_8)
                .replaceAll("[\uFEFF\" \t]", "")
                .lines()
                .toList();
        if (lines.isEmpty() || !lines.getFirst().equals(CSV_HEADER)) {
            throw new IllegalArgumentException(file + " does not begin with the header " + CSV_HEADER);
        }
        var rows = new ArrayList<Row>();
        for (int i = 1; i < lines.size(); i++) {
            try {
                if (!lines.get(i).matches(",*")) {
                    rows.add(parse(lines.get(i).split(",", -1)));
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(file + ", line " + (i + 1) + ": " + e.getMessage(), e);
            }
        }
        return rows;
    }

    private static Row parse(String[] fields) {
        if (fields.length != 10 || !fields[0].equals(FORMAT)) {
            throw new IllegalArgumentException("expected 10 fields in format " + FORMAT);
        }
        return new Row(
                fields[1],
                fields[2],
                fields[3],
                Long.parseLong(fields[4]),
                Double.parseDouble(fields[5]),
                Double.parseDouble(fields[6]),
                Double.parseDouble(fields[7]),
                fields[8],
                Double.parseDouble(fields[9]));
    }
}
