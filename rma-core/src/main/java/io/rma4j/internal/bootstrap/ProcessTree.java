package io.rma4j.internal.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What Linux's {@code /proc} tells about this process and its ancestors. Where it tells nothing, as on other systems or
 * for another user's process, texts are empty.
 */
public final class ProcessTree {
    /** The variables that give a process its place in a job. */
    private static final List<String> PLACEMENT = List.of(
            "PMI_FD",
            "PMI_PORT",
            "PMI_ID",
            "PMI_RANK",
            "PMIX_NAMESPACE",
            "PMIX_RANK",
            "RMA_ROOT",
            "RMA_RANK",
            "SLURM_PROCID",
            "SLURM_STEP_ID");

    private ProcessTree() {}

    /**
     * Returns whether the environment's place in a job is only inherited, from an ancestor that has taken it. Such an
     * ancestor has a thread of ours, which a mere wrapper such as a shell or Maven has not.
     *
     * @param generations how far up to look
     */
    static boolean isTakenByAncestor(Environment environment, int generations) {
        boolean placed = false;
        for (String name : PLACEMENT) {
            placed |= environment.has(name);
        }
        for (String pid : placed ? sharing(environment, PLACEMENT, generations) : List.<String>of()) {
            String[] threads = new File("/proc/" + pid + "/task").list();
            for (String thread : threads == null ? new String[0] : threads) {
                String name = read("/proc/" + pid + "/task/" + thread + "/comm");
                // The last is the thread of our launcher in each rank. The kernel keeps 15 characters of a name.
                if (name.startsWith("rma4j-") || name.startsWith("rma-") || name.startsWith("launcher-watchd")) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns the parent, its parent and so on, for as long as each started with the same values of these variables. */
    static List<String> sharing(Environment environment, List<String> names, int generations) {
        List<String> ancestors = new ArrayList<>();
        for (String pid = parent("self"); !pid.isEmpty() && ancestors.size() < generations; pid = parent(pid)) {
            String theirs = "\0" + read("/proc/" + pid + "/environ");
            for (String name : names) {
                if (!value(theirs, "\0" + name + "=", '\0').equals(environment.text(name, ""))) {
                    return ancestors;
                }
            }
            ancestors.add(pid);
        }
        return ancestors;
    }

    static String parent(String pid) {
        return status(pid, "PPid");
    }

    /** Returns a field of a process's status. */
    public static String status(String pid, String field) {
        return value(read("/proc/" + pid + "/status"), "\n" + field + ":", '\n');
    }

    private static String value(String text, String prefix, char end) {
        int start = text.indexOf(prefix);
        int stop = start < 0 ? -1 : text.indexOf(end, start + 1);
        return stop < 0 ? "" : text.substring(start + prefix.length(), stop).strip();
    }

    public static String read(String path) {
        try (InputStream in = new FileInputStream(path)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException _) {
            return "";
        }
    }

    public static String link(String path) {
        try {
            return Files.readSymbolicLink(Path.of(path)).toString();
        } catch (IOException _) {
            return "";
        }
    }
}
