package io.rma4j.internal.deadlock;

import java.util.Map;

/**
 * Judges whether a rank's program has threads that could yet make a call. No thread says whose it is, so in doubt the
 * answer is yes. These count:
 *
 * <ul>
 *   <li>the thread that joined the job;
 *   <li>any virtual thread that descends from it, for good, since nothing shows when one has ended;
 *   <li>any platform thread that began after the rank joined, except an idle worker of a fork-join pool;
 *   <li>any older one that waits to run a scheduled task;
 *   <li>any older one that is in the middle of a pool's task, or is no daemon and runs code from outside the JDK. The main
 *       thread is left out, since a test framework waits there.
 * </ul>
 *
 * <p>It is a thread-local variable only in order to hear of virtual threads, which no list of threads includes.
 */
final class ProgramThreads extends InheritableThreadLocal<Boolean> {
    private final Thread joiner = Thread.currentThread();

    /** Threads are numbered in the order of their making. */
    private final long joinedAt = new Thread(null, null, "rma4j-never-started", 0, false).threadId();

    private volatile boolean hasVirtualThreads;

    ProgramThreads() {
        set(true);
    }

    @Override
    protected Boolean childValue(Boolean inherited) {
        if (!hasVirtualThreads && hasFrame(new Throwable().getStackTrace(), "java.lang.VirtualThread", "<init>")) {
            hasVirtualThreads = true;
        }
        return inherited;
    }

    boolean hasOtherThan(Thread blocked) {
        if (hasVirtualThreads || (!joiner.equals(blocked) && joiner.isAlive())) {
            return true;
        }
        for (Map.Entry<Thread, StackTraceElement[]> thread :
                Thread.getAllStackTraces().entrySet()) {
            if (!thread.getKey().equals(blocked) && couldCall(thread.getKey(), thread.getValue())) {
                return true;
            }
        }
        return false;
    }

    private boolean couldCall(Thread thread, StackTraceElement[] stack) {
        ThreadGroup group = thread.getThreadGroup();
        boolean isJvms =
                group == null || group.getParent() == null || group.getName().equals("InnocuousThreadGroup");
        // A thread within these two classes starts or plays ranks of its own.
        if (isJvms
                || thread.getName().startsWith("rma4j-")
                || hasFrame(stack, "io.rma4j.job.InJvm", "")
                || hasFrame(stack, "io.rma4j.job.Job", "")) {
            return false;
        }
        if (thread.threadId() > joinedAt) {
            return !hasFrame(stack, "java.util.concurrent.ForkJoinPool", "awaitWork");
        }
        if (thread.getState() == Thread.State.TIMED_WAITING && isTimer(stack)) {
            // These two frameworks keep timers of their own throughout a test.
            return !thread.getName().startsWith("junit-") && !thread.getName().startsWith("surefire-");
        }
        boolean isWorker = hasFrame(stack, "java.util.concurrent.ForkJoinPool", "runWorker")
                || hasFrame(stack, "java.util.concurrent.ThreadPoolExecutor", "runWorker");
        return (isWorker || !thread.isDaemon()) && !thread.getName().equals("main") && leavesJdk(stack);
    }

    private static boolean isTimer(StackTraceElement[] stack) {
        return hasFrame(stack, "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue", "take")
                || hasFrame(stack, "java.util.concurrent.DelayScheduler", "")
                || hasFrame(stack, "java.util.TimerThread", "");
    }

    private static boolean hasFrame(StackTraceElement[] stack, String type, String methodPrefix) {
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().equals(type) && frame.getMethodName().startsWith(methodPrefix)) {
                return true;
            }
        }
        return false;
    }

    private static boolean leavesJdk(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            String module = frame.getModuleName();
            if (module == null || !(module.startsWith("java.") || module.startsWith("jdk."))) {
                return true;
            }
        }
        return false;
    }
}
