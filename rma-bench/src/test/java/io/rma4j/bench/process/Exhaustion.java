package io.rma4j.bench.process;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Window;
import io.rma4j.job.InJvm;
import io.rma4j.job.Job;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Programs that really fill a small heap or stack. Each prints "exact", or the error that its job failed with. */
public final class Exhaustion {
    private static final MemorySegment WORD = MemorySegment.ofArray(new long[1]);

    @SuppressWarnings("UnusedVariable") // It keeps the heap full.
    private static volatile Object[] hoard;

    private Exhaustion() {}

    public static void main(String[] args) {
        try {
            run(args[0], args[1]);
            System.out.println("exact");
        } catch (RankFailedException e) {
            hoard = null;
            Throwable root = e;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            System.out.println("failed with " + root);
        } catch (VirtualMachineError e) {
            hoard = null;
            System.out.println("failed with " + e);
        }
    }

    private static void run(String program, String transport) {
        InJvm job = Job.inJvm(2).transport(transport).timeout(Duration.ofSeconds(60));
        switch (program) {
            case "target" -> Job.run(Exhaustion::fillTheTarget);
            case "origin" -> Job.run(Exhaustion::fillTheOrigin);
            case "body" ->
                job.run(world -> {
                    world.barrier();
                    if (world.rank() == 1) {
                        fill();
                        hoard = new Object[1 << 20];
                    }
                    world.barrier();
                });
            case "stack" -> overflow(job);
            case "ranks" ->
                Job.inJvm(128)
                        .run(world -> world.allToAll(
                                MemorySegment.ofArray(new long[128]), MemorySegment.ofArray(new long[128])));
            case "requests" -> job.run(Exhaustion::reachTheLimits);
            default -> throw new IllegalArgumentException(program);
        }
    }

    /** Returns with no room left for the smallest object. */
    private static void fill() {
        for (int size = 1 << 16; size > 0; ) {
            try {
                Object[] more = new Object[size];
                more[0] = hoard;
                hoard = more;
            } catch (OutOfMemoryError full) {
                size /= 16;
            }
        }
    }

    /** Rank 0 adds in every epoch, while another thread of rank 1 keeps the heap full for a while. */
    private static void fillTheTarget(Communicator world) {
        long[] counter = new long[1];
        Thread hog = new Thread(() -> {
            long start = System.nanoTime();
            while (System.nanoTime() - start < 300_000_000) {
                fill();
            }
            hoard = null;
        });
        Window window = world.expose(JAVA_LONG, MemorySegment.ofArray(counter));
        window.fence();
        long adds = 0;
        try {
            while (world.allReduceLong(adds <= 100 || hog.isAlive() ? 1 : 0, Op.MAX) == 1) {
                if (world.rank() == 0) {
                    window.accumulateLong(1, 0, 1, Op.SUM);
                }
                window.fence();
                if (++adds == 100 && world.rank() == 1) {
                    hog.start();
                }
            }
        } finally {
            if (counter[0] > adds + 1) {
                Runtime.getRuntime().halt(3);
            }
        }
        require(world.rank() == 0 || counter[0] == adds);
    }

    /** Rank 0 adds with a full heap, catches the error, frees the heap and goes on. */
    private static void fillTheOrigin(Communicator world) {
        long[] counter = new long[1];
        Window window = world.expose(JAVA_LONG, MemorySegment.ofArray(counter));
        window.fence();
        long adds = 0;
        for (int round = 0; round < 3 && world.rank() == 0; round++) {
            try {
                for (int i = 0; i < (round == 0 ? 1 : 5_000); i++, adds++) {
                    window.accumulateLong(1, 0, 1, Op.SUM);
                }
            } catch (OutOfMemoryError full) {
                // That add has happened once or not at all.
            }
            hoard = null;
            if (round == 0) {
                fill();
            }
        }
        window.fence();
        adds = world.allReduceLong(adds, Op.MAX);
        require(world.rank() == 0 || counter[0] == adds || counter[0] == adds + 1);
    }

    /** Each kind of call meets the end of the stack at many depths, and each job must end. */
    private static void overflow(InJvm job) {
        for (int round = 0; round < 24; round++) {
            int kind = round % 4;
            int offset = round / 4;
            long[] counter = new long[2];
            AtomicLong begun = new AtomicLong();
            try {
                job.run(world -> {
                    long[] memory = world.rank() == 1 ? counter : new long[2];
                    Window window = offset % 2 == 0
                            ? world.expose(JAVA_LONG, MemorySegment.ofArray(memory))
                            : world.allocate(JAVA_LONG, 2);
                    if (world.rank() == 0) {
                        window.lock(1, LockMode.EXCLUSIVE);
                        try {
                            recurse(window, kind, begun, -offset);
                        } catch (StackOverflowError full) {
                            window.flush(1);
                        }
                        long adds = window.getLong(1, 0);
                        require(adds == begun.get() || adds == begun.get() - 1);
                        window.close();
                    }
                    world.barrier();
                    if (world.rank() == 1) {
                        window.lockAll();
                    }
                });
            } catch (RankFailedException e) {
                require(e.getCause() instanceof StackOverflowError && counter[0] <= begun.get(), e);
            }
        }
    }

    @SuppressWarnings("InfiniteRecursion") // It is meant to overflow.
    private static void recurse(Window window, int kind, AtomicLong begun, int depth) {
        if (depth >= 0 && kind == 0) {
            window.get(1, 1, WORD);
        } else if (depth >= 0 && kind == 1) {
            window.put(1, 1, WORD);
        } else if (depth >= 0 && kind == 2) {
            begun.incrementAndGet();
            window.getAndAccumulateLong(1, 0, 1, Op.SUM);
        } else if (depth >= 0) {
            window.lock(0, LockMode.EXCLUSIVE);
            window.unlock(0);
        }
        recurse(window, kind, begun, depth + 1);
    }

    private static void reachTheLimits(Communicator world) {
        try {
            while (true) {
                var _ = world.rank() == 0 ? world.sendAsync(1, 0, WORD) : world.receiveAsync(0, 1, WORD);
            }
        } catch (IllegalStateException limit) {
            require(limit.getMessage().contains("which is the limit"), limit);
        }
        world.barrier();
    }

    private static void require(boolean holds) {
        require(holds, null);
    }

    private static void require(boolean holds, Throwable cause) {
        if (!holds) {
            throw new AssertionError("a wrong result", cause);
        }
    }
}
