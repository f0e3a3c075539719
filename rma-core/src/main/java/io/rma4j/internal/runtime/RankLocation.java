package io.rma4j.internal.runtime;

import io.rma4j.Settings;
import io.rma4j.internal.bootstrap.ProcessTree;
import io.rma4j.internal.config.Setting;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;

/**
 * Where a rank runs.
 *
 * @param host equal for ranks that can map one another's memory
 * @param kernel equal for ranks that compete for the same cores
 * @param network equal for ranks that see the same loopback interface
 * @param affinity the cores that the rank may run on, as Linux writes them: {@code 0-3,8}; empty if unknown
 */
record RankLocation(String host, String kernel, String network, String affinity) {
    static RankLocation of(int rank, Settings settings) {
        String boot = ProcessTree.read("/proc/sys/kernel/random/boot_id").strip();
        String name = hostName();
        String kernel = boot.isEmpty() ? name : boot;
        String host = settings.text(Setting.HOST.key()).orElse(null);
        if (host == null) {
            // Containers on one machine may share a name, but not a store.
            host = name + " " + boot + " "
                    + device(settings.text(Setting.SHM_DIR.key()).orElse("/dev/shm"));
        } else {
            String[] names = host.split(",", -1);
            host = names[rank % names.length].strip();
        }
        String network = kernel + " " + ProcessTree.link("/proc/self/ns/net");
        return new RankLocation(host, kernel, network, ProcessTree.status("self", "Cpus_allowed_list"));
    }

    private static String hostName() {
        String name = ProcessTree.read("/proc/sys/kernel/hostname").strip();
        try {
            return name.isEmpty() ? InetAddress.getLocalHost().getHostName() : name;
        } catch (IOException _) {
            return "";
        }
    }

    private static Object device(String folder) {
        try {
            return Files.getAttribute(Path.of(folder), "unix:dev");
        } catch (IOException | RuntimeException _) {
            return "";
        }
    }

    /**
     * Returns whether the ranks that may run on this rank's cores outnumber the cores that they have between them. So
     * ranks that a launcher has pinned to a core each are not crowded, though each JVM sees one processor.
     *
     * @param processors what this JVM may use, which a container's quota may hold below its affinity
     */
    boolean isCrowded(List<RankLocation> all, int processors) {
        BitSet mine = cores();
        BitSet union = new BitSet();
        int rivals = 0;
        for (RankLocation other : all) {
            if (other.kernel.equals(kernel)) {
                BitSet theirs = other.cores();
                if (mine.isEmpty() || theirs.isEmpty() || theirs.intersects(mine)) {
                    rivals++;
                    union.or(theirs);
                }
            }
        }
        return rivals > (processors == mine.cardinality() ? union.cardinality() : processors);
    }

    /** Returns no core for a list that cannot be read. */
    private BitSet cores() {
        BitSet cores = new BitSet();
        try {
            for (String range : affinity.isEmpty() ? new String[0] : affinity.split(",", -1)) {
                int dash = range.indexOf('-');
                // Parsing as shorts bounds the memory that a peer's text can ask for.
                int last = Short.parseShort(range.substring(dash + 1));
                cores.set(dash < 0 ? last : Short.parseShort(range.substring(0, dash)), last + 1);
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
            cores.clear();
        }
        return cores;
    }
}
