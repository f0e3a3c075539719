package io.rma4j.bench.workload;

import io.rma4j.workload.Operation;
import io.rma4j.workload.OperationStream;
import io.rma4j.workload.Workload;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The reference files, and ways to make others. */
public final class Samples {
    private Samples() {}

    public static Path file(String name) {
        try {
            return Path.of(Samples.class.getResource(name).toURI());
        } catch (URISyntaxException e) {
            throw new AssertionError(e);
        }
    }

    /** Makes a job's JSON, in which single quotes stand for double ones. */
    static String json(Object size, String cfg) {
        return ("{'jobs': {'size': " + size + ", 'cfg': {" + cfg + "}}}").replace('\'', '"');
    }

    static Workload load(Path folder, String json) throws IOException {
        return WorkloadFile.load(Files.writeString(folder.resolve("job.json"), json));
    }

    static List<Operation> operations(Workload workload, int rank) {
        List<Operation> operations = new ArrayList<>();
        try (OperationStream stream = workload.operations(rank)) {
            for (Operation next = stream.next(); !(next instanceof Operation.End); next = stream.next()) {
                operations.add(next);
            }
        }
        return operations;
    }
}
