package io.rma4j.bench.demo;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.job.Job;
import java.io.PrintStream;
import java.util.Locale;

/**
 * What each rank of {@code rma demo} runs. Rank 0 also shows the progress, and checks the result.
 *
 * @param transport the transport that was asked for; with {@code auto}, the demo finds out which it got
 * @param terminal whether {@code out} leads to a terminal that shows colours and Unicode
 */
public record Demo(Plate plate, int steps, String transport, boolean terminal, PrintStream out) implements RankBody {
    /** Takes the rows, the columns, the steps, the transport, and whether to draw for a terminal. */
    public static void main(String[] args) {
        var plate = new Plate(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
        Job.run(new Demo(plate, Integer.parseInt(args[2]), args[3], Boolean.parseBoolean(args[4]), System.out));
    }

    @Override
    public void accept(Communicator world) throws InterruptedException {
        boolean shows = world.rank() == 0;
        var screen = new Screen(out, plate, terminal);
        try (var heat = new Heat(world, plate)) {
            if (shows) {
                print(
                        "Heat on a %d x %d plate, in %s tiles whose halos travel by put and fence",
                        plate.rows(), plate.columns(), heat.grid());
            }
            long nanos = 0;
            int stepsPerFrame = Math.ceilDiv(steps, screen.frames());
            while (heat.steps() < steps) {
                long start = System.nanoTime();
                for (int left = Math.min(stepsPerFrame, steps - heat.steps()); left > 0; left--) {
                    heat.step();
                }
                nanos += System.nanoTime() - start;
                if (shows) {
                    screen.show(heat.steps(), steps, heat::field);
                }
                // Nobody works ahead while rank 0 draws, so its clock covers all the work.
                world.barrier();
            }
            if (shows) {
                report(world, heat, nanos / 1e9);
            }
        }
    }

    private void report(Communicator world, Heat heat, double seconds) {
        print("ranks      %d", world.size());
        print("transport  %s", transport.equals("auto") ? heat.transport() : transport);
        print(
                "rate       %,.0f steps/s, %,.1f million cell updates/s",
                steps / seconds, steps / seconds * plate.cells() / 1e6);
        heat.check();
        print("check      OK: the result matches a serial run bit for bit, in all %,d cells", plate.cells());
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
    private void print(String format, Object... values) {
        out.println(String.format(Locale.ROOT, format, values));
    }
}
