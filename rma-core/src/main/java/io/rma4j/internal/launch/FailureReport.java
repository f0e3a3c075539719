package io.rma4j.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rma4j.RankFailedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * What a rank's {@code main} threw. The rank leaves it in a folder for the launcher, which alone knows which rank failed
 * first. The folder has a secret name, and exists only once a rank has failed.
 *
 * @param secondary whether the rank failed only because another did
 * @param summary one line: the exception, and the place in the user's code
 */
record FailureReport(boolean secondary, String summary, String trace) {
    /** The variable in which the launcher names the folder. */
    static final String VARIABLE = "RMA4J_REPORTS";

    private static final int MAX_CAUSES = 32;
    private static final int MAX_SUMMARY = 500;
    private static final int MAX_BYTES = 1 << 20;

    static Path newFolderName() {
        return Path.of(System.getProperty("java.io.tmpdir"), "rma4j-" + UUID.randomUUID())
                .toAbsolutePath();
    }

    static FailureReport of(Throwable failure, int rank) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        String line = String.valueOf(failure).lines().findFirst().orElse("");
        String summary = line.length() > MAX_SUMMARY ? line.substring(0, MAX_SUMMARY) + "..." : line;
        return new FailureReport(blamesAnother(failure, rank), summary + placeOf(failure), trace.toString());
    }

    void save(Path folder, int rank) throws IOException {
        if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } else {
            Files.createDirectories(folder);
        }
        Files.write(fileOf(folder, rank), (secondary + "\n" + summary + "\n" + trace).getBytes(UTF_8));
    }

    /** Returns the reports of ranks that have ended, in rank order, and deletes the folder. */
    static Map<Integer, FailureReport> collect(Path folder, int ranks) throws IOException {
        Map<Integer, FailureReport> reports = new TreeMap<>();
        for (int rank = 0; rank < ranks && Files.isDirectory(folder); rank++) {
            if (Files.exists(fileOf(folder, rank))) {
                try (InputStream in = Files.newInputStream(fileOf(folder, rank))) {
                    String[] parts = new String(in.readNBytes(MAX_BYTES), UTF_8).split("\n", 3);
                    // There are fewer parts if the rank was killed as it wrote.
                    if (parts.length == 3) {
                        reports.put(rank, new FailureReport(Boolean.parseBoolean(parts[0]), parts[1], parts[2]));
                    }
                }
                delete(folder, rank);
            }
        }
        Files.deleteIfExists(folder);
        return reports;
    }

    /** Deletes a rank's report, if there is one, and the folder once it is empty. */
    static void delete(Path folder, int rank) throws IOException {
        try {
            Files.deleteIfExists(fileOf(folder, rank));
            Files.deleteIfExists(folder);
        } catch (DirectoryNotEmptyException _) {
            // The last report to go takes the folder with it.
        }
    }

    private static Path fileOf(Path folder, int rank) {
        return folder.resolve(Integer.toString(rank));
    }

    private static boolean blamesAnother(Throwable failure, int rank) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof RankFailedException lost) {
                return lost.rank() != rank;
            }
        }
        return false;
    }

    private static String placeOf(Throwable failure) {
        for (StackTraceElement frame : failure.getStackTrace()) {
            String type = frame.getClassName();
            if (!type.matches("(java|jdk|sun|io\\.rma4j\\.internal)\\..*|io\\.rma4j\\.((job|file)\\.)?\\w+")) {
                return " (at " + frame.getFileName() + ":" + frame.getLineNumber() + ")";
            }
        }
        return "";
    }
}
