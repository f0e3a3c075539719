package io.rma4j.internal.sim;

import io.rma4j.internal.sim.net.Fabric;
import io.rma4j.internal.sim.net.Jitter;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.sim.race.RaceChecker;
import io.rma4j.internal.sim.schedule.Scheduler;
import io.rma4j.internal.topology.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The parts that the ranks of one run share. The thread that makes it supervises the run. */
final class Cluster {
    final Scenario scenario;
    final Scheduler scheduler = new Scheduler();
    final FailureCollector failures;
    final Jitter jitter;
    final Fabric fabric;
    final @Nullable Timeline timeline;
    final GroupOrder world;

    private final List<SimRank> ranks = new ArrayList<>();

    Cluster(Scenario scenario, @Nullable Timeline timeline) {
        this.scenario = scenario;
        this.timeline = timeline;
        SplittableRandom random = new SplittableRandom(scenario.seed());
        failures = new FailureCollector(scenario.seed(), scheduler);
        world = new GroupOrder(
                new RaceChecker(scenario.ranks(), description -> failures.race(description, true)),
                Group.all(0, scenario.ranks()));
        jitter = new Jitter(scenario.network().between(), scenario.ranks(), scenario.varied(), random.split());
        fabric = new Fabric(scenario.network(), scenario.ranks(), jitter);
        for (int rank = 0; rank < scenario.ranks(); rank++) {
            ranks.add(new SimRank(this, rank));
        }
        for (Injection fault : scenario.faults()) {
            int rank = fault.rank() == Injection.ANY_RANK ? random.nextInt(scenario.ranks()) : fault.rank();
            ranks.get(rank).faults.arm(fault, random);
        }
    }

    SimRank rank(int rank) {
        return ranks.get(rank);
    }

    List<SimRank> ranks() {
        return ranks;
    }
}
