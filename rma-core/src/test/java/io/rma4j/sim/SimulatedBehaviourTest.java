package io.rma4j.sim;

import static io.rma4j.behaviour.Need.OWN_JOB;
import static io.rma4j.behaviour.Need.RACES;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.RankFailedException;
import io.rma4j.behaviour.Cases;
import io.rma4j.behaviour.Rig;
import io.rma4j.behaviour.Runner;
import java.time.Duration;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The behaviour suite under the simulator. Every job gets a seed of its own. {@code -Drma4j.rounds=N} runs each case N
 * times, with other seeds each time.
 */
class SimulatedBehaviourTest {
    private static final int ROUNDS = Integer.getInteger("rma4j.rounds", 1);

    static Stream<Cases.Entry> cases() {
        return Cases.all().stream().filter(entry -> !entry.needs(REAL_THREADS));
    }

    /** Two sorts are left out: those that look at how a real thread parks, and those that make the JVM throw errors. */
    static Stream<Cases.Entry> casesWithThreads() {
        return Cases.all().stream()
                .filter(entry -> entry.needs(REAL_THREADS))
                .filter(entry ->
                        !entry.name().matches("MessagesTest.threadsThatWaitForMessagesPark.*|WindowErrorsTest.*"));
    }

    static Stream<Cases.Entry> casesWithNoFailureOfTheirOwn() {
        return cases().filter(entry -> !entry.needs(OWN_JOB));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void caseHoldsAndRaisesNoAlarm(Cases.Entry entry) throws Exception {
        runRounds(entry, false, ROUNDS);
    }

    /** A body that blocks outside the library keeps the turn for up to two seconds of real time. */
    @Tag("large")
    @ParameterizedTest
    @MethodSource("casesWithThreads")
    void caseWithThreadsHoldsAndRaisesNoAlarm(Cases.Entry entry) throws Exception {
        runRounds(entry, false, ROUNDS);
    }

    @ParameterizedTest
    @MethodSource("casesWithNoFailureOfTheirOwn")
    void killedRankHangsNobodyAndIsBlamed(Cases.Entry entry) throws Exception {
        runRounds(entry, true, ROUNDS);
    }

    static void runRounds(Cases.Entry entry, boolean kills, int rounds) throws Exception {
        var random = new SplittableRandom(entry.name().hashCode());
        for (int round = 0; round < rounds; round++) {
            // The jobs of one round share their hosts, on which the order of a floating-point sum depends.
            Network network = Network.DEFAULT.ranksPerHost(random.nextInt(1, 4));
            for (Rig rig : entry.rigs(new Seeded(entry, kills, network, random))) {
                if (!kills || rig.ranks() > 1) {
                    entry.run(rig);
                }
            }
        }
    }

    private record Seeded(Cases.Entry entry, boolean kills, Network network, SplittableRandom random)
            implements Runner {
        @Override
        public void run(int ranks, Map<String, String> settings, RankBody body) {
            Simulator simulator = Simulator.of(ranks)
                    .seed(random.nextInt(1_000_000))
                    .network(network)
                    .checkRaces(!entry.needs(RACES));
            for (var setting : settings.entrySet()) {
                simulator = simulator.set(setting.getKey(), setting.getValue());
            }
            if (kills) {
                int victim = random.nextInt(ranks);
                simulator.inject(Fault.kill(victim)).explore(1, world -> survive(world, body, victim));
            } else {
                simulator.run(body);
            }
        }

        private static void survive(Communicator world, RankBody body, int victim) throws Exception {
            try {
                body.accept(world);
            } catch (RankFailedException e) {
                assertThat(e.rank())
                        .as("the rank blamed by \"%s\"", e.getMessage())
                        .isEqualTo(victim);
                throw e;
            } catch (AssertionError e) {
                if (!isEchoOfKill(e, world, victim)) {
                    throw e;
                }
            }
        }

        /** A case may expect another exception than the one that blames the victim, or a request not to be done yet. */
        private static boolean isEchoOfKill(AssertionError error, Communicator world, int victim) {
            String echoes = "(?s).*(rank %1$d is lost|but was: %1$d\\b|to be false but was true).*".formatted(victim);
            return String.valueOf(error.getMessage()).matches(echoes)
                    && catchThrowable(() -> world.tryProbe(victim, 0)) instanceof RankFailedException failure
                    && failure.rank() == victim;
        }

        @Override
        public void pause(Communicator world, Duration time) {
            Simulator.compute(world, time);
        }

        @Override
        public int repeats(int times) {
            return Math.min(times, 10 + times / 200);
        }
    }
}
