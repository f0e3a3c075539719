package io.rma4j.bench.workload;

import io.rma4j.workload.Skeleton;
import io.rma4j.workload.Workload;
import java.nio.file.Path;
import java.util.Locale;

/** Loads a workload from one of CODES's JSON files. */
public final class WorkloadFile {
    private WorkloadFile() {}

    /**
     * Reads and checks a file.
     *
     * @throws IllegalArgumentException naming the file and the cause, if it is unreadable or describes no workload
     */
    public static Workload load(Path file) {
        try {
            return workload(Section.read(file).section("jobs"));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
        }
    }

    private static Workload workload(Section jobs) {
        int size = jobs.integer("size", 1, Workload.MAX_SIZE);
        Section cfg = jobs.section("cfg");
        String app = cfg.text("app").strip().toLowerCase(Locale.ROOT);
        Skeleton skeleton = switch (app) {
            case "lammps" -> Lammps.of(size, cfg);
            case "nekbone" -> Nekbone.of(size, cfg);
            default -> throw cfg.wrong("app", "\"lammps\" or \"nekbone\"");
        };
        return Workload.of(app, size, skeleton);
    }
}
