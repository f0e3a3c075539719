package io.rma4j.transport.shm;

import io.rma4j.Settings;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** The folder whose files back shared memory. */
final class Store {
    /** The longest path of a Unix-domain socket that both Linux and macOS take. */
    private static final int MAX_SOCKET_PATH = 100;

    /** A file whose owner we cannot look up is stale at this age; a live one is linked only until peers map it. */
    private static final Duration STALE_AGE = Duration.ofDays(1);

    private final Path folder;
    private final int space = ProcFiles.processSpace();

    Store(Settings settings) throws IOException {
        folder = settings.text("rma.shm.dir")
                .map(Path::of)
                .orElseGet(Store::defaultFolder)
                .toAbsolutePath();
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
        return BlockName.fresh(space);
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
        try (DirectoryStream<Path> files = Files.newDirectoryStream(place, BlockName.PREFIX + "*")) {
            for (Path file : files) {
                BlockName.ofFile(String.valueOf(file.getFileName()))
                        .filter(name -> isStale(file, name))
                        .ifPresent(_ -> delete(file));
            }
        } catch (IOException | DirectoryIteratorException _) {
            // This job can run in a folder that it may not list.
        }
    }

    private boolean isStale(Path file, BlockName name) {
        if (name.space() == space) {
            return ProcessHandle.of(name.pid()).isEmpty();
        }
        try {
            Instant written =
                    Files.getLastModifiedTime(file, LinkOption.NOFOLLOW_LINKS).toInstant();
            return written.plus(STALE_AGE).isBefore(Instant.now());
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
