package io.rma4j.bench.kernels;

import io.rma4j.Communicator;
import io.rma4j.job.Job;
import java.util.List;

/** A computation that verifies its result, and measures its rate. */
public interface Kernel {
    List<String> NAMES = List.of("gups", "stencil", "transpose", "histogram");

    /** Runs one rank, and throws if the result is wrong. Rank 0's return value states the rate. */
    String run(Communicator world);

    /** Returns the kernel of this name, at the size that {@code rma bench kernels} runs. */
    static Kernel named(String name) {
        return switch (name) {
            case "gups" -> new RandomAccess(22);
            case "stencil" -> new Stencil(1_024, 1_000);
            case "transpose" -> new BlockTranspose(2_048, 40);
            case "histogram" -> new Histogram(10_000_000);
            default -> throw new IllegalArgumentException("no kernel is named " + name + "; try " + NAMES);
        };
    }

    /** Runs the named kernels, as one rank of a job. */
    static void main(String[] names) {
        Job.run(world -> {
            for (String name : names) {
                String rate = named(name).run(world);
                if (world.rank() == 0) {
                    System.out.printf("%-10s verified  %s%n", name, rate);
                }
            }
        });
    }
}
