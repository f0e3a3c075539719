package io.rma4j.internal.sim;

import io.rma4j.sim.RaceException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The parts that the ranks of one run share. The thread that makes it supervises the run. */
final class Cluster {
    final Scenario scenario;
    final Scheduler scheduler = new Scheduler();
    final FailureCollector failures;
    final Jitter jitter;
    final Fabric fabric;
    final @Nullable Timeline timeline;

    /** The futures that users hold and that are not complete, and which they may therefore be blocked on. */
    final AtomicInteger openFutures = new AtomicInteger();

    private final List<SimRank> nodes = new ArrayList<>();

    // The supervisor reads these two without the turn.
    private final AtomicLong calls = new AtomicLong();
    private final AtomicLong progress = new AtomicLong();

    Cluster(Scenario scenario, @Nullable Timeline timeline) {
        this.scenario = scenario;
        this.timeline = timeline;
        SplittableRandom random = new SplittableRandom(scenario.seed());
        failures = new FailureCollector(scenario.seed(), scheduler);
        jitter = new Jitter(scenario, random.split());
        fabric = new Fabric(scenario.network(), scenario.ranks(), jitter);
        for (int rank = 0; rank < scenario.ranks(); rank++) {
            nodes.add(new SimRank(this, rank));
        }
        for (Injection fault : scenario.faults()) {
            int rank = fault.rank() == Injection.ANY_RANK ? random.nextInt(scenario.ranks()) : fault.rank();
            nodes.get(rank).faults.arm(fault, random);
        }
    }

    SimRank node(int rank) {
        return nodes.get(rank);
    }

    List<SimRank> nodes() {
        return nodes;
    }

    RaceException race(String description, boolean decisive) {
        return failures.race(description, decisive);
    }

    void enteredCall() {
        calls.incrementAndGet();
    }

    long calls() {
        return calls.get();
    }

    /** Notes that a rank has done something other than poll. */
    void madeProgress() {
        progress.incrementAndGet();
    }

    long progress() {
        return progress.get();
    }
}
