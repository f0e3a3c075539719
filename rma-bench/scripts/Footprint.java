import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Starts, adds 1 at every rank between two fences, and leaves. It prints what the dearest rank cost, on Linux. The
 * argument is the time at which the job was started, in milliseconds since 1970.
 */
public class Footprint {
    public static void main(String[] args) {
        Job.run(world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                window.fence();
                for (int target = 0; target < world.size(); target++) {
                    window.accumulateLong(target, 0, 1, Op.SUM);
                }
                window.fence();
                if (window.local().get(JAVA_LONG, 0) != world.size()) {
                    throw new IllegalStateException("the sum is " + window.local().get(JAVA_LONG, 0));
                }
                long fenced = world.allReduceLong(System.currentTimeMillis() - Long.parseLong(args[0]), Op.MAX);
                long resident = world.allReduceLong(kibibytes("Rss:"), Op.MAX);
                long proportional = world.allReduceLong(kibibytes("Pss:"), Op.MAX);
                long descriptors = world.allReduceLong(count("fd") - 2, Op.MAX); // Listing a folder opens it twice.
                long threads = world.allReduceLong(count("task"), Op.MAX);
                if (world.rank() == 0) {
                    IO.println("%d ranks: fenced after %d ms; %d MiB resident, %d MiB proportional, %d descriptors, %d threads"
                            .formatted(world.size(), fenced, resident >> 10, proportional >> 10, descriptors, threads));
                }
            }
        });
    }

    static long kibibytes(String field) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/smaps_rollup")).stream()
                .filter(line -> line.startsWith(field))
                .mapToLong(line -> Long.parseLong(line.split("\\s+")[1]))
                .sum();
    }

    static long count(String folder) throws IOException {
        try (Stream<Path> entries = Files.list(Path.of("/proc/self", folder))) {
            return entries.count();
        }
    }
}
