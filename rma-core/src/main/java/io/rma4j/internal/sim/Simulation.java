package io.rma4j.internal.sim;

import io.rma4j.Communicator;
import io.rma4j.RankFunction;
import io.rma4j.RmaException;
import io.rma4j.internal.runtime.RankRuntime;
import io.rma4j.internal.sim.Supervisor.End;
import io.rma4j.internal.sim.race.Checker;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.topology.Hosts;
import io.rma4j.sim.DeadlockException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a body, from wiring its ranks to its verdict. The thread that makes it runs it, once.
 *
 * @param <T> the type of a rank's result
 */
public final class Simulation<T extends @Nullable Object> {
    private final Scenario scenario;
    private final RankFunction<T> body;
    private final Machine machine;
    private final GroupOrder world;
    private final List<Strand> bodies = new ArrayList<>();
    private final List<@Nullable T> results;
    private int unfinished;

    public Simulation(Scenario scenario, RankFunction<T> body) {
        this.scenario = scenario;
        this.body = body;
        machine =
                new Machine(scenario, scenario.timeline() == null ? null : new Timeline(scenario.timeline(), scenario));
        world = new GroupOrder(
                new Checker(scenario.ranks(), description -> machine.race(description, true)), scenario.ranks());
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
        return machine.nodes().stream().map(Node::usage).toList();
    }

    private void run(boolean killsPass) {
        Supervisor supervisor = new Supervisor(machine, () -> unfinished == 0);
        RuntimeException failure;
        try {
            start();
            End end = supervisor.watch(scenario.timeout());
            failure = end == End.FINISHED ? machine.verdict.failure(killsPass) : stop(supervisor, end);
        } catch (RuntimeException e) {
            failure = e;
        } finally {
            machine.scheduler.end();
            supervisor.restoreInterrupt();
        }
        try {
            if (machine.timeline != null) {
                machine.timeline.close();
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
                .map(scenario.topology()::host)
                .toArray());
        List<RankRuntime> ranks = machine.nodes().stream()
                .map(node -> RankRuntime.attach(node.rank, hosts, scenario.config(), node, node.transport))
                .toList();
        unfinished = ranks.size();
        for (Node node : machine.nodes()) {
            bodies.add(machine.scheduler.spawn("rma4j-sim-rank-" + node.rank, () -> live(node, ranks.get(node.rank))));
        }
    }

    private void live(Node node, RankRuntime rank) {
        try {
            results.set(node.rank, rank.run(inner -> runBody(node, inner)));
        } catch (Exception | Error e) {
            if (!node.isHalted()) {
                machine.verdict.threw(node.rank, e);
            }
        } finally {
            unfinished--;
        }
    }

    private T runBody(Node node, Communicator inner) throws Exception {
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
        Throwable crash = machine.scheduler.crash();
        if (!supervisor.seizeTurn()) {
            return new RmaException(
                    "the simulation " + machine.verdict.recipe()
                            + " is stuck in a call that neither waits nor returns, such as awaitLong with an endless predicate");
        }
        String recipe = machine.verdict.recipe();
        String ranks = Whereabouts.describe(machine, bodies);
        RmaException stopped = switch (end) {
            case FINISHED, DEADLOCKED -> new DeadlockException("deadlock " + recipe + ": no rank can go on" + ranks);
            case STALLED ->
                new DeadlockException("deadlock " + recipe + ": for " + Supervisor.STALL_LIMIT.toSeconds()
                        + " s the ranks have only polled, or have made no call; set a timeout to allow longer" + ranks);
            case TIMED_OUT ->
                new RmaException("the simulation " + recipe + " timed out after " + scenario.timeout() + ranks);
            case CRASHED -> new RmaException("the library failed in the simulation " + recipe + ranks, crash);
        };
        RmaException earlier = machine.verdict.failure(true);
        machine.nodes().forEach(node -> node.halt("the simulation was stopped"));
        supervisor.drain();
        if (earlier == null) {
            return stopped;
        }
        earlier.addSuppressed(stopped);
        return earlier;
    }
}
