package io.rma4j.internal.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Finds the processes that a rank started and then orphaned. They are no longer among its descendants, but on Linux
 * a variable that they inherited in their environment, the <em>mark</em>, identifies them.
 */
final class OrphanProcesses {
    private static final String VARIABLE = "RMA4J_RANK_MARK";

    /** A process may fork while it is being ended. */
    private static final int MAX_SCANS = 10;

    private final String mark;
    private final Instant since;

    private OrphanProcesses(String mark, Instant since) {
        this.mark = mark;
        this.since = since;
    }

    /** Makes a new mark, for a launch that is about to begin. */
    static OrphanProcesses ofNewLaunch() {
        return new OrphanProcesses(UUID.randomUUID() + "/", startOf(ProcessHandle.current()));
    }

    static OrphanProcesses ofThisRank() {
        return new OrphanProcesses(
                System.getenv().getOrDefault(VARIABLE, UUID.randomUUID().toString()), startOf(ProcessHandle.current()));
    }

    /** A rank's mark starts with its launch's. */
    Map.Entry<String, String> markFor(int rank) {
        return Map.entry(VARIABLE, mark + rank + "/");
    }

    /** Kills every orphan that bears the mark, with its descendants. */
    void killAll() {
        Set<ProcessHandle> killed = new HashSet<>(Set.of(ProcessHandle.current()));
        Set<Long> adopters = adopters();
        for (int scan = 0; scan < MAX_SCANS; scan++) {
            List<ProcessHandle> orphans = ProcessHandle.allProcesses()
                    .filter(process ->
                            !killed.contains(process) && !startOf(process).isBefore(since))
                    .filter(process -> process.parent()
                            .map(parent -> adopters.contains(parent.pid()))
                            .orElse(true))
                    .filter(this::bearsMark)
                    .toList();
            if (orphans.isEmpty()) {
                return;
            }
            orphans.forEach(OrphanProcesses::killTree);
            killed.addAll(orphans);
        }
    }

    static void killTree(ProcessHandle top) {
        List<ProcessHandle> below = top.descendants().toList();
        top.destroyForcibly();
        below.forEach(ProcessHandle::destroyForcibly);
    }

    /** The kernel gives an orphan to process 1, or to an ancestor that has made itself a subreaper. */
    private static Set<Long> adopters() {
        Set<Long> pids = new HashSet<>(Set.of(1L));
        Optional<ProcessHandle> process = Optional.of(ProcessHandle.current());
        for (; process.isPresent(); process = process.get().parent()) {
            pids.add(process.get().pid());
        }
        return pids;
    }

    private boolean bearsMark(ProcessHandle process) {
        try {
            String variables = Files.readString(Path.of("/proc/" + process.pid() + "/environ"), ISO_8859_1);
            return ("\0" + variables).contains("\0" + VARIABLE + "=" + mark);
        } catch (IOException _) {
            return false; // It has ended, or is another user's, or this is not Linux.
        }
    }

    private static Instant startOf(ProcessHandle process) {
        return process.info().startInstant().orElse(Instant.EPOCH);
    }
}
