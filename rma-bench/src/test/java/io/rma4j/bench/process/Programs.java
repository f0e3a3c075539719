package io.rma4j.bench.process;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.RankFailedException;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What the ranks of several tests do. */
final class Programs {
    static final String BLAMES = "blames rank ";

    private Programs() {}

    /** Runs a job, and prints whom its failure blames. */
    static void run(RankBody body) {
        try {
            Job.run(body);
        } catch (RankFailedException e) {
            IO.println(BLAMES + e.rank());
            throw e;
        }
    }

    /** Makes a window of one {@code long}, by "allocate" or "expose". */
    static Window window(Communicator world, String kind) {
        return kind.equals("expose")
                ? world.expose(JAVA_LONG, MemorySegment.ofArray(new long[1]))
                : world.allocate(JAVA_LONG, 1);
    }

    /** Adds 1 at every other rank in one epoch, and returns this rank's total. */
    static long addEverywhere(Communicator world, Window window) {
        window.fence();
        for (int step = 1; step < world.size(); step++) {
            window.accumulateLong((world.rank() + step) % world.size(), 0, 1, Op.SUM);
        }
        window.fence();
        return window.local().get(JAVA_LONG, 0);
    }

    /** Prints this rank's place, its total after one epoch, and the ranks whose memory it maps. */
    static void report(Communicator world) {
        try (Window window = window(world, "allocate")) {
            long total = addEverywhere(world, window);
            List<Integer> mapped = IntStream.range(0, world.size())
                    .filter(rank -> window.mapped(rank).isPresent())
                    .boxed()
                    .toList();
            IO.println("rank " + world.rank() + " of " + world.size() + " reads " + total + " and maps " + mapped);
        }
    }

    static final class Report {
        void main() {
            run(Programs::report);
        }
    }

    /** Between two epochs, each rank runs {@link Report} in a child JVM, which inherits its environment through a shell. */
    static final class Parent {
        void main() {
            run(world -> {
                try (Window window = window(world, "allocate")) {
                    addEverywhere(world, window);
                    List<String> command = new ArrayList<>(List.of("sh", "-c", "\"$@\"; exit", "sh"));
                    command.addAll(Child.java(List.of(), Report.class));
                    // Rank 0 starts it without the shell.
                    try (Child child =
                            Child.start(command.subList(world.rank() == 0 ? 4 : 0, command.size()), Map.of())) {
                        IO.println(child.success() + ", and then the parent reads " + addEverywhere(world, window));
                    }
                }
            });
        }

        static void assertUnharmed(List<String> lines) {
            assertThat(lines)
                    .hasSize(2)
                    .containsOnly("[rank 0 of 1 reads 0 and maps [0]], and then the parent reads 2");
        }
    }

    /** Runs epochs without end. The argument "abort", "halt" or "throw" makes rank 1 do that after the first. */
    static final class Endless {
        void main(String[] args) {
            run(world -> {
                try (Window window = window(world, "allocate")) {
                    addEverywhere(world, window);
                    IO.println("rank " + world.rank() + " is process "
                            + ProcessHandle.current().pid());
                    world.barrier();
                    switch (world.rank() == 1 && args.length > 0 ? args[0] : "") {
                        case "abort" -> world.abort(7, "the mesh is torn");
                        case "halt" -> Runtime.getRuntime().halt(7);
                        case "throw" -> throw new ArithmeticException("the mesh is torn");
                        default -> {}
                    }
                    while (true) {
                        addEverywhere(world, window);
                    }
                }
            });
        }
    }
}
