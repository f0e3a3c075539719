package io.rma4j.internal.sim;

import io.rma4j.internal.sim.memory.AccessListener;
import io.rma4j.internal.sim.memory.StoreFinder;
import io.rma4j.internal.sim.net.Fabric;
import io.rma4j.internal.sim.net.Jitter;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.sim.race.RaceChecker;
import io.rma4j.internal.sim.schedule.Scheduler;
import io.rma4j.internal.topology.Group;
import io.rma4j.internal.topology.Hosts;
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
    final Hosts hosts;
    final RaceChecker checker;
    final GroupOrder world;
    final StoreFinder stores;
    final HeldWrites heldWrites = new HeldWrites(this);
    final boolean hasAgent = Boolean.getBoolean(AccessListener.AGENT_PROPERTY);

    /** The latest time until which a rank computes. */
    long computingUntil;

    private final List<SimRank> ranks = new ArrayList<>();
    private final List<SimHost> simHosts = new ArrayList<>();

    Cluster(Scenario scenario) {
        this.scenario = scenario;
        SplittableRandom random = new SplittableRandom(scenario.seed());
        failures = new FailureCollector(scenario.seed(), scheduler);
        checker = new RaceChecker(scenario.ranks(), description -> failures.race(description, true));
        world = new GroupOrder(checker, Group.all(0, scenario.ranks()));
        jitter = new Jitter(scenario.network().between(), scenario.ranks(), scenario.varied(), random.split());
        hosts = scenario.network().place(scenario.ranks(), scenario.varied() ? random.split() : null);
        fabric = new Fabric(scenario.network(), hosts, jitter);
        stores = new StoreFinder(random.split());
        timeline = scenario.timeline() == null ? null : new Timeline(scenario.timeline(), scenario.seed(), hosts);
        for (int rank = 0; rank < scenario.ranks(); rank++) {
            if (hosts.of(rank) == simHosts.size()) {
                simHosts.add(new SimHost(this));
            }
            SimHost host = simHosts.get(hosts.of(rank));
            ranks.add(new SimRank(this, rank, host));
            host.add(ranks.getLast());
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

    /** Has every rank look at shared memory again, and returns whether there is any. */
    boolean wakeAll() {
        boolean any = false;
        for (SimHost host : simHosts) {
            any |= host.wakeAll();
        }
        return any;
    }
}
