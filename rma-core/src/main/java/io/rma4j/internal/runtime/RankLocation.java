package io.rma4j.internal.runtime;

import io.rma4j.Settings;
import io.rma4j.internal.config.Setting;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;

/**
 * Where a rank runs.
 *
 * @param host equal for ranks that can map one another's memory
 * @param kernel equal for ranks that compete for the same cores
 * @param network equal for ranks that see the same loopback interface
 */
record RankLocation(String host, String kernel, String network) {
    static RankLocation of(int rank, Settings settings) {
        String boot = fact(() ->
                Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip());
        String name = fact(
                () -> Files.readString(Path.of("/proc/sys/kernel/hostname")).strip());
        if (name.isEmpty()) {
            name = fact(() -> InetAddress.getLocalHost().getHostName());
        }
        String kernel = boot.isEmpty() ? name : boot;
        // Containers on one machine may share a name, but not a store.
        Path store = Path.of(settings.text(Setting.SHM_DIR.key()).orElse("/dev/shm"));
        String found = name + " " + boot + " " + fact(() -> Files.getAttribute(store, "unix:dev"));
        String host = settings.text(Setting.HOST.key())
                .map(names -> names.split(",", -1))
                .map(names -> names[rank % names.length].strip())
                .orElse(found);
        return new RankLocation(
                host, kernel, kernel + " " + fact(() -> Files.readSymbolicLink(Path.of("/proc/self/ns/net"))));
    }

    /** Returns an empty text for what this system does not tell. */
    private static String fact(Callable<Object> source) {
        try {
            return String.valueOf(source.call());
        } catch (Exception e) {
            return "";
        }
    }
}
