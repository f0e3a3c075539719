package io.rma4j.internal.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Ends a rank, and what it has started, when its launcher has died without the chance to do so. */
final class LauncherWatchdog {
    /** The variable in which the launcher gives the milliseconds that shutdown hooks may take. */
    static final String GRACE_VARIABLE = "RMA4J_GRACE";

    private static final Duration PERIOD = Duration.ofMillis(500);

    private static final int STATUS = 1;

    private LauncherWatchdog() {}

    /** The thread's name also tells a JVM that this rank starts that it is not a rank itself. */
    static void start(long launcher, Optional<Path> temporary) {
        Thread.ofPlatform().name("launcher-watchdog").daemon().start(() -> watch(launcher, temporary));
    }

    private static void watch(long launcher, Optional<Path> temporary) {
        Duration grace = Duration.ofMillis(Long.parseLong(System.getenv(GRACE_VARIABLE)));
        // A process that has run out of file descriptors cannot see its parent, so it takes two misses in a row.
        for (int misses = 0; misses < 2; misses = isOrphan(launcher) ? misses + 1 : 0) {
            pause(PERIOD);
        }
        try {
            if (temporary.isPresent()) {
                Files.deleteIfExists(temporary.get());
            }
            FailureReport.delete(
                    Path.of(System.getenv(FailureReport.VARIABLE)), Integer.parseInt(System.getenv("PMI_RANK")));
        } catch (IOException _) {
            // Nobody is left to tell.
        }
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        OrphanProcesses.ofThisRank().killAll();
        Thread.ofPlatform().name("launcher-lost").start(() -> System.exit(STATUS));
        pause(grace);
        Runtime.getRuntime().halt(STATUS);
    }

    /** A dead launcher's id stays in use until it is reaped, but its children get a new parent at once. */
    static boolean isOrphan(long launcher) {
        try {
            return ProcessHandle.current()
                    .parent()
                    .map(parent -> parent.pid() != launcher)
                    .orElseGet(() -> isGone(launcher));
        } catch (OutOfMemoryError _) {
            return false; // The program may recover, and must still be watched then.
        }
    }

    /** Where a process cannot even find itself, finding no launcher proves nothing. */
    private static boolean isGone(long launcher) {
        return ProcessHandle.of(launcher).isEmpty() && ProcessHandle.current().isAlive();
    }

    private static void pause(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
            var _ = Thread.interrupted();
            LockSupport.parkNanos(left);
        }
    }
}
