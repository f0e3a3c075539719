package io.rma4j.bench.report;

import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Draws rows against their size as SVG, on logarithmic axes: a colour for each transport, a dash for each operation. */
public final class Plot {
    private static final int WIDTH = 820;
    private static final int HEIGHT = 460;
    private static final int LEFT = 80;
    private static final int RIGHT = 620;
    private static final int TOP = 50;
    private static final int BOTTOM = 400;
    private static final List<String> COLOURS = List.of("#0072b2", "#009e73", "#d55e00", "#cc79a7");
    private static final List<String> DASHES = List.of("none", "8 4", "2 4");

    /** Maps logarithms from {@code least} to {@code most} onto pixels. */
    private record Axis(double base, int least, int most, int from, int to) {
        static Axis over(DoubleSummaryStatistics values, double base, int from, int to) {
            int least = (int) Math.floor(Math.log(values.getMin()) / Math.log(base) + 1e-9);
            int most = (int) Math.ceil(Math.log(values.getMax()) / Math.log(base) - 1e-9);
            return new Axis(base, least, Math.max(most, least + 1), from, to);
        }

        long pixel(double value) {
            return Math.round(from + (to - from) * (Math.log(value) / Math.log(base) - least) / (most - least));
        }
    }

    private final StringBuilder svg = new StringBuilder();
    private final List<Row> rows;
    private final Axis x;
    private final Axis y;

    private Plot(List<Row> rows) {
        this.rows = rows;
        this.x =
                Axis.over(rows.stream().mapToDouble(row -> (double) row.bytes()).summaryStatistics(), 2, LEFT, RIGHT);
        this.y = Axis.over(rows.stream().mapToDouble(Row::median).summaryStatistics(), 10, BOTTOM, TOP);
    }

    /** Returns the plot of one benchmark's rows, of which there must be at least one, all in one unit. */
    public static String of(List<Row> rows) {
        List<String> units = rows.stream().map(Row::unit).distinct().toList();
        if (units.size() > 1) {
            throw new IllegalArgumentException(
                    "the rows of " + rows.getFirst().benchmark() + " mix the units " + String.join(" and ", units));
        }
        return new Plot(rows).draw();
    }

    private String draw() {
        String name = rows.getFirst().benchmark();
        String unit =
                rows.getFirst().unit().equals("us") ? "µs" : rows.getFirst().unit();
        String title = name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1) + " by size (" + unit + ")";
        svg.append("<svg xmlns='http://www.w3.org/2000/svg' width='" + WIDTH + "' height='" + HEIGHT + "'")
                .append(" font-family='sans-serif' font-size='13'>\n<title>" + title + "</title>\n")
                .append("<rect width='100%' height='100%' fill='white'/>\n")
                .append("<text x='" + LEFT + "' y='30' font-size='17'>" + title + "</text>\n");
        drawAxes();
        drawSeries();
        return svg.append("</svg>\n").toString();
    }

    private void drawAxes() {
        for (int power = y.least; power <= y.most; power++) {
            long pixel = y.pixel(Math.pow(10, power));
            line(LEFT, pixel, RIGHT, pixel, "stroke='#ddd'");
            text(LEFT - 8, pixel + 4, "end", Row.digits(Math.pow(10, power)));
        }
        for (long bytes : rows.stream().mapToLong(Row::bytes).distinct().toArray()) {
            long pixel = x.pixel((double) bytes);
            line(pixel, TOP, pixel, BOTTOM, "stroke='#ddd'");
            text(pixel, BOTTOM + 20, "middle", size(bytes));
        }
        text((LEFT + RIGHT) / 2, BOTTOM + 45, "middle", "size of one operation");
    }

    private void drawSeries() {
        List<String> transports = rows.stream().map(Row::transport).distinct().toList();
        List<String> operations = rows.stream()
                .map(Row::operation)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .toList();
        int legend = TOP + 10;
        for (String transport : transports) {
            for (String operation : operations) {
                String points = rows.stream()
                        .filter(row -> row.transport().equals(transport)
                                && row.operation().equals(operation))
                        .sorted(Comparator.comparingLong(Row::bytes))
                        .map(row -> x.pixel((double) row.bytes()) + "," + y.pixel(row.median()))
                        .collect(Collectors.joining(" "));
                if (!points.isEmpty()) {
                    String stroke = "stroke='" + COLOURS.get(transports.indexOf(transport) % COLOURS.size())
                            + "' stroke-width='2' stroke-linecap='round' stroke-dasharray='"
                            + DASHES.get(operations.indexOf(operation) % DASHES.size()) + "'";
                    svg.append("<polyline fill='none' " + stroke + " points='" + points + "'/>\n");
                    line(RIGHT + 20, legend, RIGHT + 52, legend, stroke);
                    text(RIGHT + 60, legend + 4, "start", transport + " " + operation);
                    legend += 22;
                }
            }
        }
    }

    private static String size(long bytes) {
        if (bytes % (1 << 20) == 0) {
            return (bytes >> 20) + " MiB";
        }
        return bytes % (1 << 10) == 0 ? (bytes >> 10) + " KiB" : bytes + " B";
    }

    private void line(long x1, long y1, long x2, long y2, String stroke) {
        svg.append("<path d='M" + x1 + " " + y1 + "L" + x2 + " " + y2 + "' " + stroke + "/>\n");
    }

    private void text(long left, long baseline, String anchor, String text) {
        svg.append("<text x='" + left + "' y='" + baseline + "' text-anchor='" + anchor + "'>" + text + "</text>\n");
    }
}
