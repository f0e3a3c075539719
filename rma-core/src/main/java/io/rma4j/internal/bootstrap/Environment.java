package io.rma4j.internal.bootstrap;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/** What launchers tell a process in its environment. A blank variable counts as absent. */
record Environment(Map<String, String> variables) {
    /** Slurm numbers its batch, extern and interactive steps from here up; each is one shell, not a set of tasks. */
    private static final long FIRST_SPECIAL_STEP = 0xFFFFFFF0L;

    boolean has(String name) {
        return !text(name, "").isEmpty();
    }

    String text(String name, String fallback) {
        String value = variables.getOrDefault(name, "").strip();
        return value.isEmpty() ? fallback : value;
    }

    int number(String name) throws IOException {
        long value = numberOrNegative(name);
        if (value < 0 || value > Integer.MAX_VALUE) {
            throw new IOException(
                    "the launcher should have set " + name + " to a number, but it is \"" + text(name, "") + "\"");
        }
        return (int) value;
    }

    InetSocketAddress address(String name) throws IOException {
        return PmiConnection.parseAddress(text(name, ""))
                .orElseThrow(() -> new IOException("the launcher should have set " + name
                        + " to host:port, but it is \"" + text(name, "") + "\""));
    }

    /** Refuses to let each of several tasks run as a job of its own, which would look like success. */
    void requireAlone() throws IOException {
        String tasks = has("SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS";
        if (isSlurmStep() && numberOrNegative(tasks) > 1) {
            throw offersNoPmi(tasks, "start it with srun --mpi=pmi2");
        }
        for (String size : List.of("PMI_SIZE", "OMPI_COMM_WORLD_SIZE")) {
            if (numberOrNegative(size) > 1) {
                throw offersNoPmi(size, "let the launcher's PMI_* or PMIX_* variables reach this process");
            }
        }
    }

    private boolean isSlurmStep() {
        long step = Math.max(numberOrNegative("SLURM_STEP_ID"), numberOrNegative("SLURM_STEPID"));
        return (step >= 0 && step < FIRST_SPECIAL_STEP) || numberOrNegative("SLURM_PROCID") > 0;
    }

    private IOException offersNoPmi(String name, String advice) {
        return new IOException("this process is one of " + text(name, "") + " tasks (" + name
                + "), but its launcher offers no PMI; " + advice + ", or set rma.root, rma.rank, rma.size and"
                + " rma.secret, or set rma.bootstrap=none to run each task as a job of its own");
    }

    private long numberOrNegative(String name) {
        try {
            return Long.parseLong(text(name, "-1"));
        } catch (NumberFormatException _) {
            return -1;
        }
    }

    @Override
    public String toString() {
        return "the environment"; // It holds secrets.
    }
}
