package io.rma4j.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Figures that several benchmarks report. */
public final class Measures {
    private Measures() {}

    public static double median(double[] values) {
        double[] sorted = Arrays.stream(values).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** Returns the most resident memory that this process has had, or NaN on a system other than Linux. */
    public static double peakMebibytes() throws IOException {
        Path status = Path.of("/proc/self/status");
        Matcher peak =
                Pattern.compile("VmHWM:\\s*(\\d+)").matcher(Files.exists(status) ? Files.readString(status) : "");
        return peak.find() ? Long.parseLong(peak.group(1)) / 1024.0 : Double.NaN;
    }
}
