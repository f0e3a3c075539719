package io.rma4j.internal.launch;

import io.rma4j.internal.bootstrap.PmiServer;
import io.rma4j.internal.bootstrap.TimedCall;
import io.rma4j.internal.platform.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One run of a program: it starts the ranks, waits for them, and leaves no process behind however that ends. */
public final class Launch {
    /** After one rank fails, the others have this long to notice and to print their own errors. */
    private static final Duration TIME_TO_NOTICE = Duration.ofSeconds(2);

    /** Only a process that is stuck in the kernel outlives SIGKILL for this long. */
    private static final Duration TIME_TO_DIE = Duration.ofSeconds(10);

    private static final int CANCELLED = 130;

    private final LaunchOptions options;
    private final ExitTracker exits;
    private final MergedOutput output;
    private final OrphanProcesses orphans = OrphanProcesses.ofNewLaunch();
    private final List<Process> processes = new ArrayList<>();
    private final List<Thread> waiters = new ArrayList<>();
    private final List<LineForwarder> forwarders = new ArrayList<>();
    private final CountDownLatch over = new CountDownLatch(1);
    private final Path reportFolder = FailureReport.newFolderName();
    private Map<Integer, FailureReport> reports = Map.of();
    private int stopped;

    private Launch(LaunchOptions options) {
        this.options = options;
        exits = new ExitTracker(options.ranks());
        output = new MergedOutput(options, exits::cancel);
    }

    /** Returns the status of the first failure, or 0. */
    public static int run(LaunchOptions options) throws IOException, InterruptedException {
        Launch launch = new Launch(options);
        Thread hook = Thread.ofPlatform().name("rma-launcher-shutdown").unstarted(launch::cancelAndWait);
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            return launch.run();
        } finally {
            launch.over.countDown();
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException _) {
                // The JVM is shutting down, and the hook has run.
            }
        }
    }

    private int run() throws IOException, InterruptedException {
        try (RankCommand command = new RankCommand(options);
                PmiServer server = PmiServer.forLauncher(options.ranks(), exits)) {
            try {
                for (int rank = 0; rank < options.ranks() && !exits.isCancelled(); rank++) {
                    start(rank, command, server);
                }
                exits.awaitEnd(TIME_TO_NOTICE);
            } finally {
                stopAll();
                // An abort may still be on its way from a rank that has exited.
                server.closeWhenLeft(TIME_TO_NOTICE);
            }
        } catch (SourceFile.Rejected e) {
            output.report(options.errors(), String.valueOf(e.getMessage()));
            return 1;
        } finally {
            forwarders.forEach(LineForwarder::finish);
            reports = FailureReport.collect(reportFolder, options.ranks());
        }
        return report();
    }

    private void start(int rank, RankCommand command, PmiServer server) throws IOException {
        Map<String, String> variables = new HashMap<>(server.environment(rank));
        variables.putAll(Map.ofEntries(orphans.markFor(rank)));
        variables.put(FailureReport.VARIABLE, reportFolder.toString());
        variables.put(
                LauncherWatchdog.GRACE_VARIABLE, Long.toString(options.grace().toMillis()));
        Process process = command.forRank(rank, variables).start();
        processes.add(process);
        exits.started();
        waiters.add(Thread.ofPlatform().name("rma-launcher-wait").daemon().start(() -> {
            exits.exited(rank, Threads.uninterrupted(Long.MAX_VALUE, _ -> process.waitFor()));
            server.exited(rank);
        }));
        forwarders.add(new LineForwarder(process.getInputStream(), options.output(), output));
        forwarders.add(new LineForwarder(process.getErrorStream(), options.errors(), output));
        process.getOutputStream().close();
    }

    /** Uses handles, because {@link Process#destroy} would also close the pipes, and lose the end of a rank's output. */
    private void stopAll() {
        stopped = exits.beginStopping();
        List<ProcessHandle> ranks = processes.stream()
                .filter(Process::isAlive)
                .map(Process::toHandle)
                .toList();
        List<ProcessHandle> descendants =
                ranks.stream().flatMap(ProcessHandle::descendants).toList();
        ranks.forEach(ProcessHandle::destroy);
        awaitExits(options.grace());
        ranks.stream().filter(ProcessHandle::isAlive).forEach(OrphanProcesses::killTree);
        descendants.forEach(ProcessHandle::destroyForcibly);
        awaitExits(TIME_TO_DIE);
        orphans.killAll();
    }

    private void awaitExits(Duration limit) {
        long end = System.nanoTime() + limit.toNanos();
        waiters.forEach(waiter -> TimedCall.join(waiter, Duration.ofNanos(end - System.nanoTime())));
    }

    /**
     * Prints a line for each rank that failed because another did, and then the first cause. Ranks that had a cause of
     * their own have printed their traces already.
     */
    private int report() throws IOException {
        output.throwIfFailed();
        reports.forEach((rank, report) -> exits.threw(rank, report.secondary()));
        ExitTracker.Failure first =
                exits.isCancelled() ? null : exits.firstFailure().orElse(null);
        reports.forEach((rank, report) -> {
            if (report.secondary() && (first == null || rank != first.rank())) {
                output.report(options.errors(), "rank " + rank + " failed in consequence: " + report.summary());
            }
        });
        if (first == null) {
            return exits.isCancelled() ? CANCELLED : 0;
        }
        String line = first.description()
                + (stopped == 0 ? "" : "; stopped " + stopped + (stopped == 1 ? " rank" : " ranks"));
        FailureReport cause = reports.get(first.rank());
        if (cause != null && cause.secondary()) {
            output.report(
                    options.errors(),
                    "rank " + first.rank() + " threw " + cause.trace().strip());
        }
        if (cause != null) {
            line += "; first cause: " + cause.summary();
        } else if (!reports.isEmpty()) {
            line += "; this was the first cause";
        }
        output.report(options.errors(), line);
        return first.status();
    }

    /** Runs when this JVM is told to end, as by Ctrl-C. The wait has a limit, since the user's stream may block. */
    private void cancelAndWait() {
        exits.cancel();
        try {
            var _ = over.await(options.grace().plus(TIME_TO_NOTICE).toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
