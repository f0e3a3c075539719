package io.rma4j.transport.shm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** Reaches files that have no name, through the descriptors that Linux shows under {@code /proc}. */
final class ProcFiles {
    /** The {@link #credentials} of a process whose descriptors nobody can open. */
    static final int UNREACHABLE = 0;

    private ProcFiles() {}

    /**
     * Returns a digest of this process's user, groups, capabilities, namespaces and security label, which decide who may
     * open its descriptors. Two processes with the same digest either both can open the other's, or neither can.
     */
    static int credentials() {
        if (!link("/proc/self").equals(Long.toString(pid()))) {
            return UNREACHABLE;
        }
        String status = read("/proc/self/status");
        int digest = List.of(processSpace(), link("/proc/self/ns/user"), read("/proc/self/attr/current"))
                .hashCode();
        for (String name : List.of("Uid", "Gid", "CapPrm", "CapEff")) {
            digest = 31 * digest + field(status, name).hashCode();
        }
        return digest | 1;
    }

    /** Returns this process's id. {@link ProcessHandle} takes 10 ms to load, so it is asked only if Linux does not tell. */
    static long pid() {
        // There is an id for each nested namespace, and the last is the one that the process itself sees.
        String ids = field(read("/proc/self/status"), "NSpid");
        return ids.isEmpty() ? ProcessHandle.current().pid() : Long.parseLong(ids.substring(ids.lastIndexOf('\t') + 1));
    }

    /** Returns whether a process has this id. Like {@link #pid}, it asks {@link ProcessHandle} only if Linux does not tell. */
    static boolean exists(long pid) {
        return link("/proc/self").isEmpty() ? ProcessHandle.of(pid).isPresent() : new File("/proc/" + pid).exists();
    }

    private static String field(String status, String name) {
        int start = status.indexOf("\n" + name + ":");
        return start < 0
                ? ""
                : status.substring(start + name.length() + 2, status.indexOf('\n', start + 1))
                        .strip();
    }

    /** Returns a digest of the kernel and the process namespace. Where it is equal, a process id names the same process. */
    static int processSpace() {
        return List.of(read("/proc/sys/kernel/random/boot_id"), link("/proc/self/ns/pid"))
                .hashCode();
    }

    /**
     * Returns the descriptor by which this process holds the deleted file {@code name}, or {@link BlockName#LINKED}. The
     * kernel reuses the lowest free number, so the last answer is a good {@code guess}.
     */
    static int descriptorOf(String name, int guess) {
        if (leadsTo("/proc/self/fd/" + guess, name)) {
            return guess;
        }
        String[] descriptors = descriptors();
        for (int i = descriptors.length - 1; i >= 0; i--) {
            if (leadsTo("/proc/self/fd/" + descriptors[i], name)) {
                return Integer.parseInt(descriptors[i]);
            }
        }
        return BlockName.LINKED;
    }

    static String[] descriptors() {
        return Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0]);
    }

    static String path(long pid, int descriptor) {
        return "/proc/" + pid + "/fd/" + descriptor;
    }

    /** Returns whether {@code descriptor} is open, and on the deleted file {@code name}. */
    static boolean leadsTo(String descriptor, String name) {
        return link(descriptor).endsWith("/" + name + " (deleted)");
    }

    static String link(String path) {
        try {
            return Files.readSymbolicLink(Path.of(path)).toString();
        } catch (IOException e) {
            return "";
        }
    }

    static String read(String path) {
        try (InputStream in = new FileInputStream(path)) {
            return new String(in.readNBytes(Integer.MAX_VALUE), ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
