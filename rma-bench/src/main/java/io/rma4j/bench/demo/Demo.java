package io.rma4j.bench.demo;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.job.Job;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;

/**
 * What each rank of {@code rma demo} runs. Rank 0 also shows the progress, and checks the result.
 *
 * @param transport the transport that was asked for; with {@code auto}, the demo finds out which it got
 * @param terminal whether {@code out} leads to a terminal that shows colours and Unicode
 */
public record Demo(Plate plate, int steps, Checkpoints checkpoints, String transport, boolean terminal, PrintStream out)
        implements RankBody {
    /** Takes the rows, the columns, the steps, the transport, whether to draw for a terminal, and the checkpoints. */
    public static void main(String[] args) {
        var plate = new Plate(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
        var checkpoints = Checkpoints.parse(List.of(args).subList(5, args.length));
        Job.run(new Demo(
                plate, Integer.parseInt(args[2]), checkpoints, args[3], Boolean.parseBoolean(args[4]), System.out));
    }

    @Override
    public void accept(Communicator world) throws IOException, InterruptedException {
        boolean shows = world.rank() == 0;
        var screen = new Screen(out, plate, terminal);
        try (var heat = new Heat(world, plate)) {
            if (shows) {
                print(
                        "Heat on a %d x %d plate, in %s tiles whose halos travel by put and fence",
                        plate.rows(), plate.columns(), heat.grid());
            }
            if (checkpoints.restart() != null) {
                checkpoints.restart().restore(world, heat);
                if (shows) {
                    print(
                            "Restarting after step %d, from %s",
                            heat.steps(), checkpoints.restart().path());
                }
            }
            int first = heat.steps();
            long nanos = 0;
            int stepsPerFrame = Math.ceilDiv(steps - first, screen.frames());
            do {
                long start = System.nanoTime();
                for (int left = Math.min(stepsPerFrame, steps - heat.steps()); left > 0; left--) {
                    heat.step();
                    if (heat.steps() % checkpoints.every() == 0 && heat.steps() < steps) {
                        save(world, heat);
                    }
                }
                nanos += System.nanoTime() - start;
                if (shows) {
                    screen.show(heat.steps(), steps, heat::field);
                }
                // Nobody works ahead while rank 0 draws, so its clock covers all the work.
                world.barrier();
            } while (heat.steps() < steps);
            save(world, heat);
            if (shows) {
                report(world, heat, (steps - first) / (Math.max(1, nanos) / 1e9));
            }
        }
    }

    private void save(Communicator world, Heat heat) throws IOException {
        if (checkpoints.save() != null) {
            checkpoints.save().save(world, heat);
        }
    }

    private void report(Communicator world, Heat heat, double stepsPerSecond) {
        print("ranks      %d", world.size());
        print("transport  %s", transport.equals("auto") ? heat.transport() : transport);
        print(
                "rate       %,.0f steps/s, %,.1f million cell updates/s",
                stepsPerSecond, stepsPerSecond * plate.cells() / 1e6);
        if (checkpoints.save() != null) {
            print("saved      step %d, in %s", heat.steps(), checkpoints.save().path());
        }
        heat.check();
        print("check      OK: the result matches a serial run bit for bit, in all %,d cells", plate.cells());
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
    private void print(String format, Object... values) {
        out.println(String.format(Locale.ROOT, format, values));
    }
}
