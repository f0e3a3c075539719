package io.rma4j.internal.sim;

import io.rma4j.Communicator;
import io.rma4j.RankFunction;
import io.rma4j.RmaException;
import io.rma4j.internal.runtime.RankRuntime;
import io.rma4j.internal.sim.Supervisor.End;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.sim.race.RaceChecker;
import io.rma4j.internal.topology.Hosts;
import io.rma4j.sim.DeadlockException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a body, from wiring its ranks to its failures. The thread that makes it runs it, once.
 *
 * @param <T> the type of a rank's result
 */
public final class Simulation<T extends @Nullable Object> {
    private final Scenario scenario;
    private final RankFunction<T> body;
    private final Cluster cluster;
    private final GroupOrder world;
    private final List<SimThread> bodies = new ArrayList<>();
    private final List<@Nullable T> results;
    private int unfinished;

    public Simulation(Scenario scenario, RankFunction<T> body) {
        this.scenario = scenario;
        this.body = body;
        cluster =
                new Cluster(scenario, scenario.timeline() == null ? null : new Timeline(scenario.timeline(), scenario));
        world = new GroupOrder(
                new RaceChecker(scenario.ranks(), description -> cluster.race(description, true)), scenario.ranks());
        results = new ArrayList<@Nullable T>(Collections.<@Nullable T>nCopies(scenario.ranks(), null));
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
        return cluster.nodes().stream().map(SimRank::usage).toList();
    }

    private void run(boolean killsPass) {
        Supervisor supervisor = new Supervisor(cluster, () -> unfinished == 0);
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
        Hosts hosts = new Hosts(IntStream.range(0, scenario.ranks())
                .map(scenario.network()::host)
                .toArray());
        List<RankRuntime> ranks = cluster.nodes().stream()
                .map(node -> RankRuntime.attach(node.rank, hosts, scenario.config(), node, node.transport))
                .toList();
        unfinished = ranks.size();
        for (SimRank node : cluster.nodes()) {
            bodies.add(cluster.scheduler.spawn("rma4j-sim-rank-" + node.rank, () -> live(node, ranks.get(node.rank))));
        }
    }

    private void live(SimRank node, RankRuntime rank) {
        try {
            results.set(node.rank, rank.run(inner -> runBody(node, inner)));
        } catch (Exception | Error e) {
            if (!node.isHalted()) {
                cluster.failures.threw(node.rank, e);
            }
        } finally {
            unfinished--;
        }
    }

    private T runBody(SimRank node, Communicator inner) throws Exception {
        SimCommunicator simulated = new SimCommunicator(node, inner, world, true);
        T result;
        try {
            node.enterBody();
            result = body.apply(simulated);
        } finally {
            node.leaveBody();
        }
        node.endBody();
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
        RmaException stopped = switch (end) {
            case FINISHED, DEADLOCKED -> new DeadlockException("deadlock " + seedText + ": no rank can go on" + ranks);
            case STALLED ->
                new DeadlockException("deadlock " + seedText + ": for " + Supervisor.STALL_LIMIT.toSeconds()
                        + " s the ranks have only polled, or have made no call; set a timeout to allow longer" + ranks);
            case TIMED_OUT ->
                new RmaException("the simulation " + seedText + " timed out after " + scenario.timeout() + ranks);
            case CRASHED -> new RmaException("the library failed in the simulation " + seedText + ranks, crash);
        };
        RmaException earlier = cluster.failures.failure(true);
        cluster.nodes().forEach(node -> node.halt("the simulation was stopped"));
        supervisor.drain();
        if (earlier == null) {
            return stopped;
        }
        earlier.addSuppressed(stopped);
        return earlier;
    }
}
