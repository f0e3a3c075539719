package io.rma4j.internal.launch;

import io.rma4j.internal.bootstrap.Deadline;
import io.rma4j.internal.bootstrap.PmiServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One run of a plan: it starts the ranks, waits for them, and leaves no process behind however that ends. */
public final class Launch {
    /** After one rank fails, the others have this long to notice and to print their own errors. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    /** After SIGTERM, a rank's shutdown hooks have this long. */
    private static final Duration TIME_FOR_HOOKS = Duration.ofSeconds(2);

    /** Only a process that is stuck in the kernel outlives SIGKILL for this long. */
    private static final Duration TIME_TO_DIE = Duration.ofSeconds(10);

    private static final int CANCELLED = 130;

    private final LaunchOptions plan;
    private final ExitTracker verdict;
    private final MergedOutput output;
    private final OrphanProcesses strays = OrphanProcesses.ofNewLaunch();
    private final List<Process> processes = new ArrayList<>();
    private final List<Thread> waiters = new ArrayList<>();
    private final List<LineForwarder> pumps = new ArrayList<>();
    private final CountDownLatch over = new CountDownLatch(1);
    private int stopped;

    private Launch(LaunchOptions plan) {
        this.plan = plan;
        verdict = new ExitTracker(plan.ranks());
        output = new MergedOutput(plan, verdict::cancel);
    }

    /** Returns the status of the first failure, or 0. */
    public static int run(LaunchOptions plan) throws IOException, InterruptedException {
        Launch launch = new Launch(plan);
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
        try (RankCommand command = new RankCommand(plan);
                PmiServer server = PmiServer.forLauncher(plan.ranks(), verdict)) {
            try {
                for (int rank = 0; rank < plan.ranks() && !verdict.isCancelled(); rank++) {
                    start(rank, command, server);
                }
                verdict.awaitEnd(GRACE);
            } finally {
                stopAll();
                // An abort may still be on its way from a rank that has exited.
                server.closeWhenLeft(GRACE);
            }
        } catch (SourceFile.Rejected e) {
            output.say(plan.errors(), String.valueOf(e.getMessage()));
            return 1;
        } finally {
            pumps.forEach(LineForwarder::finish);
        }
        return report();
    }

    private void start(int rank, RankCommand command, PmiServer server) throws IOException {
        Map<String, String> variables = new HashMap<>(server.environment(rank));
        variables.putAll(Map.ofEntries(strays.markFor(rank)));
        Process process = command.forRank(rank, variables).start();
        processes.add(process);
        verdict.started();
        waiters.add(Thread.ofPlatform().name("rma-launcher-wait").daemon().start(() -> {
            verdict.exited(rank, statusOf(process));
            server.exited(rank);
        }));
        pumps.add(new LineForwarder(process.getInputStream(), plan.output(), output));
        pumps.add(new LineForwarder(process.getErrorStream(), plan.errors(), output));
        process.getOutputStream().close();
    }

    private static int statusOf(Process process) {
        while (true) {
            try {
                return process.waitFor();
            } catch (InterruptedException _) {
                // The launch cannot end without the status.
            }
        }
    }

    /** Uses handles, because {@link Process#destroy} would also close the pipes, and lose a rank's last words. */
    private void stopAll() {
        stopped = verdict.beginStopping();
        List<ProcessHandle> ranks = processes.stream()
                .filter(Process::isAlive)
                .map(Process::toHandle)
                .toList();
        List<ProcessHandle> descendants =
                ranks.stream().flatMap(ProcessHandle::descendants).toList();
        ranks.forEach(ProcessHandle::destroy);
        awaitExits(TIME_FOR_HOOKS);
        ranks.stream().filter(ProcessHandle::isAlive).forEach(OrphanProcesses::killTree);
        descendants.forEach(ProcessHandle::destroyForcibly);
        awaitExits(TIME_TO_DIE);
        strays.sweep();
    }

    private void awaitExits(Duration limit) {
        long end = System.nanoTime() + limit.toNanos();
        waiters.forEach(waiter -> Deadline.join(waiter, Duration.ofNanos(end - System.nanoTime())));
    }

    private int report() throws IOException {
        output.throwIfFailed();
        if (verdict.isCancelled()) {
            return CANCELLED;
        }
        Optional<ExitTracker.Failure> failure = verdict.firstFailure();
        String others = stopped == 0 ? "" : "; stopped " + stopped + (stopped == 1 ? " rank" : " ranks");
        failure.ifPresent(first -> output.say(plan.errors(), first.description() + others));
        return failure.map(ExitTracker.Failure::status).orElse(0);
    }

    /** Runs when this JVM is told to end, as by Ctrl-C. The limit is for a stream of the user's that is blocked. */
    private void cancelAndWait() {
        verdict.cancel();
        try {
            var _ = over.await(TIME_FOR_HOOKS.plus(GRACE).toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
