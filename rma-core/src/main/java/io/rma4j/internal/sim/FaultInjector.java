package io.rma4j.internal.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Brings the injected faults upon one rank. */
final class FaultInjector {
    /** A fault that strikes a while after the start of a call, or if that is 0, of the run. */
    private record Plan(int id, long call, long delay, long pause) {}

    private final SimRank rank;
    private final List<Plan> plans = new ArrayList<>(0);
    private long calls;

    FaultInjector(SimRank rank) {
        this.rank = rank;
    }

    void arm(Injection fault, SplittableRandom random) {
        int id = plans.size();
        Plan plan = switch (fault.point()) {
            case AT_CALL -> new Plan(id, fault.value(), 0, fault.pause());
            case AT_TIME -> new Plan(id, 0, fault.value(), fault.pause());
            case WITHIN_CALLS -> {
                long call = (long) StrictMath.pow((double) fault.value() + 1, random.nextDouble());
                yield new Plan(id, call, rank.cluster.jitter.moment(), fault.pause());
            }
        };
        plans.add(plan);
        if (plan.call == 0) {
            start(plan);
        }
    }

    void beforeCall() {
        calls++;
        if (!plans.isEmpty()) {
            plans.stream().filter(plan -> plan.call == calls).toList().forEach(this::start);
        }
    }

    /** Strikes with the faults whose point the body did not reach. */
    void afterBody() {
        List.copyOf(plans).forEach(this::inject);
    }

    private void start(Plan plan) {
        if (plan.delay == 0) {
            inject(plan);
        } else {
            rank.cluster.scheduler.at(rank.nanoTime() + plan.delay, () -> inject(plan));
        }
    }

    private void inject(Plan plan) {
        if (!plans.remove(plan) || rank.isHalted()) {
            return;
        }
        Cluster cluster = rank.cluster;
        boolean kills = plan.pause == Injection.KILL;
        if (cluster.timeline != null) {
            cluster.timeline.instant(rank.number, kills ? "killed" : "paused", cluster.scheduler.now());
        }
        if (kills) {
            String reason =
                    "the simulator killed it at its call " + calls + ", after " + cluster.scheduler.now() + " ns";
            cluster.failures.killed(rank.number, reason);
            rank.halt(reason);
        } else {
            rank.freeze(plan.pause);
        }
    }
}
