package io.rma4j.internal.sim.schedule;

import io.rma4j.internal.sim.race.CallSite;
import java.util.Arrays;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;

/**
 * Looks at the threads that a body has made and that have not called the library yet. The JDK tells the simulator that
 * such a thread exists, but not which object it is, so this class infers from the JVM's threads whether any can run.
 */
final class ThreadCensus {
    private static final String CARRIER = "jdk.internal.misc.CarrierThread";

    private ThreadCensus() {}

    /**
     * Returns whether the thread that is being made, on this one, is the program's. The library makes its own, and the
     * JDK makes a carrier or a timer on whichever thread happens to schedule a virtual thread.
     */
    static boolean isProgramMakingThread() {
        return StackWalker.getInstance()
                .walk(frames -> frames.dropWhile(frame -> !isConstructor(frame))
                        .filter(frame -> !CallSite.isJdks(frame.getClassName()) || isScheduling(frame))
                        .findFirst()
                        .filter(frame -> CallSite.isUsers(frame.getClassName()))
                        .isPresent());
    }

    /** Returns whether no virtual thread can run, and no platform thread whose id is above {@code firstId}. */
    static boolean isAtRest(long firstId) {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[2 * root.activeCount() + 16];
        return Arrays.stream(threads, 0, root.enumerate(threads)).noneMatch(thread -> canRun(thread, firstId));
    }

    private static boolean canRun(Thread thread, long firstId) {
        if (thread instanceof ForkJoinWorkerThread worker
                && worker.getClass().getName().equals(CARRIER)) {
            ForkJoinPool carriers = worker.getPool();
            return carriers.getActiveThreadCount() > 0 || carriers.hasQueuedSubmissions();
        }
        // The JDK's own threads, such as the one that polls sockets, look runnable while they wait in the kernel.
        return thread.threadId() > firstId
                && thread.getState() == Thread.State.RUNNABLE
                && !thread.getClass().getName().startsWith("jdk.internal.");
    }

    private static boolean isConstructor(StackWalker.StackFrame frame) {
        return frame.getClassName().equals(Thread.class.getName());
    }

    private static boolean isScheduling(StackWalker.StackFrame frame) {
        return frame.getClassName().equals("java.lang.VirtualThread")
                && !frame.getMethodName().equals("<init>");
    }
}
