package io.rma4j.internal.platform;

/** Blocks as all our waits do: an interrupt is ignored, and its flag is kept. */
public final class Threads {
    /** A wait of the JDK's, which is called again after each interrupt with the time that is left. */
    public interface Blocking<T> {
        T await(long nanos) throws InterruptedException;
    }

    private Threads() {}

    /** Returns the name of a thread of ours, such as {@code rma4j-JOB-progress-3}. The job's name may be empty. */
    public static String name(String job, String role, int rank) {
        return "rma4j-" + (job.isEmpty() ? "" : job + "-") + role + "-" + rank;
    }

    public static void join(Thread thread) {
        var _ = join(thread, Long.MAX_VALUE);
    }

    /** Returns whether the thread ended within the limit. */
    public static boolean join(Thread thread, long limitNanos) {
        boolean interrupted = false;
        long start = System.nanoTime();
        // It allocates nothing, as a job that has filled the heap must still end.
        for (long left = limitNanos; left > 0 && thread.isAlive(); left = limitNanos - (System.nanoTime() - start)) {
            try {
                thread.join(left / 1_000_000 + 1);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }

    public static <T> T uninterrupted(long limitNanos, Blocking<T> wait) {
        boolean interrupted = false;
        long start = System.nanoTime();
        try {
            while (true) {
                try {
                    return wait.await(limitNanos - (System.nanoTime() - start));
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
