package io.rma4j.behaviour;

import io.rma4j.Communicator;
import io.rma4j.RankBody;
import io.rma4j.job.Job;
import java.util.List;
import java.util.Map;

/** A program for {@link #RANKS} processes that runs every case that it can, each on a group of the first ranks. Its argument divides the lengths of long loops. */
public record CasesInOneJob(Communicator world, int divisor) implements Runner {
    public static final int RANKS = 3;

    /** Returns the lines that rank 0 prints. */
    public static List<String> names() {
        return cases().stream().map(Cases.Entry::name).toList();
    }

    public static void main(String[] arguments) {
        Job.run(world -> {
            for (Cases.Entry entry : cases()) {
                if (world.rank() == 0) {
                    System.out.println(entry.name());
                }
                for (Rig rig : entry.rigs(
                        new CasesInOneJob(world, arguments.length == 0 ? 10 : Integer.parseInt(arguments[0])))) {
                    if (rig.ranks() > 1 && rig.ranks() <= RANKS) {
                        entry.run(rig);
                    }
                }
            }
        });
    }

    private static List<Cases.Entry> cases() {
        return Cases.all().stream().filter(entry -> !entry.needs(Need.OWN_JOB)).toList();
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
        return Math.min(times, 10 + times / divisor);
    }
}
