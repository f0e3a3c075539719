package io.rma4j.bench.compare;

import java.util.List;
import java.util.Locale;

/** A table of the comparison: one pair of twin programs, on one transport. */
public enum Suite {
    APPS_SHM(Twins.WHOLE, "shm"),
    APPS_TCP(Twins.WHOLE, "tcp"),
    SHM(Twins.WARM, "shm"),
    EXPOSE(Twins.WARM, "shm"),
    TCP(Twins.WARM, "tcp"),
    FILE(Twins.FILE, "shm"),
    UCX(Twins.WARM, "ucx");

    /** A Java program, and the name of the C source that does the same. */
    enum Twins {
        WHOLE(WholePrograms.class, "whole_programs.c"),
        WARM(WarmPatterns.class, "warm_patterns.c"),
        FILE(FilePatterns.class, "file_patterns.c");

        final Class<?> java;
        final String source;

        Twins(Class<?> java, String source) {
            this.java = java;
            this.source = source;
        }
    }

    final Twins twins;
    final String transport;

    Suite(Twins twins, String transport) {
        this.twins = twins;
        this.transport = transport;
    }

    /** Returns the name that the command line uses. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public List<String> cases() {
        String names = switch (twins) {
            case WHOLE -> "start stencil gups hash tasks solver buckets";
            case WARM ->
                "put_8 get_8 acc_8 fetch_add cas put_1m get_1m acc_1m put_column put_burst random_xor lock_put"
                        + " fence_put pscw_put barrier allreduce_8 allreduce_1m";
            case FILE -> "block_write block_read fine_write fine_read";
        };
        return List.of(names.split(" ", -1));
    }

    /** Returns the count of steps at which a whole program takes native MPI a second or so. */
    long steps(String program) {
        boolean shared = this == APPS_SHM;
        return switch (program) {
            case "stencil" -> shared ? 1_500_000 : 80_000;
            case "gups" -> shared ? 10_000_000 : 5_000_000;
            case "hash" -> shared ? 5_000_000 : 100_000;
            case "tasks" -> shared ? 1_500_000 : 60_000;
            case "solver" -> shared ? 1_000_000 : 60_000;
            case "buckets" -> shared ? 2_500 : 1_000;
            default -> 0;
        };
    }
}
