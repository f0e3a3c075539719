package io.rma4j.bench.errors;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.bench.errors.InjectingLoader.Point;
import io.rma4j.bench.errors.Injector.Plan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A full heap or stack costs no correctness. Each run of {@link PersistentProgram} meets errors from one point of the
 * library on, and must give exact results or fail with such an error as its cause, leaving no thread behind. The
 * properties {@code errors.seed} and {@code errors.only}, a pattern of places, choose other runs.
 */
@Isolated
class ErrorInjectionTest {
    private static final long SEED = Long.getLong("errors.seed", 1);
    private static final Pattern ONLY = Pattern.compile(System.getProperty("errors.only", ""));
    private static final int[] ERRORS_IN_A_ROW = {1, 1, 1, 2, 3, 8, 40};
    private static final int MOST_COMPLAINTS = 40;

    private static final InjectingLoader LOADER = new InjectingLoader();

    @ParameterizedTest
    @CsvSource({"local, 80", "shm, 20", "tcp, 20"})
    void anErrorAtASampleOfPointsGivesTheExactResultOrIsTheCause(String transport, int runs) throws Exception {
        explore(transport, Integer.getInteger("errors.runs", runs));
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "shm", "tcp"})
    @Tag("large")
    @Timeout(3_600)
    void anErrorAtEachPointGivesTheExactResultOrIsTheCause(String transport) throws Exception {
        explore(transport, Integer.MAX_VALUE);
    }

    private static void explore(String transport, int mostRuns) throws Exception {
        @SuppressWarnings("unchecked")
        var program = (Consumer<String>) LOADER.loadClass(PersistentProgram.class.getName())
                .getConstructor()
                .newInstance();
        List<Plan> plans = plans(program, transport);
        int runs = Math.min(mostRuns, plans.size());
        List<String> complaints = new ArrayList<>();
        int fired = 0;
        int survived = 0;
        for (int run = 0; run < runs && complaints.size() < MOST_COMPLAINTS; run++) {
            Injector.prepare(plans.get(run));
            String complaint = null;
            try {
                program.accept(transport);
                survived += Injector.hasFired() ? 1 : 0;
            } catch (RuntimeException | Error e) {
                complaint = hasInjectedCause(e) ? null : describe(e);
            }
            complaint = complaint == null && leavesThreads() ? "a thread is left" : complaint;
            fired += Injector.hasFired() ? 1 : 0;
            if (complaint != null) {
                complaints.add(
                        LOADER.points().get(plans.get(run).point()).place() + " " + plans.get(run) + ": " + complaint);
                System.out.println("run " + run + ": " + complaints.getLast());
            }
        }
        Injector.prepare(null);
        System.out.println(transport + ": " + runs + " of " + plans.size() + " points tried, " + fired + " met, "
                + survived + " survived with exact results");
        assertThat(String.join("\n", complaints)).isEmpty();
        // Timing decides whether some points are reached again.
        assertThat(fired).isGreaterThan(runs / 2);
    }

    /** Finds the points that a clean run passes, and returns a plan for each in a seeded order. */
    private static List<Plan> plans(Consumer<String> program, String transport) {
        // The first run also passes the points of what is done once in a JVM.
        for (int run = 0; run < 2; run++) {
            for (int point = 0; point < Injector.MAX_POINTS; point++) {
                Injector.HITS.set(point, 0);
            }
            Injector.prepare(null);
            program.accept(transport);
        }
        Random random = new Random(SEED);
        List<Point> points = LOADER.points();
        List<Plan> plans = new ArrayList<>();
        for (int point = 0; point < points.size(); point++) {
            int hits = Injector.HITS.get(point);
            if (hits > 0 && ONLY.matcher(points.get(point).place()).find()) {
                int errors = ERRORS_IN_A_ROW[random.nextInt(ERRORS_IN_A_ROW.length)];
                plans.add(new Plan(
                        point,
                        random.nextInt(Math.min(hits, 100)),
                        errors,
                        !points.get(point).isCall()));
            }
        }
        Collections.shuffle(plans, random);
        return plans;
    }

    private static boolean hasInjectedCause(Throwable thrown) {
        Throwable root = thrown;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        return root instanceof VirtualMachineError && Injector.MESSAGE.equals(root.getMessage());
    }

    private static String describe(Throwable thrown) {
        Throwable cause = thrown.getCause();
        return thrown + (cause == null || cause.getStackTrace().length == 0 ? "" : " at " + cause.getStackTrace()[0]);
    }

    private static boolean leavesThreads() {
        Thread[] threads = new Thread[2 * Thread.activeCount() + 8];
        int count = Thread.enumerate(threads);
        for (int i = 0; i < count; i++) {
            if (threads[i].getName().startsWith("rma4j-injected-")) {
                // Renamed, so that it counts against this run alone.
                threads[i].setName("left-behind");
                return true;
            }
        }
        return false;
    }
}
