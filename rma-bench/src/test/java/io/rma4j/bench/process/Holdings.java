package io.rma4j.bench.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a process holds, as Linux tells it. */
final class Holdings {
    private static final String LISTENING = "0A";

    private Holdings() {}

    /** Returns what each open descriptor leads to. */
    static List<String> descriptors(ProcessHandle process) throws IOException {
        List<String> targets = new ArrayList<>();
        try (Stream<Path> links = Files.list(Path.of("/proc/" + process.pid() + "/fd"))) {
            for (Path link : links.toList()) {
                try {
                    targets.add(Files.readSymbolicLink(link).toString());
                } catch (NoSuchFileException _) {
                    // Closed meanwhile.
                }
            }
        }
        return targets;
    }

    /** Returns the TCP ports at which this very process listens. */
    static List<Integer> ports(ProcessHandle process) throws IOException {
        List<String> descriptors = descriptors(process);
        List<Integer> ports = new ArrayList<>();
        for (String table : List.of("tcp", "tcp6")) {
            Path file = Path.of("/proc/" + process.pid() + "/net", table);
            for (String row : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
                String[] fields = row.strip().split(" +", -1);
                if (fields[3].equals(LISTENING) && descriptors.contains("socket:[" + fields[9] + "]")) {
                    ports.add(Integer.parseInt(fields[1].substring(fields[1].indexOf(':') + 1), 16));
                }
            }
        }
        return ports;
    }
}
