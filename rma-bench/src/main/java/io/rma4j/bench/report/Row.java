package io.rma4j.bench.report;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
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

    static final int FORMAT = 1;
    private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9/]{0,31}");

    public Row {
        requireName("benchmark", benchmark);
        requireName("transport", transport);
        requireName("operation", operation);
        requireName("unit", unit);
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
                Integer.toString(FORMAT),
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

    /** Names this plain need no quoting in CSV or SVG. */
    private static void requireName(String column, String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    column + " is '" + name + "', but must be a name of up to 32 ASCII letters and digits");
        }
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

    /**
     * Reads a file of rows, also after a spreadsheet has saved it.
     *
     * @throws IllegalArgumentException naming the line and the column that cannot be read
     */
    public static List<Row> read(Path file) throws IOException {
        return new RowReader(file).read();
    }
}
