package io.rma4j.behaviour;

import static io.rma4j.behaviour.Need.OWN_JOB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.job.Job;
import io.rma4j.job.Launcher;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The suite across real processes, which start with no JVM flag and must print no warning. */
@Timeout(300)
class ProcessesTest {
    private static final int RANKS = 3;

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void theCasesHoldBetweenProcesses(String transport) throws Exception {
        String output = outputOf(Launcher.of(RANKS, Rank.class).set("rma.transport", transport));
        assertThat(output.lines())
                .hasSizeGreaterThan(50)
                .containsExactlyElementsOf(cases().map(Cases.Entry::name).toList());
    }

    /** Runs a job that must end well and print nothing on standard error, and returns its standard output. */
    static String outputOf(Launcher launcher) throws IOException, InterruptedException {
        var output = new ByteArrayOutputStream();
        var errors = new ByteArrayOutputStream();
        int status = launcher.output(new PrintStream(output, true, UTF_8))
                .errors(new PrintStream(errors, true, UTF_8))
                .run();
        assertThat(errors.toString(UTF_8))
                .as("errors after %s", output.toString(UTF_8))
                .isEmpty();
        assertThat(status).isZero();
        return output.toString(UTF_8);
    }

    private static Stream<Cases.Entry> cases() {
        return Cases.all().stream().filter(entry -> !entry.needs(OWN_JOB));
    }

    /** Runs every case in one job, each on a group of the first ranks. */
    record Rank(Communicator world) implements Runner {
        public static void main(String[] arguments) {
            Job.run(world -> {
                for (Cases.Entry entry : cases().toList()) {
                    if (world.rank() == 0) {
                        System.out.println(entry.name());
                    }
                    for (Rig rig : entry.rigs(new Rank(world))) {
                        if (rig.ranks() > 1 && rig.ranks() <= RANKS) {
                            entry.run(rig);
                        }
                    }
                }
            });
        }

        @Override
        public void run(int ranks, Map<String, String> settings, RankBody body) {
            try (Communicator group = world.split(world.rank() < ranks ? 0 : 1, 0)) {
                if (world.rank() < ranks) {
                    body.accept(group);
                }
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }

        @Override
        public int repeats(int times) {
            return Math.min(times, 10 + times / 10);
        }
    }
}
