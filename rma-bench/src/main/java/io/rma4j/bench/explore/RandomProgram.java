package io.rma4j.bench.explore;

import io.rma4j.Communicator;
import io.rma4j.RankFailedException;
import io.rma4j.job.Job;
import io.rma4j.sim.Fault;
import io.rma4j.sim.Simulator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A program of 2 to 5 ranks that is free of races, and checks every result that it gets. A seed fixes all of it. */
public final class RandomProgram {
    private static final int NOBODY = -1;
    private static final int TAGS_PER_PHASE = 100;

    private final long seed;
    private final int ranks;
    private final String eagerLimit;
    private final boolean frees;
    private final int killed;
    private final boolean pauses;
    private final List<Phase> phases = new ArrayList<>();

    public RandomProgram(long seed) {
        this.seed = seed;
        RandomChoices choices = new RandomChoices(seed);
        ranks = choices.between(2, 5);
        eagerLimit = choices.among(List.of("64", "512", "8k"));
        frees = choices.oneIn(2);
        killed = choices.oneIn(8) ? choices.below(ranks) : NOBODY;
        pauses = choices.oneIn(8);
        List<WindowModel> windows = new ArrayList<>();
        for (int left = choices.between(2, 5); left > 0; left--) {
            int kind = choices.below(11);
            if (kind < 5 && (windows.isEmpty() || choices.oneIn(6))) {
                windows.add(new WindowModel(windows.size(), ranks, choices));
                phases.add(windows.getLast());
            }
            phases.add(
                    switch (kind) {
                        case 0, 1, 2, 3 -> new EpochPhase(choices.among(windows), choices);
                        case 4 -> new SignalPhase(choices.among(windows), choices);
                        case 5, 6 -> new MessagePhase(ranks, TAGS_PER_PHASE * left, choices);
                        case 7 -> new MailboxPhase(ranks, choices);
                        default -> new CollectivePhase(ranks, choices);
                    });
        }
    }

    /** Runs it in the simulator, under the schedule and placement of its seed. About a quarter have a kill or a pause. */
    public void simulate() {
        Simulator simulator = Simulator.of(ranks).seed(seed).set("rma.eager.limit", eagerLimit);
        if (killed != NOBODY) {
            simulator = simulator.inject(Fault.kill(killed).withinCalls(60));
        }
        if (pauses) {
            simulator =
                    simulator.inject(Fault.pauseAny(Duration.ofMillis(1_500)).withinCalls(60));
        }
        simulator.explore(1, world -> {
            try {
                run(world);
            } catch (RankFailedException e) {
                if (killed != NOBODY && e.rank() != killed) {
                    throw new AssertionError("rank " + killed + " was killed, but another is blamed", e);
                }
                throw e;
            }
        });
    }

    /** Runs it as threads on a real transport, with no fault. With a pair of transports, ranks are on two hosts. */
    public void runOn(String transport) {
        Job.inJvm(ranks)
                .transport(transport)
                .set("rma.host", transport.contains(",") || transport.equals("auto") ? "a,a,b" : "a")
                .set("rma.eager.limit", eagerLimit)
                .timeout(Duration.ofSeconds(30))
                .run(this::run);
    }

    int ranks() {
        return ranks;
    }

    void run(Communicator world) {
        RankState rank = new RankState(world);
        for (Phase phase : phases) {
            phase.run(rank);
        }
        for (RankState.OpenWindow open : rank.windows) {
            if (frees) {
                open.window().free();
            } else {
                open.window().close();
            }
        }
    }

    @Override
    public String toString() {
        return ranks + " ranks, rma.eager.limit=" + eagerLimit
                + (killed == NOBODY ? "" : ", rank " + killed + " killed")
                + (pauses ? ", a rank paused" : "")
                + phases.stream().map(phase -> "\n  " + phase).collect(Collectors.joining());
    }
}
