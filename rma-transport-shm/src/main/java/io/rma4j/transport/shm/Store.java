package io.rma4j.transport.shm;

import io.rma4j.Settings;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** The folder whose files back shared memory. */
final class Store {
    /** The longest path of a Unix-domain socket that both Linux and macOS take. */
    private static final int MAX_SOCKET_PATH = 100;

    /** A file whose owner we cannot look up is stale at this age; a live one is linked only until peers map it. */
    private static final long STALE_MILLIS = 24 * 3_600_000L;

    private final Path folder;
    private final int space = ProcFiles.processSpace();
    private final long pid = ProcFiles.pid();
    private final MappingBudget budget;

    /** The descriptor of the last nameless file. It is only a guess at the next, so races are harmless. */
    private int lastDescriptor;

    Store(Settings settings, MappingBudget budget) throws IOException {
        this.budget = budget;
        Optional<String> chosen = settings.text("rma.shm.dir");
        folder = chosen.isPresent() ? Path.of(chosen.get()).toAbsolutePath() : defaultFolder();
        if (!Files.isDirectory(folder)) {
            throw new IOException(
                    "cannot keep shared memory in " + folder + ", which is not a folder; create it or set rma.shm.dir");
        }
        sweep(folder);
    }

    private static Path defaultFolder() {
        Path memory = Path.of("/dev/shm");
        return Files.isDirectory(memory) && Files.isWritable(memory) ? memory : temporaryFolder();
    }

    private static Path temporaryFolder() {
        return Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
    }

    BlockName freshName() {
        return new BlockName(space, pid, ThreadLocalRandom.current().nextLong(), BlockName.LINKED);
    }

    /** Returns the name by which peers reach a file that this process has deleted but holds open. */
    BlockName nameless(BlockName name) {
        int descriptor = ProcFiles.descriptorOf(name.fileName(), lastDescriptor);
        lastDescriptor = descriptor;
        return name.withDescriptor(descriptor);
    }

    MappingBudget budget() {
        return budget;
    }

    Path folder() {
        return folder;
    }

    Path file(BlockName name) {
        return folder.resolve(name.fileName());
    }

    /** Returns where the owner of {@code name} listens: beside its files, unless that path is too long for a socket. */
    Path socket(BlockName name) {
        String fileName = name.fileName() + BlockName.SOCKET_SUFFIX;
        for (Path place : List.of(folder, temporaryFolder())) {
            Path path = place.resolve(fileName);
            if (path.toString().getBytes(StandardCharsets.UTF_8).length <= MAX_SOCKET_PATH) {
                return path;
            }
        }
        return Path.of("/tmp", fileName);
    }

    /** Refuses a request that cannot fit, rather than filling the store under everyone who uses it. */
    void requireRoom(long bytes) throws IOException {
        File place = folder.toFile();
        // A store without a size limit reports no space at all.
        if (place.getTotalSpace() > 0 && place.getUsableSpace() < bytes) {
            throw noRoom(bytes, "");
        }
    }

    IOException noRoom(long bytes, String detail) {
        return new IOException("cannot reserve " + size(bytes) + " in " + folder + " ("
                + size(folder.toFile().getUsableSpace()) + " free" + detail + "); enlarge it or set rma.shm.dir");
    }

    static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " bytes";
        }
        int unit = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        String number = String.format(Locale.ROOT, "%.1f", bytes / (double) (1L << (10 * unit)));
        return number.replace(".0", "") + " " + "KMGTPE".charAt(unit - 1) + "iB";
    }

    /** Removes the files that killed jobs left in {@code place}. */
    void sweep(Path place) {
        // This job can run in a folder that it may not list.
        for (String name : Objects.requireNonNullElse(place.toFile().list(), new String[0])) {
            Optional<BlockName> block = name.startsWith(BlockName.PREFIX) ? BlockName.ofFile(name) : Optional.empty();
            if (block.isPresent() && isStale(place.resolve(name), block.get())) {
                delete(place.resolve(name));
            }
        }
    }

    private boolean isStale(Path file, BlockName name) {
        if (name.space() == space) {
            return !ProcFiles.exists(name.pid());
        }
        try {
            long written =
                    Files.getLastModifiedTime(file, LinkOption.NOFOLLOW_LINKS).toMillis();
            return System.currentTimeMillis() - written > STALE_MILLIS;
        } catch (IOException e) {
            return false;
        }
    }

    static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException _) {
            // It is another user's, or a later job sweeps it.
        }
    }

    static void release(Closeable descriptor) {
        try {
            descriptor.close();
        } catch (IOException _) {
            // The descriptor is gone even so, and nothing was written through it.
        }
    }
}
