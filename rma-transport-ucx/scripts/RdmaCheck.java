import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Checks UCX between two ranks of one host, on a device that has RDMA. Usage: RdmaCheck (windows | killed | memlock) */
public final class RdmaCheck {
    private static final int WORDS = (1 << 20) / Long.BYTES;

    public static void main(String[] arguments) {
        switch (arguments[0]) {
            case "windows" -> Job.run(RdmaCheck::windows);
            case "killed" -> killed();
            case "memlock" -> memlock();
            default -> throw new IllegalArgumentException("there is no check named " + arguments[0]);
        }
    }

    private static void windows(Communicator world) throws Exception {
        try (Arena arena = Arena.ofShared()) {
            for (String kind : new String[] {"allocate", "expose"}) {
                Window window = kind.equals("allocate")
                        ? world.allocate(JAVA_LONG, WORDS)
                        : world.expose(JAVA_LONG, arena.allocate(JAVA_LONG, WORDS));
                mixUnderFences(world, window);
                reachAStoppedTarget(world, window);
                window.free();
                if (world.rank() == 0) {
                    System.out.println(kind + ": mixed epochs are right, and 1 MiB came from and went to a stopped rank");
                }
            }
        }
    }

    /** Both ranks write at once, by handler and by RDMA in turn. */
    private static void mixUnderFences(Communicator world, Window window) {
        int other = 1 - world.rank();
        window.fence();
        for (long epoch = 1; epoch <= 2; epoch++) {
            long[] expected = pattern(epoch);
            window.putLong(other, 5, -1);
            window.put(other, 0, MemorySegment.ofArray(expected));
            window.accumulateLong(other, WORDS - 1, 7, Op.SUM);
            expected[WORDS - 1] += 7;
            require(Arrays.equals(read(window, other), expected), "a get does not see the writes before it");
            window.fence();
            require(Arrays.equals(window.local().toArray(JAVA_LONG), expected), "a fence has not completed its writes");
            window.fence();
        }
    }

    private static void reachAStoppedTarget(Communicator world, Window window) throws Exception {
        window.local().copyFrom(MemorySegment.ofArray(pattern(10)));
        long target = world.allReduceLong(world.rank() == 1 ? ProcessHandle.current().pid() : 0, Op.SUM);
        if (world.rank() == 0) {
            window.lock(1, LockMode.EXCLUSIVE);
            signal("STOP", target);
            try {
                while (!isStopped(target)) {
                    Thread.onSpinWait();
                }
                require(Arrays.equals(read(window, 1), pattern(10)), "the get from a stopped rank is wrong");
                window.put(1, 0, MemorySegment.ofArray(pattern(11)));
                window.flush(1);
                require(Arrays.equals(read(window, 1), pattern(11)), "the put to a stopped rank is wrong");
                require(isStopped(target), "the target has run meanwhile");
            } finally {
                signal("CONT", target);
            }
            window.unlock(1);
        }
        world.barrier();
        long[] expected = pattern(10 + world.rank());
        require(Arrays.equals(window.local().toArray(JAVA_LONG), expected), "the target does not see the put");
    }

    /** Rank 1 dies while rank 0 reads its window. */
    private static void killed() {
        long[] death = new long[1];
        try {
            Job.run(world -> {
                Window window = world.allocate(JAVA_LONG, WORDS);
                long victim = world.allReduceLong(world.rank() == 1 ? ProcessHandle.current().pid() : 0, Op.SUM);
                if (world.rank() == 0) {
                    window.lock(1, LockMode.SHARED);
                    read(window, 1);
                    signal("KILL", victim);
                    death[0] = System.nanoTime();
                    while (true) {
                        read(window, 1);
                    }
                }
                world.barrier();
            });
            require(false, "the job has survived a death");
        } catch (RankFailedException e) {
            require(e.rank() == 1, "the wrong rank is blamed: " + e);
            System.out.printf("closed %.1f s after the kill: %s%n", (System.nanoTime() - death[0]) / 1e9, e.getMessage());
        }
    }

    private static void memlock() {
        try {
            Job.run(Communicator::barrier);
            require(false, "the job has joined with too little lockable memory");
        } catch (RmaException e) {
            require(e.getMessage().contains("ulimit -l"), "the way out is not named: " + e);
            System.out.println(e.getMessage());
        }
    }

    private static long[] pattern(long seed) {
        return LongStream.range(0, WORDS).map(i -> seed << 32 | i).toArray();
    }

    private static long[] read(Window window, int target) {
        long[] words = new long[WORDS];
        window.get(target, 0, MemorySegment.ofArray(words));
        return words;
    }

    private static void signal(String name, long pid) throws IOException, InterruptedException {
        require(new ProcessBuilder("kill", "-" + name, Long.toString(pid)).start().waitFor() == 0, "kill has failed");
    }

    /** Returns whether every thread of a process is stopped. */
    private static boolean isStopped(long pid) throws IOException {
        try (var threads = Files.newDirectoryStream(Path.of("/proc/" + pid + "/task"))) {
            for (Path thread : threads) {
                if (!Files.readString(thread.resolve("status")).contains("State:\tT")) {
                    return false;
                }
            }
        }
        return true;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }
}
