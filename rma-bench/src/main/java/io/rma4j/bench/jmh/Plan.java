package io.rma4j.bench.jmh;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;

/** The points of one family of benchmarks, and how its times are stated. */
public enum Plan {
    SCALAR(Scalar.class, "put", "8", "8"),
    LATENCY(Latency.class, "put", "8", "8 64 512 4096 32768 262144 1048576"),
    BANDWIDTH(Bandwidth.class, "put", "4096 1048576", "8 64 512 4096 32768 262144 1048576"),
    RATE(Rate.class, "put", "8", "8"),
    EPOCH(Epoch.class, "fence", "8", "8 32768");

    private final Class<?> benchmarks;
    private final String quickOperations;
    private final String quickSizes;
    private final String sizes;

    Plan(Class<?> benchmarks, String quickOperations, String quickSizes, String sizes) {
        this.benchmarks = benchmarks;
        this.quickOperations = quickOperations;
        this.quickSizes = quickSizes;
        this.sizes = sizes;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    String benchmark(String operation) {
        return benchmarks.getName() + "." + operation;
    }

    /** Returns the operations that are {@code named}, or if none is, those that the mode runs. */
    public List<String> operations(boolean quick, List<String> named) {
        return Stream.of(benchmarks.getDeclaredMethods())
                .filter(method -> method.isAnnotationPresent(Benchmark.class))
                .map(method -> method.getName())
                .filter(name -> named.isEmpty() ? (!quick || name.matches(quickOperations)) : named.contains(name))
                .sorted()
                .toList();
    }

    List<Integer> sizes(boolean quick) {
        return Stream.of((quick ? quickSizes : sizes).split(" "))
                .map(Integer::valueOf)
                .toList();
    }

    String unit() {
        return switch (this) {
            case BANDWIDTH -> "MB/s";
            case RATE -> "Mop/s";
            default -> "us";
        };
    }

    /** Converts the time of one operation to {@link #unit}. */
    double value(double micros, int bytes) {
        return switch (this) {
            case BANDWIDTH -> bytes / micros;
            case RATE -> 1 / micros;
            default -> micros;
        };
    }
}
