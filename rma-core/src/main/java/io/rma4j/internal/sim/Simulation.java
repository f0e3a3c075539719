package io.rma4j.internal.sim;

import io.rma4j.Communicator;
import io.rma4j.RankFailedException;
import io.rma4j.RankFunction;
import io.rma4j.RmaException;
import io.rma4j.internal.runtime.RankRuntime;
import io.rma4j.internal.sim.agent.AccessHooks;
import io.rma4j.internal.sim.memory.AccessListener;
import io.rma4j.internal.sim.schedule.SimThread;
import io.rma4j.internal.sim.schedule.Supervisor;
import io.rma4j.internal.sim.schedule.Supervisor.End;
import io.rma4j.sim.DeadlockException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a body, from wiring its ranks to its outcome. The thread that makes it runs it, once.
 *
 * @param <T> the type of a rank's result
 */
public final class Simulation<T extends @Nullable Object> implements Supervisor.Run {
    /** How often waiters look at shared memory again, when nothing else can happen, before that is a deadlock. */
    private static final int LAST_LOOKS = 8;

    /** How many of the exceptions that the bodies of a stopped run throw are attached to its own. */
    private static final int MOST_ATTACHED = 8;

    private final Scenario scenario;
    private final RankFunction<T> body;
    private final Cluster cluster;
    private final List<SimThread> bodies = new ArrayList<>();
    private final List<@Nullable T> results;
    private int unfinished;
    private long callsAtLastLook;
    private int looks;
    private volatile @Nullable RmaException stopped;

    public Simulation(Scenario scenario, RankFunction<T> body) {
        this.scenario = scenario;
        this.body = body;
        cluster = new Cluster(scenario);
        results = new ArrayList<@Nullable T>(Collections.<@Nullable T>nCopies(scenario.ranks(), null));
    }

    /** Returns the simulated rank that a communicator belongs to, or null if it belongs to a real job. */
    public static @Nullable SimRank rankOf(Communicator communicator) {
        return RankRuntime.platformOf(communicator) instanceof SimRank rank ? rank : null;
    }

    /** Returns the ranks' results, or throws the run's failure. */
    @SuppressWarnings("NullAway") // Without a failure, every rank has replaced its null with a result.
    public List<T> run() {
        run(false);
        return Collections.unmodifiableList(results);
    }

    /** Throws the run's failure, unless that is only an injected kill. */
    public void runExpectingKills() {
        run(true);
    }

    public List<Usage> usages() {
        return cluster.ranks().stream().map(SimRank::usage).toList();
    }

    @Override
    public boolean isFinished() {
        return unfinished == 0;
    }

    @Override
    public void preempted(SimThread thread) {
        cluster.rank(Math.max(0, thread.rank)).endStretch();
    }

    /** A wait may store to shared memory between its steps, which wakes nobody. */
    @Override
    public boolean wakeWaiters() {
        long calls = cluster.scheduler.calls();
        looks = calls == callsAtLastLook ? looks + 1 : 0;
        callsAtLastLook = calls;
        return looks < LAST_LOOKS && cluster.wakeAll();
    }

    private void run(boolean killsPass) {
        Supervisor supervisor = new Supervisor(cluster.scheduler, this);
        AccessListener listener = cluster.hasAgent ? new AgentListener(cluster) : null;
        if (listener != null) {
            AccessHooks.add(listener);
        }
        RuntimeException failure;
        try {
            start();
            End end = supervisor.watch(scenario.timeout());
            failure = end == End.FINISHED ? cluster.failures.failure(killsPass) : stop(supervisor, end);
        } catch (RuntimeException e) {
            failure = e;
        } finally {
            cluster.scheduler.end();
            supervisor.restoreInterrupt();
            if (listener != null) {
                AccessHooks.remove(listener);
            }
        }
        try {
            if (cluster.timeline != null) {
                cluster.timeline.close();
            }
        } catch (UncheckedIOException e) {
            if (failure == null) {
                throw e;
            }
            failure.addSuppressed(e);
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void start() {
        List<RankRuntime> runtimes = cluster.ranks().stream()
                .map(rank -> RankRuntime.attach(rank.number, cluster.hosts, scenario.config(), rank, rank.transport))
                .toList();
        unfinished = runtimes.size();
        for (SimRank rank : cluster.ranks()) {
            bodies.add(cluster.scheduler.spawn(
                    "rma4j-sim-rank-" + rank.number, rank.number, () -> live(rank, runtimes.get(rank.number))));
        }
    }

    private void live(SimRank rank, RankRuntime runtime) {
        try {
            results.set(rank.number, runtime.run(world -> runBody(rank, world)));
        } catch (Exception | Error e) {
            if (!rank.isHalted()) {
                cluster.failures.threw(rank.number, e);
            }
        } finally {
            unfinished--;
        }
    }

    private T runBody(SimRank rank, Communicator world) throws Exception {
        T result;
        try {
            rank.enterBody();
            result = body.apply(world);
        } catch (Exception | AssertionError e) {
            if (stopped != null
                    && !(e instanceof RankFailedException)
                    && stopped.getSuppressed().length < MOST_ATTACHED) {
                // It may have been on its way out of the body since before the deadlock, and be its cause.
                stopped.addSuppressed(e);
            }
            throw e;
        } finally {
            rank.leaveBody();
        }
        rank.endBody();
        return result;
    }

    /** Ends a run that will not end by itself, and returns what it throws. */
    private RuntimeException stop(Supervisor supervisor, End end) {
        Throwable crash = cluster.scheduler.crash();
        if (!supervisor.seizeTurn()) {
            return new RmaException(
                    "the simulation " + cluster.failures.seedText()
                            + " is stuck in a call that neither waits nor returns, such as awaitLong with an endless predicate");
        }
        String seedText = cluster.failures.seedText();
        String ranks = WaitReport.describe(cluster, bodies);
        stopped = switch (end) {
            case FINISHED, DEADLOCKED -> new DeadlockException("deadlock " + seedText + ": no rank can go on" + ranks);
            case STALLED ->
                new DeadlockException("deadlock " + seedText + ": for " + Supervisor.STALL_LIMIT.toSeconds()
                        + " s the ranks have only polled, or have made no call; set a timeout to allow longer" + ranks);
            case TIMED_OUT ->
                new RmaException("the simulation " + seedText + " timed out after " + scenario.timeout() + ranks);
            case CRASHED -> new RmaException("the library failed in the simulation " + seedText + ranks, crash);
        };
        RmaException earlier = cluster.failures.failure(true);
        cluster.ranks().forEach(rank -> rank.halt("the simulation was stopped"));
        supervisor.drain();
        if (earlier == null) {
            return stopped;
        }
        earlier.addSuppressed(stopped);
        return earlier;
    }
}
