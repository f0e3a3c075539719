package io.rma4j.bench.sim;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.sim.Simulator;
import java.util.Locale;

/** Times the exploration of a small program of four ranks, with every check on, from a cold start. */
public final class ScheduleRate {
    private static final int RANKS = 4;
    private static final int SCHEDULES = 1_000;

    private ScheduleRate() {}

    /** Takes the number of schedules, which is 1,000 unless given. */
    public static void main(String[] arguments) {
        int schedules = arguments.length == 0 ? SCHEDULES : Integer.parseInt(arguments[0]);
        long start = System.nanoTime();
        Simulator.of(RANKS).explore(schedules, ScheduleRate::program);
        System.out.printf(
                Locale.ROOT, "%d schedules of %d ranks: %.1f s%n", schedules, RANKS, (System.nanoTime() - start) / 1e9);
    }

    /** Passes a value round a ring between two fences, counts under a lock, and checks both. */
    static void program(Communicator world) {
        int size = world.size();
        try (Window window = world.allocate(JAVA_LONG, 2)) {
            window.fence();
            window.putLong((world.rank() + 1) % size, 0, world.rank());
            window.fence();
            long passed = world.allReduceLong(window.local().getAtIndex(JAVA_LONG, 0), Op.SUM);
            window.lock(0, LockMode.EXCLUSIVE);
            long ticket = window.getLong(0, 1);
            window.putLong(0, 1, ticket + 1);
            window.unlock(0);
            long tickets = world.allReduceLong(ticket, Op.SUM);
            if (passed != size * (size - 1L) / 2 || tickets != passed) {
                throw new IllegalStateException("the sums are " + passed + " and " + tickets);
            }
        }
    }
}
