package io.rma4j.bench.kernels;

import io.rma4j.Communicator;
import io.rma4j.bench.demo.Heat;
import io.rma4j.bench.demo.Plate;
import java.util.Locale;

/** The demo's five-point stencil on a square plate, without the picture. */
public record Stencil(int order, int steps) implements Kernel {
    private static final int FLOPS_PER_CELL = 7;

    @Override
    public String run(Communicator world) {
        var plate = new Plate(order, order);
        try (var heat = new Heat(world, plate)) {
            advance(heat, steps / 4);
            long start = System.nanoTime();
            advance(heat, steps);
            double cellsPerMicro = 1e3 * steps * plate.cells() / (System.nanoTime() - start);
            if (world.rank() == 0) {
                heat.check();
            }
            world.barrier();
            return String.format(
                    Locale.ROOT,
                    "%,.0f MFLOP/s, %,.0f million cell updates/s (%,d steps of order %,d)",
                    FLOPS_PER_CELL * cellsPerMicro,
                    cellsPerMicro,
                    steps,
                    order);
        }
    }

    private static void advance(Heat heat, int steps) {
        for (int step = 0; step < steps; step++) {
            heat.step();
        }
    }
}
