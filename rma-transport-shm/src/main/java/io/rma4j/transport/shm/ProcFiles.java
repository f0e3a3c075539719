package io.rma4j.transport.shm;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;

/** Reaches files that have no name, through the descriptors that Linux shows under {@code /proc}. */
final class ProcFiles {
    /** The {@link #credentials} of a process whose descriptors nobody can open. */
    static final int UNREACHABLE = 0;

    private static final Path SELF = Path.of("/proc/self");
    private static final List<String> ACCESS_FIELDS = List.of("Uid:", "Gid:", "CapPrm:", "CapEff:");

    private ProcFiles() {}

    /**
     * Returns a digest of this process's user, groups, capabilities, namespaces and security label, which decide who may
     * open its descriptors. Two processes with the same digest either both can open the other's, or neither can.
     */
    static int credentials() {
        if (!link(SELF).equals(Long.toString(ProcessHandle.current().pid()))) {
            return UNREACHABLE;
        }
        List<String> access = read(SELF.resolve("status"))
                .lines()
                .filter(line -> ACCESS_FIELDS.stream().anyMatch(line::startsWith))
                .toList();
        String users = link(SELF.resolve("ns/user"));
        return List.of(processSpace(), users, access, read(SELF.resolve("attr/current")))
                        .hashCode()
                | 1;
    }

    /** Returns a digest of the kernel and the process namespace. Where it is equal, a process id names the same process. */
    static int processSpace() {
        return List.of(read(Path.of("/proc/sys/kernel/random/boot_id")), link(SELF.resolve("ns/pid")))
                .hashCode();
    }

    /** Finds the descriptor by which this process holds the deleted file {@code name}. */
    static OptionalInt descriptorOf(String name) {
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(SELF.resolve("fd"))) {
            for (Path descriptor : descriptors) {
                if (leadsTo(descriptor, name)) {
                    return OptionalInt.of(Integer.parseInt(String.valueOf(descriptor.getFileName())));
                }
            }
            return OptionalInt.empty();
        } catch (IOException | DirectoryIteratorException e) {
            return OptionalInt.empty();
        }
    }

    static Path path(long pid, int descriptor) {
        return Path.of("/proc", Long.toString(pid), "fd", Integer.toString(descriptor));
    }

    /** Returns whether {@code descriptor} is open, and on the deleted file {@code name}. */
    static boolean leadsTo(Path descriptor, String name) {
        return link(descriptor).endsWith("/" + name + " (deleted)");
    }

    private static String link(Path path) {
        try {
            return Files.readSymbolicLink(path).toString();
        } catch (IOException e) {
            return "";
        }
    }

    private static String read(Path path) {
        try {
            return Files.readString(path, StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
