import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.util.stream.IntStream;

/**
 * What the cluster scripts run, and a first check for a new cluster. In each epoch every rank adds 1 at every rank.
 *
 * <p>With no argument it runs 100 epochs. With {@code endless} it runs until a rank fails. With {@code abort} or
 * {@code crash} the last rank ends in that way, with status 7, in the middle of an epoch.
 */
public class ClusterCheck {
    public static void main(String[] args) {
        String mode = args.length == 0 ? "" : args[0];
        Job.run(world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                epochs(world, window, mode);
            } catch (RankFailedException e) {
                IO.println("rank " + world.rank() + " lost rank " + e.rank() + ": " + e.getMessage());
                throw e;
            }
        });
    }

    static void epochs(Communicator world, Window window, String mode) {
        for (long epoch = 1; epoch <= 100 || mode.equals("endless"); epoch++) {
            window.fence();
            for (int target = 0; target < world.size(); target++) {
                window.accumulateLong(target, 0, 1, Op.SUM);
            }
            if (epoch == 50 && world.rank() == world.size() - 1) {
                switch (mode) {
                    case "abort" -> world.abort(7, "as the check asked");
                    case "crash" -> Runtime.getRuntime().halt(7);
                    default -> {}
                }
            }
            window.fence();
            long sum = window.local().get(JAVA_LONG, 0);
            if (sum != epoch * world.size()) {
                throw new IllegalStateException("epoch " + epoch + " ended with the sum " + sum);
            }
            if (epoch == 100) {
                var near = IntStream.range(0, world.size()).filter(rank -> window.mapped(rank).isPresent());
                IO.println("rank " + world.rank() + " of " + world.size() + " is right, and maps " + near.boxed().toList());
            }
        }
    }
}
